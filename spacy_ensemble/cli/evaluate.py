import spacy_ensemble
from spacy_ensemble.cli.console import AsJson, Gold, Parses, WithMembers, arguments, show_figures


def evaluate(
    gold: Gold, predictions: Parses, members: WithMembers = False, as_json: AsJson = False
) -> None:
    """Score parses as the official CoNLL 2018 scorer does, with significance."""
    show_figures(spacy_ensemble.evaluate(**arguments(locals())), as_json, "parser")
