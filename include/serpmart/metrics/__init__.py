"""What a metric is, and the registry of the built-in ones."""
