"""From treebanks to a saved pipeline."""

from spacy_ensemble.experiments.training.commands import distill, train

__all__ = ["distill", "train"]
