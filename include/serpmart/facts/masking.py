"""Replacing the e-mail addresses, phone numbers and card numbers in a query with placeholders.

Barcodes and part numbers are searched for far more often, so digits are masked only in the shapes that people give
to phone and card numbers. A valid barcode always stays.
"""

import re
from collections.abc import Iterator
from functools import cache
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from phonenumbers import PhoneNumber

# Every text that `mask` changes matches this. It has no backslash or quote, so SQL can hold it as it is.
MAY_BE_PERSONAL = "[@＠]|[%％][4４][0０]|([0-9０-９][^0-9０-９a-zA-Z]*){8}"

# One character for one, so that a match has the same place in the text as typed. A Japanese IME types ー for a hyphen.
_TO_ASCII = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | dict.fromkeys(map(ord, "‐‑‒–—―−ーｰ"), ord("-"))

_NAME = "[a-z0-9à-öø-ɏ._%+'-]"
_DOMAIN = r"(?:[a-z0-9-]{1,63}\.){1,8}[a-z]{2,63}(?:\.[a-z]?)?"
_EMAIL = re.compile(
    rf"""(?<!{_NAME}) {_NAME}+ (?:@|%40) {_DOMAIN}
    | (?<!{_NAME}) {_NAME}{{3,}} @ (?![0-9]) (?:[a-z][a-z0-9.-]*)?  # half typed, but not be@rbrick or 4k@60hz
    | (?<![^\x00-\x7f\s]) [^\x00-\x7f\s]+ @ {_DOMAIN}  # the name was typed with the IME on""",
    re.IGNORECASE | re.VERBOSE,
)
# Well-known names that look like a half-typed address.
_NOT_EMAIL = re.compile(r"idolm@ster|@(latest|next|[234]x\.(png|jpg))$", re.IGNORECASE)

# Groups of digits. Those that are joined to Latin letters belong to a part number, unless the letters are a label.
_NUMBER = re.compile(
    r"""(?: (?<![a-z0-9]) (?<![a-z0-9][-.]) | (?<=tel|fax) | (?<=tel[-.]|card|visa) | (?<=phone) )
    (?:(?<!\+)\(?\+\s*)? \(? [0-9]+ (?: [-\s.()/・]+ [0-9]+ )* (?![a-z0-9]) (?![-.][a-z0-9])""",
    re.IGNORECASE | re.VERBOSE,
)
_GROUP = re.compile(r"(?:\(?\+\s*)?\(?([0-9]+)")
_FEWEST_DIGITS, _MOST_DIGITS, _MOST_GROUPS = 8, 19, 7
# The first digits and the lengths of cards. 13 digits are left out: such cards are no longer issued, and JANs are.
_CARDS = {
    re.compile("3[47]"): (15,),  # American Express
    re.compile("3(0[0-5]|[689])"): (14, 16),  # Diners Club
    re.compile("2[2-7]|5[1-5]|35(2[89]|[3-8])"): (16,),  # Mastercard and JCB
    re.compile("4|6(0|2|4[4-9]|5)"): (16, 19),  # Visa, Discover, UnionPay and RuPay
}


def mask(text: str, timezone: str = "UTC") -> str:
    """The text with `[email]`, `[phone]` or `[card]` in place of each. The zone tells which country's phones to add."""
    for placeholder, start, end in reversed(list(_addresses(text.translate(_TO_ASCII)))):
        text = text[:start] + placeholder + text[end:]
    for placeholder, start, end in reversed(list(_numbers(text.translate(_TO_ASCII), timezone))):
        text = text[:start] + placeholder + text[end:]
    return text


def _addresses(text: str) -> Iterator[tuple[str, int, int]]:
    return (("[email]", *match.span()) for match in _EMAIL.finditer(text) if not _NOT_EMAIL.search(match[0]))


def _numbers(text: str, timezone: str) -> Iterator[tuple[str, int, int]]:
    """Other digits may stand beside a number, such as a card's expiry date, so each part between spaces is tried."""
    for run in _NUMBER.finditer(text):
        groups = list(_GROUP.finditer(text, *run.span()))
        if len(groups[0][0]) == 1 and _is_barcode("".join(group[1] for group in groups)):
            continue  # as it is printed under the bars
        gaps = [text[before.end() : after.start()] for before, after in pairwise(groups)]
        cuts = [0, *(index for index, gap in enumerate(gaps, 1) if gap.strip("-.()")), len(groups)]
        done = 0
        for index, first in enumerate(cuts):
            for last in reversed(cuts[index + 1 : index + 1 + _MOST_GROUPS] if first >= done else []):
                digits = [group[1] for group in groups[first:last]]
                if placeholder := _placeholder(digits, "+" in groups[first][0], timezone):
                    yield placeholder, groups[first].start(), groups[last - 1].end()
                    done = last
                    break


