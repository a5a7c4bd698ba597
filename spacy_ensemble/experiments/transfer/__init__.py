"""Parsers for languages with few trees or none, from the treebanks of other languages."""
