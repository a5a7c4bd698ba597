"""An ensemble dependency parser for spaCy."""
