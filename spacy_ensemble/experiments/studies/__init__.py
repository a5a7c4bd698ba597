"""Comparisons of parser designs, each ending in a table."""
