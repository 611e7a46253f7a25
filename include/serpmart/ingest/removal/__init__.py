"""Taking stored rows away: retract, forget and retention."""
