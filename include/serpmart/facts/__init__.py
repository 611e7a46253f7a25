"""The step that builds a chunk's facts with dbt."""
