"""torch behind Thinc."""
