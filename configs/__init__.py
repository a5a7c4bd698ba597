"""The configs of the presets, installed as `spacy_ensemble.configs`."""
