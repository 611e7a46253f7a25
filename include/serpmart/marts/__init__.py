"""What a mart is, and the relations that several subjects read."""
