"""Ranking measures, and evaluation against judgments."""
