"""Signs and words for currencies. A sign that several currencies share is never taken for one of them."""

import re
import unicodedata

# In upper case, with the ISO 4217 codes that each may stand for.
SHARED_SIGNS = {
    "$": (
        *("USD", "CAD", "AUD", "NZD", "HKD", "SGD", "TWD", "MXN", "ARS", "BRL", "CLP", "COP", "UYU", "CUP", "DOP"),
        *("BBD", "BMD", "BND", "BSD", "BZD", "FJD", "GYD", "JMD", "KYD", "LRD", "MOP", "NAD", "SBD", "SRD", "TTD"),
        "XCD",
    ),
    "¥": ("JPY", "CNY"),
    "£": ("GBP", "EGP", "FKP", "GIP", "LBP", "SHP", "SSP", "SYP"),
    "KR": ("SEK", "NOK", "DKK", "ISK"),
    "RS": ("INR", "PKR", "LKR", "NPR", "MUR", "SCR"),
    "元": ("CNY", "TWD", "HKD", "MOP"),
}
_SPELLINGS = {
    "USD": "US$ 米ドル",
    "CAD": "CA$ C$ CAN$",
    "AUD": "AU$ A$",
    "NZD": "NZ$",
    "HKD": "HK$",
    "SGD": "SG$ S$",
    "TWD": "NT$",
    "MXN": "MX$",
    "BRL": "R$",
    "JPY": "円 JP¥ YEN 日本円",
    "CNY": "CN¥ RMB 人民元",
    "EUR": "€ EURO EUROS ユーロ",
    "KRW": "₩ 원",
    "INR": "₹",
    "RUB": "₽",
    "TRY": "₺",
    "UAH": "₴",
    "ILS": "₪",
    "THB": "฿",
    "VND": "₫",
    "PHP": "₱",
    "NGN": "₦",
    "PLN": "ZŁ",
    "CZK": "KČ",
    "CHF": "",
    "$": "ドル",
    "¥": "\\",  # Shift_JIS has the yen sign where ASCII has the backslash
}
_KNOWN = {word: name for name, words in _SPELLINGS.items() for word in (name, *words.split())} | {
    name: name for sign, codes in SHARED_SIGNS.items() for name in (sign, *codes)
}


def one_currency(marks: str) -> str | None:
    """The currency that all the words name, as `$ CAD` names CAD. None if one is unknown, or if they disagree."""
    names = set(map(_name, unicodedata.normalize("NFKC", marks).split()))
    agreed = (name for name in names if all(name in (other, *SHARED_SIGNS.get(other or "", ())) for other in names))
    return next(agreed, None)


def _name(word: str) -> str | None:
    is_code_or_sign = re.fullmatch("[A-Z]{3}", word) or (len(word) == 1 and unicodedata.category(word) == "Sc")
    return _KNOWN.get(word.upper(), word if is_code_or_sign else None)
