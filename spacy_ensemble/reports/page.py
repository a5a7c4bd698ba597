"""Fills a template from `templates/` and writes it out."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from spacy_ensemble.files import PathLike, write_text


def render_page(template: str, output: PathLike, **context: Any) -> None:
    """Write a page that appears only when it is whole. Every value in it is escaped.

    Templates extend `base.html`, which needs a `title`.
    """
    environment = Environment(
        loader=PackageLoader("spacy_ensemble.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.filters["number"] = _number
    with write_text(output) as stream:
        stream.writelines(environment.get_template(template).generate(context))


def _number(value: float | None, decimals: int = 2) -> str:
    if value is None:
        return "–"
    return f"{value:,}" if isinstance(value, int) else f"{value:.{decimals}f}"
