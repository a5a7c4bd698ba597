"""From raw text to the treebank's words, sentences and lemmas, learned in seconds."""
