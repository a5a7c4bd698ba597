"""Arc-standard parsing with SWAP (Nivre 2009): configurations, the oracle, and search."""
