"""What a workspace keeps for itself: the ledger, raw rows and reference data."""
