"""The command line: one thin module for each command.

Modules import the library inside their function, so that a command loads only what it uses.
"""

import atexit
import gc
from importlib import import_module

import typer

from spacy_ensemble.cli.console import with_plain_errors

_COMMANDS = """train parse evaluate convert fetch blend fit search jackknife distill transfer
    cutting-point scheme report review impact study serve warm-up""".split()

app = typer.Typer(
    help="Train, run, combine and analyse dependency parsers.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for _name in _COMMANDS:
    _module = _name.replace("-", "_")
    app.command(_name)(with_plain_errors(getattr(import_module(f"{__name__}.{_module}"), _module)))


@app.callback()
def _collect_garbage_rarely() -> None:
    # Libraries and treebanks are millions of objects that live to the end.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
