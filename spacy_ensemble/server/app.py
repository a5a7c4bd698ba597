"""The routes."""

import asyncio
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import HTMLResponse, PlainTextResponse
from fastapi_offline import FastAPIOffline
from pydantic_core import to_json
from starlette.exceptions import HTTPException

from spacy_ensemble.errors import InputError
from spacy_ensemble.experiments.parsing.texts import read_document, read_text
from spacy_ensemble.reports.drawing import drawable
from spacy_ensemble.reports.page import render_page
from spacy_ensemble.server import schemas
from spacy_ensemble.server.batching import Batcher
from spacy_ensemble.server.catalog import Catalog, Models
from spacy_ensemble.server.forms import read_parameters
from spacy_ensemble.server.guard import Guard
from spacy_ensemble.server.settings import Settings
from spacy_ensemble.server.udpipe.process import Process
from spacy_ensemble.treebank import Sentence
from spacy_ensemble.treebank.annotations import arc_confidences

_LARGE = 20_000  # bytes; the work on such a request would hold up the event loop


def create_app(models: Models, settings: Settings = Settings()) -> FastAPI:  # noqa: B008
    """An ASGI application whose pipelines are loaded and warm."""
    catalog, batcher = Catalog(models), Batcher(settings)
    app = FastAPIOffline(
        title="spacy-ensemble",
        version=version("spacy-ensemble"),
        redoc_url=None,
        responses=schemas.REFUSALS,
        exception_handlers={RequestValidationError: _as_input_error, HTTPException: _as_text},
        telemetry={"tracing": False, "logs": False},  # both would record users' text
    )
    app.add_middleware(Guard, settings=settings)
    if settings.origins:
        app.add_middleware(CORSMiddleware, allow_origins=settings.origins, allow_methods=["*"])
    _add_udpipe(app, catalog, batcher)
    _add_json(app, catalog, batcher)
    _add_page(app, catalog, batcher)
    return app


def _add_udpipe(app: FastAPI, catalog: Catalog, batcher: Batcher) -> None:
    route: dict[str, Any] = {"tags": ["UDPipe"], "response_model": schemas.Processed}

    @app.post("/process", openapi_extra=schemas.PROCESS_IN_FORM, **route)
    @app.get("/process", openapi_extra=schemas.PROCESS_IN_URL, **route)
    async def process(request: Request) -> Response:
        """Tokenize, tag and parse, as UDPipe does."""
        size = await _size_of(request)
        with batcher.admit(size):
            parameters = await read_parameters(request)
            served = catalog.find(parameters.get("model"))
            job = await _run(size, lambda: Process(parameters, served))
            parsed: list[Any] = job.items
            if job.needs_model:
                parsed = await batcher.parse(served.nlp, job.items, "conllu")
            about = {"model": served.name, "acknowledgements": served.acknowledgements}
            return await _reply(size, lambda: about | {"result": job.result(parsed)})

    @app.post("/models", include_in_schema=False)
    @app.get("/models", tags=["UDPipe"])
    async def models() -> schemas.ModelList:
        """The loaded models."""
        abilities = {served.name: served.abilities for served in catalog.models}
        return schemas.ModelList(models=abilities, default_model=catalog.models[0].name)


def _add_json(app: FastAPI, catalog: Catalog, batcher: Batcher) -> None:
    @app.post("/parse", tags=["JSON"], response_model=schemas.Documents)
    async def parse(body: schemas.Texts, request: Request) -> Response:
        """Parse texts into spaCy's JSON, with a confidence for each arc."""
        size, served = await _size_of(request), catalog.find(body.model)
        served.require("tokenizer")

        def read() -> list[Any]:
            numbered = enumerate(body.texts, 1)
            return [item for n, text in numbered for item in read_document(text, f"doc-{n}")]

        with batcher.admit(size):
            docs = await batcher.parse(served.nlp, await _run(size, read), "jsonl")
            return await _reply(size, lambda: {"model": served.name, "docs": docs})

    @app.get("/health", tags=["JSON"])
    async def health() -> schemas.Health:
        """Answers once the models are warm, and while they work."""
        return schemas.Health(status="ok", queue=batcher.requests)


def _add_page(app: FastAPI, catalog: Catalog, batcher: Batcher) -> None:
    names = [served.name for served in catalog.models if "tokenizer" in served.abilities]
    html = render_page("serve.html", title="spacy-ensemble", models=names)

    @app.get("/", include_in_schema=False)
    async def page() -> HTMLResponse:
        return HTMLResponse(html)

    @app.post("/trees", include_in_schema=False)
    async def trees(request: Request, model: str = "") -> Response:
        """What the page draws and downloads, for the plain text in the body."""
        body, served = await request.body(), catalog.find(model)
        with batcher.admit(len(body)):
            items = await _run(len(body), lambda: read_text(body.decode(errors="surrogateescape")))
            sentences = await batcher.parse(served.nlp, items, "conllu")
            return await _reply(len(body), lambda: list(map(_for_page, sentences)))


def _for_page(sentence: Sentence) -> dict[str, Any]:
    return drawable(sentence) | {
        "text": sentence.text,
        "confidences": arc_confidences(sentence),
        "conllu": sentence.to_conllu(),
    }


async def _size_of(request: Request) -> int:
    return len(await request.body()) + len(request.scope["query_string"])


async def _run(size: int, work: Callable[[], Any]) -> Any:
    return work() if size < _LARGE else await asyncio.to_thread(work)


async def _reply(size: int, content: Callable[[], Any]) -> Response:
    return Response(await _run(size, lambda: to_json(content())), media_type="application/json")


async def _as_text(_: Request, error: Any) -> Response:
    return PlainTextResponse(f"{error.detail}\n", error.status_code, error.headers)


async def _as_input_error(_: Request, error: Any) -> Response:
    """Leaves the reply to `Guard`, so that every error is plain text."""
    first = error.errors()[0]
    where = ".".join(map(str, first["loc"]))
    raise InputError(
        f'{where:.100}: {first["msg"]}; send {{"texts": ["..."]}} as application/json'
    ) from None