def _placeholder(groups: list[str], has_plus: bool, timezone: str) -> str | None:
    digits = "".join(groups)
    if not _FEWEST_DIGITS <= len(digits) <= _MOST_DIGITS or (len(groups) == 1 and not has_plus and _is_barcode(digits)):
        return None
    if _is_card(groups):
        return "[card]"
    # The plus may be dialled as 00, or be lost from a URL.
    has_country = has_plus or (digits.startswith("00") and len(groups) > 2) or re.fullmatch("81[6-9]0[0-9]{8}", digits)
    if has_country and _is_international(digits.removeprefix("00"), may_be_half_typed=has_plus):
        return "[phone]"
    # Whatever the zone, three, three and four digits are how North America writes a phone number.
    regions = [*_regions(timezone), *(["US"] if [len(group) for group in groups] == [3, 3, 4] else [])]
    return "[phone]" if any(_is_national(groups, region) for region in regions) else None


def _is_barcode(digits: str) -> bool:
    from stdnum import ean, isbn

    return ean.is_valid(digits) or (len(digits) == 10 and isbn.is_valid(digits))


def _is_card(groups: list[str]) -> bool:
    """A number in groups that lacks only its last few digits counts too, as those can be guessed."""
    from stdnum import luhn

    digits, sizes = "".join(groups), [len(group) for group in groups]
    lengths = next((lengths for start, lengths in _CARDS.items() if start.match(digits)), None)
    if not lengths or not (set(sizes[:-1]) <= {4} or sizes[:-1] in ([4, 6], [8])):
        return False
    if len(digits) in lengths:
        return luhn.is_valid(digits)
    return len(groups) > 2 and 13 <= len(digits) < lengths[0]


def _is_international(digits: str, may_be_half_typed: bool) -> bool:
    import phonenumbers

    endings = ["5" * missing for missing in range(4 if may_be_half_typed else 1)]
    try:
        return any(phonenumbers.is_valid_number(phonenumbers.parse(f"+{digits}{ending}")) for ending in endings)
    except phonenumbers.NumberParseException:
        return False


def _is_national(groups: list[str], region: str) -> bool:
    """Whether the digits are valid there and grouped as a phone number is. Up to three may be missing."""
    from phonenumbers import PhoneNumberMatcher, PhoneNumberType, number_type

    digits = "".join(groups)
    if len(groups) == 1 and len(digits) < 9:
        return False
    for missing in range(4):
        for match in PhoneNumberMatcher(digits + "5" * missing, region):
            typed, usual = _breaks([*groups[:-1], groups[-1] + "5" * missing]), _usual_breaks(match.number)
            if missing:
                # Groups of one size, such as 056 115 561, are more often a part number than half of a landline's.
                is_distinct = digits[0] == "0" and len(groups) > 2 and len(groups[0]) != len(groups[1])
                return typed <= usual and (is_distinct or number_type(match.number) == PhoneNumberType.MOBILE)
            # People differ on where an area code ends, and on how to split what follows it.
            return not typed or max(typed) in usual or (len(typed) == 2 and len(groups[0]) > 1 and min(typed) in usual)
    return False


def _breaks(groups: list[str]) -> set[int]:
    """How many digits follow each break between groups."""
    return set(accumulate(len(group) for group in reversed(groups[1:])))


def _usual_breaks(number: "PhoneNumber") -> set[int]:
    from phonenumbers import PhoneNumberFormat, format_number

    forms = [format_number(number, form) for form in (PhoneNumberFormat.NATIONAL, PhoneNumberFormat.INTERNATIONAL)]
    # The international form breaks after the country code. A break after a national prefix of 0 is not usual.
    national, international = (_breaks(re.findall("[0-9]+", form)) for form in forms)
    return national if forms[0].startswith("0") else national | international


@cache
def _regions(timezone: str) -> list[str]:
    from babel.core import get_global
    from phonenumbers import SUPPORTED_REGIONS

    own = get_global("zone_territories").get(get_global("zone_aliases").get(timezone, timezone), "JP")
    return sorted({"JP", own} & SUPPORTED_REGIONS)
