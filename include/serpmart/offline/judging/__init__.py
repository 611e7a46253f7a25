"""`serpmart judge`: grades for pairs of a query and an item, from a model or from people."""
