"""Training examples: the corpus reader, gold annotation and scores."""
