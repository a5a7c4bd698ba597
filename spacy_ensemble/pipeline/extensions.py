"""The `._.` attributes. This module is loaded with spaCy, so it must stay light.

`Doc.to_json` calls only a Doc's getters, and refuses a name of which the Doc has no value. So each
attribute of tokens is one of the Doc as well: a list, whose setter serves `Doc.from_json`.
"""

from collections.abc import Callable
from functools import cache, partial
from importlib import import_module
from typing import Any

from spacy.tokens import Doc, Span, Token

from spacy_ensemble.pipeline.docs.keys import CONFIDENCE, SUPERTAG, UD_FORMS, key_of
from spacy_ensemble.pipeline.docs.values import replace_values, set_value, value_of


@cache
def register_extensions() -> None:
    on_token, on_span, on_doc = (
        partial(owner.set_extension, force=True) for owner in (Token, Span, Doc)
    )
    for name in (CONFIDENCE, SUPERTAG):
        on_token(name, getter=partial(value_of, name), setter=partial(set_value, name))
        on_doc(name, getter=partial(_stored, name), setter=partial(replace_values, name))
    on_token("ud_form", getter=_ud_form)
    on_doc(
        "ud_form",
        getter=partial(_of_tokens, "ud_form"),
        setter=partial(_call, "contractions", "restore_forms"),
    )
    on_token("ud_words", getter=partial(_call, "docs.syntactic_words", "words_of"))
    on_doc(
        "ud_words",
        getter=partial(_of_tokens, "ud_words"),
        setter=partial(_call, "contractions", "restore_words"),
    )
    on_token("arc_votes", getter=partial(_call, "arcs", "votes_for"))
    on_doc(
        "arc_votes",
        getter=partial(_of_tokens, "arc_votes"),
        setter=partial(_call, "arcs", "restore_votes"),
    )
    on_doc(
        "arcs",
        getter=partial(_call, "arcs", "member_arcs"),
        setter=partial(_call, "arcs", "restore_arcs"),
    )
    on_span("tree_confidence", getter=_tree_confidence)
    on_doc("tree_confidence", getter=_tree_confidence, setter=_derived)


def _call(module: str, function: str, *arguments: Any) -> Any:
    found: Callable = getattr(import_module(f"{__package__}.{module}"), function)
    return found(*arguments)


def _of_tokens(name: str, doc: Doc) -> list[Any]:
    return [token._.get(name) for token in doc]


def _stored(name: str, doc: Doc) -> list[Any]:
    """`Doc.to_json` goes on to copy every stored entry, so those of former tokens are dropped."""
    values = [value_of(name, token) for token in doc]
    replace_values(name, doc, values)
    return values


def _ud_form(token: Token) -> str | None:
    forms = token.doc.user_data.get(key_of(token, UD_FORMS))
    return " ".join(forms) if forms else None


def _tree_confidence(span: Span | Doc) -> float | None:
    values = [value for token in span if (value := value_of(CONFIDENCE, token)) is not None]
    return sum(values) / len(values) if values else None


def _derived(doc: Doc, value: Any) -> None:
    """It follows from other values."""
