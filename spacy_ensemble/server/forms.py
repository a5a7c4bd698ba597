"""The parameters of a request, from its URL and its form.

Starlette's own forms read UTF-8 that is not percent-encoded as Latin-1, and `curl --data` sends
just that.
"""

from urllib.parse import parse_qsl

from python_multipart import create_form_parser
from python_multipart.multipart import Field, File
from starlette.requests import Request

from spacy_ensemble.errors import InputError

URLENCODED, MULTIPART = "application/x-www-form-urlencoded", "multipart/form-data"


async def read_parameters(request: Request) -> dict[str, str]:
    body, content_type = await request.body(), request.headers.get("content-type", "")
    kind = content_type.partition(";")[0].strip().lower()
    if body and kind not in (URLENCODED, MULTIPART):
        raise InputError(f"send the parameters as {URLENCODED} or {MULTIPART}")
    try:
        parameters = _from_query(request.scope["query_string"])
        return parameters | (
            _from_parts(body, content_type) if kind == MULTIPART else _from_query(body)
        )
    except UnicodeDecodeError:
        raise InputError("the request is not in UTF-8") from None
    except ValueError:
        raise InputError(f"the request is not well-formed {kind}") from None


def _from_query(query: bytes) -> dict[str, str]:
    return dict(parse_qsl(query.decode(), keep_blank_values=True, errors="strict"))


def _from_parts(body: bytes, content_type: str) -> dict[str, str]:
    parts: list[Field | File] = []
    in_memory = {"MAX_MEMORY_FILE_SIZE": len(body)}
    headers = {"Content-Type": content_type.encode("latin-1")}
    parser = create_form_parser(headers, parts.append, parts.append, in_memory)
    parser.write(body)
    parser.finalize()
    return {(part.field_name or b"").decode(): _content(part).decode() for part in parts}


def _content(part: Field | File) -> bytes:
    if isinstance(part, Field):
        return part.value or b""
    part.file_object.seek(0)
    return part.file_object.read()
