"""The sections below the verdict. Each is a module with `blocks(source, say)`."""
