"""Storing the catalogue, the blocklist, judgments and runs."""
