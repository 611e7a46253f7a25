"""What every part uses: days, errors, table declarations and safe file writing."""
