"""What every request passes through: who may ask, how much, and what an error looks like."""

import asyncio
import logging
import traceback
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from spacy_ensemble.errors import InputError
from spacy_ensemble.server.settings import Refusal, Settings

logger = logging.getLogger(__name__)

_SECONDS_FOR_BODY = 60


class Guard:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app, self._settings = app, settings
        self._hosts = {"localhost", *(urlsplit(origin).hostname for origin in settings.origins)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        try:
            headers = Headers(scope=scope)
            self._require_known_site(headers)
            unread = [await self._whole_body(scope, headers, receive)]

            async def replay() -> Message:
                return unread.pop() if unread else await receive()

            if unread[0]["type"] == "http.request":  # else the client has left
                await self._app(scope, replay, send)
        except Exception as error:
            await _reply_to(error)(scope, receive, send)

    def _require_known_site(self, headers: Headers) -> None:
        """CORS hides replies from other sites' pages; this spares the work on them too."""
        allowed, host, origin = self._settings.origins, headers.get("host"), headers.get("origin")
        if "*" in allowed:
            return
        is_same = headers.get("sec-fetch-site") == "same-origin"
        if origin and not (is_same or origin in allowed or origin.partition("://")[2] == host):
            raise Refusal(403, f"pages from {origin} have no access; see --allow-origin")
        # A site can point its own name at 127.0.0.1, and so look like the same origin.
        if host and self._settings.is_local and not self._is_known(host):
            raise Refusal(403, f"this server does not answer to {host}; see --allow-origin")

    def _is_known(self, host: str) -> bool:
        try:
            name = urlsplit(f"//{host}").hostname
            return name in self._hosts or ip_address(name or "") is not None
        except ValueError:
            return False

    async def _whole_body(self, scope: Scope, headers: Headers, receive: Receive) -> Message:
        self._require_small(max(len(scope["query_string"]), int(headers.get("content-length", 0))))
        body = bytearray()
        try:
            async with asyncio.timeout(_SECONDS_FOR_BODY):
                while True:
                    message = await receive()
                    body += message.get("body", b"")
                    self._require_small(len(body))
                    if not message.get("more_body"):
                        return {**message, "body": bytes(body)}
        except TimeoutError:
            raise Refusal(408, f"the request took over {_SECONDS_FOR_BODY} s to arrive") from None

    def _require_small(self, size: int) -> None:
        if size > (limit := self._settings.max_body):
            raise Refusal(
                413, f"the request is over the limit of {limit:,} bytes; send it in several parts"
            )


def _reply_to(error: Exception) -> PlainTextResponse:
    if isinstance(error, InputError | Refusal):
        status, message = getattr(error, "status", 400), str(error)
    else:
        # The error's own message might quote the user's text.
        frames = "".join(traceback.format_tb(error.__traceback__))
        logger.error("A request failed with %s in:\n%s", type(error).__name__, frames)
        status, message = 500, "the server failed on this request"
    headers = {"X-Content-Type-Options": "nosniff"} | (
        {"Retry-After": "1"} if status == 503 else {}
    )
    return PlainTextResponse(f"{message}\n".encode(errors="replace"), status, headers)
