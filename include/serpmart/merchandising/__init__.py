"""Merchandising: the marts on what was shown."""
