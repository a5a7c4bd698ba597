"""From members' votes to one tree with confidences, for files and Docs alike."""
