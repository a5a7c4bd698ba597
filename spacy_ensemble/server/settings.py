"""What the server's owner decides, and how a request is turned down."""

from dataclasses import dataclass

MAX_BODY = 2**20  # bytes, as in UDPipe
MAX_QUEUE = 256  # requests


@dataclass(frozen=True, kw_only=True)
class Settings:
    max_body: int = MAX_BODY
    max_queue: int = MAX_QUEUE
    origins: tuple[str, ...] = ()  # other sites whose pages may call the server
    is_local: bool = False  # it listens on a loopback address


class Refusal(Exception):
    """For causes other than faulty input, which is an `InputError` and gets 400."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status
