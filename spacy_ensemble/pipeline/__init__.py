"""spaCy components, and the passage between Docs and arrays."""
