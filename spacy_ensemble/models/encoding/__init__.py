"""From words to vectors in context."""
