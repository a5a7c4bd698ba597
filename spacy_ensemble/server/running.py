"""Opens the port, and runs the application until it is told to stop."""

import gc
import logging
import os
import signal
import socket
import threading
from collections.abc import Sequence
from contextlib import ExitStack
from ipaddress import ip_address
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from spacy_ensemble.errors import InputError
from spacy_ensemble.server.settings import MAX_BODY, MAX_QUEUE, Settings

if TYPE_CHECKING:
    from spacy_ensemble.server.catalog import Models

logger = logging.getLogger(__name__)

_ROOM_FOR_HEADERS = 2**16


def serve(
    models: "Models",
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    allow_origin: str | Sequence[str] = (),
    max_body: int = MAX_BODY,
    max_queue: int = MAX_QUEUE,
) -> None:
    """Serve pipelines over HTTP until SIGTERM or Ctrl-C, and finish the requests in hand.

    `models` is a pipeline, a list of them, or a mapping from the names that clients use. `host`
    and `port` say where to listen; port 0 takes a free one. `allow_origin` lists other sites whose
    pages may call the server. `max_body` limits a request's bytes, and `max_queue` the number of
    requests in hand.
    """
    origins = tuple(map(_origin, [allow_origin] if isinstance(allow_origin, str) else allow_origin))
    with _bind(host, port) as listener, ExitStack() as on_exit:
        try:
            import uvicorn

            from spacy_ensemble.server.app import create_app
        except ModuleNotFoundError as error:
            raise InputError(f"serve needs the extra: pip install '.[server]' ({error})") from None
        address, port = listener.getsockname()[:2]
        is_local = ip_address(address).is_loopback
        app = create_app(
            models,
            Settings(max_body=max_body, max_queue=max_queue, origins=origins, is_local=is_local),
        )
        gc.freeze()  # a collection would walk all the libraries' objects, in the midst of a request
        config = uvicorn.Config(
            app,
            access_log=False,  # a URL can hold the user's text
            log_level="error",
            http="h11",  # the other parser has no limit on the size of headers
            h11_max_incomplete_event_size=max_body + _ROOM_FOR_HEADERS,
            ws="none",
        )
        server = uvicorn.Server(config)
        logging.getLogger("python_multipart").setLevel(logging.CRITICAL)  # it quotes faulty forms
        if threading.current_thread() is threading.main_thread():
            # uvicorn raises the signal again when it is done, which would look like a crash.
            usual = signal.signal(signal.SIGTERM, server.handle_exit)
            on_exit.callback(signal.signal, signal.SIGTERM, usual)
        listener.listen()
        logger.info("Serving on http://%s:%d", f"[{address}]" if ":" in address else address, port)
        server.run([listener])


def _bind(host: str, port: int) -> socket.socket:
    """A port in use is reported at once, but nobody can connect before the models are warm."""
    try:
        family, kind, protocol, _, address = socket.getaddrinfo(host, port, 0, socket.SOCK_STREAM)[
            0
        ]
        listener = socket.socket(family, kind, protocol)
        if os.name == "posix":  # on Windows, this option would share a busy port
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
    except OSError as error:
        raise InputError(f"cannot listen on {host}:{port}: {error.strerror}") from None
    return listener


def _origin(given: str) -> str:
    """As browsers send it."""
    parts = urlsplit(given.lower())
    if given != "*" and not (parts.scheme and parts.netloc):
        raise InputError(f"{given!r} is not an origin; write it as in https://example.org, or *")
    return given if given == "*" else f"{parts.scheme}://{parts.netloc}"
