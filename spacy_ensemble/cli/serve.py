from typing import Annotated

from typer import Argument, Option

from spacy_ensemble import server
from spacy_ensemble.server.settings import MAX_BODY, MAX_QUEUE


def serve(
    models: Annotated[
        list[str],
        Argument(help="Pipelines, each as MODEL or NAME=MODEL. The first is the default."),
    ],
    host: Annotated[str, Option(help="0.0.0.0 lets other machines connect.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes a free one.")] = 8000,
    allow_origin: Annotated[
        list[str] | None,
        Option(help="Another site whose pages may call the server, or *. Repeat it for several."),
    ] = None,
    max_body: Annotated[int, Option(min=1, help="The most bytes in a request.")] = MAX_BODY,
    max_queue: Annotated[int, Option(min=1, help="The most requests in hand.")] = MAX_QUEUE,
) -> None:
    """Serve UDPipe's REST protocol, JSON, and a page to try the parser on."""
    server.serve(
        models,
        host=host,
        port=port,
        allow_origin=allow_origin or (),
        max_body=max_body,
        max_queue=max_queue,
    )
