"""Service quality: the marts on searches, queries, users and revenue."""
