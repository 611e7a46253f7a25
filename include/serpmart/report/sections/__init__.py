"""The sections below the verdict. Each module yields its section's `blocks`."""
