"""The experiments' marts."""
