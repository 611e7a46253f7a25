"""System health: the marts on load, latency and indexing."""
