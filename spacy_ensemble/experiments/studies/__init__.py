"""Comparisons of parser designs, each ending in a table."""

from spacy_ensemble.experiments.studies.command import markdown, run_study

__all__ = ["markdown", "run_study"]
