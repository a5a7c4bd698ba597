"""From vectors to arcs, transitions and tags."""
