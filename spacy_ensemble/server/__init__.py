"""An HTTP server: UDPipe's REST protocol, JSON, and a page to try it on."""

from spacy_ensemble.server.running import serve

__all__ = ["serve"]
