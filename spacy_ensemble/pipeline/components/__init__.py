"""One module for each factory."""
