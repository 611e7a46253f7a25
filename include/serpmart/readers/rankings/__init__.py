"""Reading judgments and runs."""
