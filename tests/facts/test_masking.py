import random
import re
import time

import duckdb
import phonenumbers
import pytest

from serpmart.base.queries import normalize_query
from serpmart.facts.masking import MAY_BE_PERSONAL, mask

FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F)} | {0x20: 0x3000}
PERSONAL = {
    "[email]": [
        *("taro.yamada+shop@example.co.jp", "O'Neil@Example.COM", "a@163.com", "josé@example.es", "t%40example.com"),
        *("たろう@example.jp", "hanako@", "hanako@gm", "hanako@example.", "hanako@example.co.j"),
    ],
    "[phone]": [
        *("090-1234-5678", "09012345678", "090 1234 5678", "090.1234.5678", "090-12345678", "080ー1234ー5678"),
        *("03-3234-5678", "0332345678", "03(3234)5678", "(03) 3234-5678", "0422-22-3456", "042-222-3456"),
        *("415-555-2671", "050-1234-5678", "090 - 1234 - 5678", "090・1234・5678", "819012345679", "81-90-1234-5678"),
        *("+81 90 1234 5678", "+81(0)90-1234-5678", "+1 (415) 555-2671", "+442079460958", "0044 20 7946 0958"),
        *("090-1234-5", "090-1234-567", "090123456", "+81 90 1234 56", "+1 415 555 26", "03-3234-567"),
    ],
    # The test numbers that card networks publish.
    "[card]": [
        *("4111111111111111", "4111 1111 1111 1111", "5555-5555-5555-4444", "2223003122003222", "3530111333300000"),
        *("378282246310005", "3782 822463 10005", "3056 930902 5904", "6011111111111117", "6205500000000000004"),
        *("4111 1111 1111 1",),
    ],
}
NOT_PERSONAL = [
    *("@cosme", "be@rbrick 400%", "THE IDOLM@STER", "4k@60hz", "react@18.2.0", "vue@latest", "logo@2x.png"),
    *("4901234567894", "4 901234 567894", "978-4-06-293842-6", "0-306-40615-2", "0 36000 29145 2"),
    *("04465-33450", "90915-10003", "0 986 452 041", "056 115 561", "AB09012345678", "09012345678-X", "1K0-615-301"),
    *("2026-12-01", "06-12-2026", "150-0001", "192.168.100.200", "1920x1080 2560x1440", "rtx 4060 4070 4080"),
    *("4111111111111112", "40012345678901", "249-1234567-1234567", "c++ 20260101", "100000000", ""),
]


@pytest.mark.parametrize(("placeholder", "text"), [(name, text) for name in PERSONAL for text in PERSONAL[name]])
def test_personal_text_becomes_a_placeholder(placeholder, text):
    for typed in (text, text.translate(FULL_WIDTH), normalize_query(text)):
        assert mask(typed) == placeholder
        assert mask(f"注文 {typed} 確認 24") == f"注文 {placeholder} 確認 24"
        assert re.search(MAY_BE_PERSONAL, typed)
        assert duckdb.execute(f"select regexp_matches(?, '{MAY_BE_PERSONAL}')", [typed]).fetchall() == [(True,)]


@pytest.mark.parametrize("text", NOT_PERSONAL)
@pytest.mark.parametrize("zone", ["Asia/Tokyo", "America/New_York"])
def test_other_text_stays(text, zone):
    for typed in (text, text.translate(FULL_WIDTH)):
        assert mask(typed, zone) == typed


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("電話09012345678です", "電話[phone]です"),
        ("TEL09012345678 tel:03-3234-5678", "TEL[phone] tel:[phone]"),
        ("iphone 15 090 1234 5678", "iphone 15 [phone]"),
        ("4111 1111 1111 1111 12/28 123", "[card] 12/28 123"),
        ("09012345678@example.jp、ａ＠ｂ．ｊｐ ＡＢ", "[email]、[email] ＡＢ"),
        ("4901234567894 09012345678", "4901234567894 [phone]"),
    ],
)
def test_only_the_personal_part_goes(text, masked):
    assert mask(text) == masked


@pytest.mark.parametrize(
    ("zone", "region"),
    [
        ("US/Eastern", "US"),
        ("Europe/London", "GB"),
        ("Europe/Paris", "FR"),
        ("Asia/Kolkata", "IN"),
        ("Asia/Seoul", "KR"),
    ],
)
def test_the_zones_own_national_numbers_are_masked(zone, region):
    for kind in (phonenumbers.PhoneNumberType.MOBILE, phonenumbers.PhoneNumberType.FIXED_LINE):
        number = phonenumbers.example_number_for_type(region, kind)
        assert mask(phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.NATIONAL), zone) == "[phone]"


def filled(shape, chance):
    """# is a digit and A a letter."""
    choices = {"#": "0123456789", "A": "ABCDEFGHJKLMNPRSTUVWXYZ"}
    return "".join(chance.choice(choices.get(sign, sign)) for sign in shape)


def barcode(shape, chance):
    """? is the check digit: GS1's, or ISBN's where there are ten digits."""
    code = filled(shape, chance)
    digits = [int(sign) for sign in code if sign.isdigit()]
    if len(digits) == 9:
        return code.replace("?", "0123456789X"[sum(n * digit for n, digit in enumerate(digits, 1)) % 11])
    return code.replace("?", str(-sum(digit * (1 if n % 2 else 3) for n, digit in enumerate(reversed(digits))) % 10))


BARCODES = [
    *("45##########?", "49##########?", "############?", "49#####?", "0##########?", "###########?", "3############?"),
    *("0############?", "9784########?", "0########?", "4########?", "978-4-##-######-?", "0-###-#####-?"),
    *("4 9##### #####?", "0 ##### ##### ?"),
]
PART_NUMBERS = [
    *("AA-####", "AAA########", "#####-#####", "0####-#####", "###-####-##", "####-####", "###-###-###", "#######"),
    *(
        "########",
        "0 ### ### ###",
        "#A#-###-###",
        "## ## # ### ###",
        "#####-AAA-###",
        "A##########",
        "####-##-###-####",
    ),
]


def share_masked(make, shapes, zone, each=100):
    chance = random.Random(zone)
    codes = [make(shape, chance) for shape in shapes for _ in range(each)]
    return sum(mask(code, zone) != code for code in codes) / len(codes)


# German area codes and numbers have many lengths, so more part numbers are valid phone numbers there.
@pytest.mark.parametrize(
    ("zone", "most"), [("Asia/Tokyo", 0.005), ("America/New_York", 0.005), ("Europe/Berlin", 0.06)]
)
def test_random_barcodes_and_part_numbers_stay(zone, most):
    assert share_masked(barcode, BARCODES, zone) == 0
    assert share_masked(filled, PART_NUMBERS, zone) < most


@pytest.mark.parametrize("unit", ["a", "1", "1 ", "a@", "あ", "1-", "+ ", "1 ("])
def test_a_long_query_is_masked_quickly(unit):
    start = time.process_time()
    mask(unit * 5000 + "x")
    assert time.process_time() - start < 3
