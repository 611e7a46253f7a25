"""Reading a file as rows."""
