"""The networks: features, encoders, scorers, losses and batching, in torch."""
