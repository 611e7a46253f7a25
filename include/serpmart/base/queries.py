"""The form in which queries are compared."""

import unicodedata

# What `fold_kana` translates, letter for letter.
KATAKANA = "".join(map(chr, [*range(ord("ァ"), ord("ヶ") + 1), ord("ヽ"), ord("ヾ")]))
HIRAGANA = "".join(chr(ord(letter) - (ord("ァ") - ord("ぁ"))) for letter in KATAKANA)


def normalize_query(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).lower().split())
