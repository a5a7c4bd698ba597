from spacy_ensemble.cli.console import (
    AsJson,
    Force,
    Gold,
    OutputPage,
    Parses,
    WithMembers,
    say,
    show_json,
)


def report(
    gold: Gold,
    predictions: Parses,
    output: OutputPage,
    members: WithMembers = False,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Write an error analysis of one or more parses as an HTML page."""
    from spacy_ensemble.reports.report import write_report

    figures = write_report(gold, predictions, output, members=members, force=force)
    if as_json:
        show_json(figures)
    say(f"Wrote {output}")
