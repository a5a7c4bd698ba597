"""Makes the commands reachable as `python -m spacy ensemble COMMAND`."""

from spacy.cli import app as spacy_app

from spacy_ensemble.cli import app

spacy_app.add_typer(app, name="ensemble")
