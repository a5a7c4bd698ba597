"""The web service: protocols, batching and limits."""
