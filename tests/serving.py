"""Runs an application on a free port of this machine."""

import socket
import threading
from contextlib import contextmanager

import uvicorn


@contextmanager
def running(app):
    """Gives its URL."""
    server = uvicorn.Server(uvicorn.Config(app, log_level="error", http="h11", ws="none"))
    with socket.socket(proto=socket.IPPROTO_TCP) as listener:
        listener.bind(("127.0.0.1", 0))
        listener.listen()
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()
