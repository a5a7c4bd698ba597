"""Fills a template from `templates/` and writes it out."""

import os
from collections.abc import Iterable
from contextlib import AbstractContextManager
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from spacy_ensemble.errors import InputError
from spacy_ensemble.files import PathLike
from spacy_ensemble.outputs import Output, claim


def claim_page(
    name: PathLike, kind: str, *, inputs: Iterable[object], force: bool
) -> AbstractContextManager[Output]:
    """`outputs.claim` for a page, whose name must not promise another format."""
    ending = Path(os.fspath(name).removesuffix(".gz")).suffix
    if ending.lower() not in ("", ".html", ".htm"):
        advice = ", and print it to PDF from a browser" if ending.lower() == ".pdf" else ""
        raise InputError(f"{name}: the output is an HTML page; end its name in .html{advice}")
    return claim(name, kind, inputs=inputs, force=force)


def render_page(template: str, **context: Any) -> str:
    """Every value is escaped. Templates extend `base.html`, which needs a `title`."""
    return _environment().get_template(template).render(context)


def write_page(template: str, output: Output, **context: Any) -> None:
    with output.text() as stream:
        stream.write(render_page(template, **context))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("spacy_ensemble.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.filters["number"] = format_number
    return environment


def format_number(value: float | None, decimals: int = 2) -> str:
    if value is None:
        return "–"
    return f"{value:,}" if isinstance(value, int) else f"{value:.{decimals}f}"
