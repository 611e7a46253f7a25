"""The form in which queries are compared."""

import unicodedata


def normalize_query(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).lower().split())
