"""What all commands share: options, messages, tables and errors."""

import functools
import json
import logging
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from spacy_ensemble.errors import InputError
from spacy_ensemble.files import text_writer
from spacy_ensemble.tables import table

if TYPE_CHECKING:
    from spacy_ensemble.blending.fitting import Fit

Gold = Annotated[Path, typer.Argument(help="CoNLL-U or CoNLL-X with gold trees.")]
Parses = Annotated[list[Path], typer.Argument(help="One CoNLL file for each parser.")]
# Outputs stay text, since a Path would drop the slash of `-o new/`.
Output = Annotated[
    str | None, typer.Option("--output", "-o", help="Write here, not to standard output.")
]
OutputFolder = Annotated[str, typer.Option("--output", "-o", help="The folder to write.")]
OutputPage = Annotated[str, typer.Option("--output", "-o", help="The HTML file to write.")]
Force = Annotated[
    bool, typer.Option("--force", help="Replace an output that was edited or is something else.")
]
WithMembers = Annotated[
    bool, typer.Option("--members", help="Score the members that --votes recorded, too.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")]


def with_plain_errors(command: Callable[..., None]) -> Callable[..., None]:
    """Send the library's messages to standard error, and turn users' errors into one line."""

    @functools.wraps(command)
    def run(*args: Any, **kwargs: Any) -> None:
        logger = logging.getLogger("spacy_ensemble")
        handler = logging.StreamHandler()
        logger.addHandler(handler)
        logger.setLevel(logging.INFO)
        try:
            command(*args, **kwargs)
        except BrokenPipeError:
            raise
        except (InputError, OSError) as error:
            has_file = isinstance(error, OSError) and error.filename
            say(f"Error: {error.filename}: {error.strerror}" if has_file else f"Error: {error}")  # type: ignore[union-attr]
            raise typer.Exit(1) from None
        finally:
            logger.removeHandler(handler)

    return run


def arguments(given: Mapping[str, Any]) -> dict[str, Any]:
    """From a command's `locals()`, the keywords of the function that does its work."""
    return {name: value for name, value in given.items() if name != "as_json"}


def say(message: str) -> None:
    print(message, file=sys.stderr)


def show(text: str) -> None:
    with text_writer(None) as stdout:
        print(text, file=stdout)


def show_json(figures: Any) -> None:
    show(json.dumps(figures, indent=2, ensure_ascii=False))


def show_figures(rows: Mapping[str, Mapping[str, Any]], as_json: bool, title: str = "") -> None:
    if as_json:
        show_json(rows)
    else:
        show(table(rows, title))


def show_fit(fit: "Fit | None", as_json: bool) -> None:
    if as_json:
        show_json(
            {}
            if fit is None
            else {
                "choice": fit.choice,
                "members": fit.members,
                "weights": fit.weights,
                "blends": fit.blends,
            }
        )
    elif fit is not None:
        weighted = {
            name: fit.members.get(name, {}) | {"weight": w} for name, w in fit.weights.items()
        }
        show(table(weighted or fit.members, "member") + "\n")
        if len(fit.members) > 1:
            show(table(fit.blends, "blend, cross-validated") + "\n")
            show(f"Chose {fit.choice}. A later blend must clearly beat an earlier one.")
        if fit.blender.idle:
            show(f"With no weight, and not needed: {', '.join(fit.blender.idle)}")
