"""All the places where this package reaches into spaCy, because spaCy offers no hook there.

Other pipelines and their Docs behave as before. tests/pipeline/test_recipes.py, test_docs.py and
tests/text/test_batches.py cover each.
"""

import ctypes
import gc
import inspect
from collections.abc import Iterable, Iterator
from functools import cache, partial, wraps
from importlib import import_module
from itertools import groupby, tee
from typing import Any

from spacy import language, util
from spacy.language import Language
from spacy.tokens import Doc, Span

from spacy_ensemble.pipeline.docs.building import takes_batches
from spacy_ensemble.pipeline.docs.values import VOTES_KEY
from spacy_ensemble.pipeline.noun_chunks import UDNounChunks, use_noun_chunks

_CALL, _PIPE = Language.__call__.__code__, Language.pipe.__code__
_MAKE_DOC = Language.make_doc
_WORKER, _STEP = language._apply_pipes.__code__, util._pipe.__code__


def blender_follows(component: Any) -> bool:
    """Whether a blender runs later in this very call, so that a parser need not write its tree."""
    has_blender = False
    for pipe in reversed(_running_components()):
        if pipe is component:
            return has_blender
        has_blender |= hasattr(pipe, "blends_votes")
    return False


def step_behind(stream: Any, batch_size: int) -> tuple[Any, Any]:
    """The component that spaCy has yet to run for `stream`, and that one's own stream.

    Both are None for any other stream, and for a component with other options.
    """
    is_step = getattr(stream, "gi_code", None) is _STEP
    if is_step and inspect.getgeneratorstate(stream) == inspect.GEN_CREATED:
        arguments = inspect.getgeneratorlocals(stream)
        if arguments["kwargs"] == {"batch_size": batch_size}:
            return arguments["proc"], arguments["docs"]
    return None, None


@cache
def install_hooks() -> None:
    for owner in (Doc, Span):
        _replace(owner, "noun_chunks", property(partial(_noun_chunks, vars(owner)["noun_chunks"])))
    _draw_trees_in_evaluate()
    _tokenize_in_batches()


def _running_components() -> list[Any]:
    """A component is told neither its pipeline nor `disable`, so they are read off the stack."""
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        if frame.f_code is _CALL or frame.f_code is _PIPE:
            arguments = frame.f_locals
            nlp = arguments["self"]  # its `pipeline` is slow to read
            off, skipped = nlp._disabled, arguments["disable"]
            return [pipe for name, pipe in nlp._components if not (name in off or name in skipped)]
        if frame.f_code is _WORKER:
            return [step.keywords["proc"] for step in frame.f_locals["pipes"]]
    return []


def _noun_chunks(stock: Any, doclike: Doc | Span) -> Iterator[Span]:
    """spaCy finds a span's chunks by going through those of the whole Doc. And a Doc that comes
    back from another process gets its language's rules, whatever parsed it."""
    doc = doclike.doc
    if VOTES_KEY in doc.user_data and not isinstance(doc.noun_chunks_iterator, UDNounChunks):
        use_noun_chunks(doc)
    if isinstance(doclike, Span) and isinstance(doc.noun_chunks_iterator, UDNounChunks):
        yield from [Span(doc, *chunk) for chunk in doc.noun_chunks_iterator(doclike)]
    else:
        yield from stock.__get__(doclike)


def _replace(owner: type, name: str, value: Any) -> None:
    """`setattr`, for a compiled class."""
    (attributes,) = gc.get_referents(vars(owner))
    attributes[name] = value
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(owner))


def _tokenize_in_batches() -> None:
    """`Language.pipe` gives its tokenizer one text at a time."""
    stock: Any = Language.pipe

    @wraps(stock)
    def pipe(nlp: Language, texts: Iterable, **options: Any) -> Iterator:
        is_usual = getattr(nlp.make_doc, "__func__", None) is _MAKE_DOC
        if is_usual and takes_batches(nlp.tokenizer) and options.get("n_process", 1) == 1:
            size = options.get("batch_size") or nlp.batch_size
            if options.get("as_tuples"):
                pairs, copies = tee(texts)
                docs = _tokenized(nlp, (text for text, _ in pairs), size)
                texts = zip(docs, (context for _, context in copies), strict=True)
            else:
                texts = _tokenized(nlp, texts, size)
        return stock(nlp, texts, **options)

    Language.pipe = pipe


def _tokenized(nlp: Language, items: Iterable, batch_size: int) -> Iterator:
    """Docs, bytes and all that spaCy refuses pass as they are."""
    for is_text, run in groupby(items, lambda it: type(it) is str and len(it) <= nlp.max_length):
        if is_text:
            yield from nlp.tokenizer.pipe(run, batch_size)
        else:
            yield from run


def _draw_trees_in_evaluate() -> None:
    """`spacy evaluate --displacy-path` draws trees only for a factory that is called "parser"."""
    command: Any = import_module("spacy.cli.evaluate")
    stock = command.render_parses

    @wraps(stock)
    def render_parses(docs: list[Doc], *args: Any, deps: bool = True, **options: Any) -> None:
        stock(docs, *args, deps=deps or any(VOTES_KEY in doc.user_data for doc in docs), **options)

    command.render_parses = render_parses
