"""From treebanks to a saved pipeline."""

from spacy_ensemble.experiments.training.workshop import train

__all__ = ["train"]
