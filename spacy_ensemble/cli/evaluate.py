from spacy_ensemble.cli.console import AsJson, Gold, Parses, WithMembers, show_figures


def evaluate(
    gold: Gold, predictions: Parses, members: WithMembers = False, as_json: AsJson = False
) -> None:
    """Score parses as the official CoNLL 2018 scorer does, with significance."""
    from spacy_ensemble.evaluation import files

    show_figures(files.evaluate(gold, predictions, members=members), as_json, "parser")
