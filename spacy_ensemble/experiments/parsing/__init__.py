"""From files of text to files of trees."""

from spacy_ensemble.experiments.parsing.corpus import parse_files

__all__ = ["parse_files"]
