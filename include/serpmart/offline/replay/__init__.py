"""Asking a search engine for its results, to score them offline."""
