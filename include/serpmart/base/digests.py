"""Short texts that show whether something has changed."""

import hashlib


def digest_of(content: object) -> str:
    """A digest of the content's `repr`. Workspaces store these, so the method must not change."""
    return hashlib.sha256(repr(content).encode()).hexdigest()[:16]
