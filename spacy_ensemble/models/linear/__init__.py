"""Parsers over hashed feature templates, with no network."""
