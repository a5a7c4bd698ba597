"""The shapes of requests and replies, from which the OpenAPI docs are made."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from spacy_ensemble.server.forms import MULTIPART, URLENCODED
from spacy_ensemble.server.udpipe.process import PARAMETERS


class Texts(BaseModel):
    model_config = ConfigDict(extra="forbid")

    texts: list[str] = Field(
        description="Each is one document.", examples=[["I saw the man with the telescope."]]
    )
    model: str = Field("", description="A name from `/models`; the default if empty.")


class Documents(BaseModel):
    model: str
    docs: list[dict[str, Any]] = Field(
        description="For each text, spaCy's `Doc.to_json`, with an `id` and each token's "
        "`arc_confidence` under `_`."
    )


class ModelList(BaseModel):
    models: dict[str, list[str]] = Field(description="What each model can do.")
    default_model: str


class Processed(BaseModel):
    model: str
    acknowledgements: list[str]
    result: str


class Health(BaseModel):
    status: str
    queue: int = Field(description="The requests that wait or are being parsed.")


_TEXT = {"content": {"text/plain": {"schema": {"type": "string"}}}}
REFUSALS: dict[int | str, dict[str, Any]] = {
    "4XX": {"description": "Faulty (400), from another site (403) or too large (413)", **_TEXT},
    503: {"description": "The queue is full", **_TEXT},
}

_EXAMPLE = {"data": "I saw the man with the telescope.", "input": "conllu", "output": "conllu"}
_FIELDS = {
    name: {"type": "string", "description": description, "examples": [_EXAMPLE.get(name, "")]}
    for name, description in PARAMETERS.items()
}
_FORM = {"schema": {"type": "object", "properties": _FIELDS, "required": ["data"]}}

PROCESS_IN_URL = {
    "parameters": [
        {"name": name, "in": "query", "required": name == "data", "schema": schema}
        | {"description": schema["description"]}
        for name, schema in _FIELDS.items()
    ]
}
PROCESS_IN_FORM = {
    "requestBody": {"required": True, "content": {URLENCODED: _FORM, MULTIPART: _FORM}}
}
