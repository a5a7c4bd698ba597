from typing import Annotated

from typer import Argument

from spacy_ensemble.cli.console import say


def warm_up(model: Annotated[str, Argument(help="A pipeline's folder or name.")]) -> None:
    """Compile all that the model needs, so that later processes start quickly."""
    from spacy_ensemble.experiments import warming

    say(f"The compiled code is in {warming.warm_up(model)}")
