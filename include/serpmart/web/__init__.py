"""The explorer: a read-only web app over the published tables, made of the report's blocks, phrases and charts."""
