"""Storing search, impression, event and prediction logs."""
