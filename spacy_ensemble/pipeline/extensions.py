"""The `._.` attributes. This module is loaded with spaCy, so it must stay light."""

from functools import partial
from typing import Any

from spacy.tokens import Doc, Span, Token

from spacy_ensemble.pipeline.docs.keys import CONFIDENCE, SUPERTAG, UD_FORMS, key_of


def _get(name: str, token: Token) -> Any:
    return token.doc.user_data.get(key_of(token, name))


def _set(name: str, token: Token, value: Any) -> None:
    token.doc.user_data[key_of(token, name)] = value


def _ud_form(token: Token) -> str | None:
    forms = _get(UD_FORMS, token)
    return " ".join(forms) if forms else None


def _tree_confidence(span: Span | Doc) -> float | None:
    values = [value for token in span if (value := _get(CONFIDENCE, token)) is not None]
    return sum(values) / len(values) if values else None


def _arcs(doc: Doc) -> Any:
    from spacy_ensemble.pipeline.arcs import member_arcs

    return member_arcs(doc)


def _arc_votes(token: Token) -> Any:
    from spacy_ensemble.pipeline.arcs import votes_for

    return votes_for(token)


def register_extensions() -> None:
    for name in (CONFIDENCE, SUPERTAG):
        Token.set_extension(
            name, getter=partial(_get, name), setter=partial(_set, name), force=True
        )
    Token.set_extension("ud_form", getter=_ud_form, force=True)
    Token.set_extension("arc_votes", getter=_arc_votes, force=True)
    Span.set_extension("tree_confidence", getter=_tree_confidence, force=True)
    Doc.set_extension("arcs", getter=_arcs, force=True)
