"""SQL that turns text into values.

Each function takes a column's name and returns a DuckDB expression, which is NULL where the text is missing or
unreadable. `is_missing` distinguishes the two. Common formats take a fast branch; the rest need regular expressions.
"""

import re
from collections.abc import Sequence

from serpmart.engines.sql import literal

_SPACES = literal(" \t\r\n\u00a0\u3000\ufeff")
_NO_ID = (
    *("", "-", "\\N", "NULL", "null", "(null)", "None", "undefined", "(not set)"),
    *("NaN", "nan", "NA", "N/A", "n/a", "#N/A", "<NA>"),
)
ROUNDED_ID = r"\d(\.\d+)?[eE]\+\d+"
_TRUE = ("true", "t", "yes", "y", "1", "1.0", "on", "はい")
_FALSE = ("false", "f", "no", "n", "0", "0.0", "off", "いいえ")
_FULL_WIDTH = f"{literal('０１２３４５６７８９．，－−：／')}, '0123456789.,--:/'"

_MINUTE = r"\d{4}[-/]\d\d?[-/]\d\d?[T ]\d\d?:\d\d"
_ISO = rf"{_MINUTE}:\d\d(\.\d+)?"
# Trino and Athena write the zone's name.
_PLAIN_ZONE = r"Z| UTC|[+-]\d\d(:?\d\d)?| [A-Z][a-z]+/[\w/+-]+"
_ZONE = r"Z|UTC|GMT|JST|KST|(?:UTC|GMT)?[+-]\d\d?(?::?\d\d)?"
_STAMP = rf"(?i)^(.*?(?:\d:\d\d?(?::\d\d?)?|T\d{{6}}))(?:[.,](\d+))? ?([AP]M)? ?({_ZONE})?(?: \(.*\)|\[.*\])?$"
_WEEKDAY = r"(?i)^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? | ?[(（][月火水木金土日][)）]| ?[月火水木金土日]曜日"
# The year before each Japanese era's first, by its formats.
_ERAS = {"令和?|㋿|[RrＲ]": 2018, "平成?|㍻|[HhＨ]": 1988}
_ERA_DATE = rf"^({'|'.join(_ERAS)})\.? ?(元|0?[1-9]|[1-9]\d)[年./-] ?(\d\d?)[月./-] ?(\d\d?)日?(.*)"
_DATES = (
    *("%Y-%m-%d", "%Y/%m/%d", "%Y年%m月%d日", "%d.%m.%Y", "%Y.%m.%d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y"),
    *("%d-%b-%y", "%d-%b-%Y", "%d/%b/%Y"),
)
# Each with how its text ends, so that only one is tried: a failed try is as slow as a match.
_CLOCKS = {
    " %H:%M:%S": r" \d+:\d+:\d+$",
    " %H:%M": r" \d+:\d+$",
    " %I:%M:%S %p": r":\d+:\d+ [AP]M$",
    " %I:%M %p": " [AP]M$",
    ":%H:%M:%S": r":\d+$",
    "": "",
}
# Rewrites, in order, that turn 午後0時5分 into 12:5 PM.
_JAPANESE_CLOCK = {
    r"(\d)時 ?(\d\d?)分 ?(\d\d?)秒": r"\1:\2:\3",
    r"(\d)時 ?(\d\d?)分": r"\1:\2",
    r"(\d)時$": r"\1:00",
    r" ?(午[前後]) ?(\d[\d:.]*)": r" \2 \1",
    r"([ 日])00?(:[\d:.]+ ?午)": r"\112\2",
    "午前": "AM",
    "午後": "PM",
}
# An id that needs no cleaning: it has no point, plus or space, and is none of the words in _NO_ID.
CLEAN_ID = r"(?:[\w:/-]*\d|[\w:/-]{10,})"
_NUMPY_ID = r"'[^']*'|[\d.]+"
_NUMPY_LIST = rf"\[\s*({_NUMPY_ID})(\s+({_NUMPY_ID}))+\s*\]"
# An id may hold a space, so spaces separate only ids that each have a digit.
_SPACED_LIST = r"[\w-]*\d[\w-]*( +[\w-]*\d[\w-]*)+"
_EDGE = r"[^\s\x{a0}\x{3000}\x{feff}]"


def common_formats(kind: str, column: str) -> dict[str, str]:
    """For each pattern of text that needs no cleaning, its value."""
    formats: dict[str, dict[str, str]] = {
        "text": {f"^{_EDGE}(.*{_EDGE})?$": column},
        "id": {f"^{CLEAN_ID}$": column},
        "integer": {r"^\d{1,18}$": f"cast({column} as bigint)"},
        "number": {r"^-?\d{1,18}(\.\d+)?$": f"cast({column} as double)"},
        "list": {
            r'^\["|^\[((0|[1-9]\d*)(, ?(0|[1-9]\d*))*)?\]$': json_list(column),
            rf"^({CLEAN_ID}\|)*{CLEAN_ID}$": f"string_split({column}, '|')",
        },
        "time": {
            rf"^{_ISO}({_PLAIN_ZONE})$": _moment(f"epoch_us(try_cast({column} as timestamptz))", "true"),
            f"^{_ISO}$": _wall(f"try_cast({column} as timestamp)"),
            # As a spreadsheet saves it.
            f"^{_MINUTE}$": _wall(f"try_cast({column} || ':00' as timestamp)"),
            r"^[1-9]\d{9}$": _moment(f"cast({column} as bigint) * 1000000", "true"),
            r"^[1-9]\d{12}$": _moment(f"cast({column} as bigint) * 1000", "true"),
            r"^[1-9]\d{15}$": _moment(f"cast({column} as bigint)", "true"),
        },
    }
    return formats.get(kind, {})


def text(column: str) -> str:
    """Without the white space around it, and NULL if that leaves nothing."""
    return f"(case {_common_cases('text', column)} else nullif(trim({column}, {_SPACES}), '') end)"


def label(column: str) -> str:
    """Normalise texts that look alike: macOS splits ガ into two characters, and web pages have hard spaces."""
    return f"nfc_normalize(replace({text(column)}, chr(160), ' '))"


def is_missing(column: str) -> str:
    """Whether a number, time, flag or list was left out, or written as NULL, N/A and so on."""
    return f"({column} is null or {_is_one_of(f'trim({column}, {_SPACES})', (*_NO_ID, 'NaT'))})"


def id_text(column: str) -> str:
    """An id. `7.0`, as pandas writes a column with gaps, is `7`; one rounded by a spreadsheet is unreadable."""
    cleaned = f"""case
        when {_is_one_of("id", _NO_ID)} or regexp_full_match(id, '{ROUNDED_ID}') then null
        else regexp_replace(id, '^(-?\\d+)\\.0$|^="(.*)"$', '\\1\\2') end"""
    return (
        f"(case {_common_cases('id', column)} when {column} is not null then {_let('id', text(column), cleaned)} end)"
    )


def number(column: str) -> str:
    """A finite double. It may have a currency sign, thousands separators, a percent sign or brackets for minus."""
    # Shift_JIS has the yen sign where ASCII has the backslash.
    units = literal(r"[\s\p{Zs}\p{Sc}\\円件個]|[(（]税込み?[)）]")
    bare = f"regexp_replace(translate({column}, {_FULL_WIDTH}), {units}, '', 'g')"
    signed = f"regexp_replace({bare}, '^\\((.*)\\)$|^[▲△](.*)$', '-\\1\\2')"
    written = """case
        when regexp_full_match(n, '[+-]?[1-9]\\d{0,2}([,''’]\\d{2,3})*[,''’]\\d{3}(\\.\\d*)?')
            then try_cast(translate(n, ',''’', '') as double)
        when suffix(n, '%') then try_cast(n[:-2] as double) / 100
        else try_cast(n as double) end"""
    value = f"coalesce(try_cast({column} as double), case when {column} <> '' then {_let('n', signed, written)} end)"
    return f"nullif(nullif(nullif({value}, 'nan'::double), 'inf'::double), '-inf'::double)"


def integer(column: str) -> str:
    whole = _let(
        "whole", number(column), "case when whole = floor(whole) and abs(whole) < 1e18 then cast(whole as bigint) end"
    )
    return f"(case {_common_cases('integer', column)} when {column} is not null then {whole} end)"


def boolean(column: str) -> str:
    word = f"lower(trim({column}, {_SPACES}))"
    return f"(case when {_is_one_of(word, _TRUE)} then true when {_is_one_of(word, _FALSE)} then false end)"


def id_list(column: str) -> str:
    """A JSON array, `a|b|c`, `a,b,c`, or a list as Python, NumPy or PostgreSQL prints it."""
    written = f"""case
        when regexp_matches(listed, '^\\[.*\\s\\.\\.\\.,?\\s', 's') then null
        when regexp_full_match(listed, {literal(_NUMPY_LIST)})
            then list_transform(regexp_extract_all(listed[2:-2], {literal(_NUMPY_ID)}), lambda id: trim(id, ''''))
        when regexp_full_match(listed, '\\(.*,.*\\)')
            then try_cast('[' || rtrim(listed[2:-2], ', ') || ']' as varchar[])
        when prefix(listed, '[') then coalesce({json_list("listed")}, try_cast(listed as varchar[]))
        when regexp_matches(listed, '^\\{{\\s*"[^"]*"\\s*:') then null
        when prefix(listed, '{{') then try_cast('[' || listed[2:-2] || ']' as varchar[])
        when contains(listed, '|') then string_split(rtrim(listed, '|'), '|')
        when regexp_full_match(listed, {literal(_SPACED_LIST)}) then string_split_regex(listed, ' +')
        else string_split_regex(listed, '[,;，、｜]\\s*|\\s*\\n\\s*') end"""
    cleaned = f"list_transform({_let('listed', text(column), written)}, lambda one: {id_text('one')})"
    return f"(case {_common_cases('list', column)} when not {is_missing(column)} then {cleaned} end)"


def time(column: str, date_format: str | None = None) -> str:
    """A struct of `us` and `has_zone`. Without a zone, `us` is the wall clock's microseconds since 1970."""
    written = _written_time(column, date_format)
    # A format that starts with the year may put the day before the month.
    own_first = f"when regexp_matches({column}, '^\\d+[-/.]\\d+[-/.]') then {written}"
    return f"""(case
        {own_first if re.match("%[Yy].?%d", date_format or "") else ""}
        {_common_cases("time", column)}
        when regexp_full_match({column}, '\\s*-?\\d+(\\.\\d+)?\\s*')
            then {_counted_time(f"trim({column})", date_format)}
        when {column} is not null then {written} end)"""


def is_ambiguous_date(column: str) -> str:
    """Whether the text is like 03/04/2026, which `time` reads only with a date format."""
    return f"regexp_matches({column}, '^\\s*\\d\\d?([-/]\\d\\d?[-/]\\d\\d(\\d\\d)?|\\.\\d\\d?\\.\\d\\d)(\\D|$)')"


def _common_cases(kind: str, column: str) -> str:
    formats = common_formats(kind, column).items()
    return " ".join(f"when regexp_matches({column}, {literal(pattern)}) then {value}" for pattern, value in formats)


def json_list(column: str) -> str:
    return f"""try(from_json({column}, '["varchar"]'))"""


def _counted_time(digits: str, date_format: str | None) -> str:
    """An epoch time, whose size shows its unit; a date without separators; or a spreadsheet's day number."""
    count = f"try_cast({digits} as decimal(28, 6))"
    epoch = f"""case
        when abs({count}) < 1e11 then cast({count} * 1000000 as bigint)
        when abs({count}) < 1e14 then cast({count} * 1000 as bigint)
        when abs({count}) < 1e17 then cast({count} as bigint)
        else try_cast({digits} as bigint) // 1000 end"""
    own = (
        f"try_strptime({digits}, {literal(date_format)})" if date_format and "%z" not in date_format.lower() else "null"
    )
    compact = f"try_strptime(rpad({digits}, 14, '0'), '%Y%m%d%H%M%S')"
    return f"""case
        when length({digits}) in (6, 8, 12, 14) and {own} is not null then {_wall(f"cast({own} as timestamp)")}
        when regexp_full_match({digits}, '(19|2\\d|99)\\d{{6}}(\\d{{4}}|\\d{{6}})?') then {_wall(compact)}
        when regexp_full_match({digits}, '[345]\\d{{4}}(\\.\\d+)?')
            then {_moment(f"cast((cast({digits} as double) - 25569) * 86400000 as bigint) * 1000", "false")}
        else {_moment(epoch, "true")} end"""


def _written_time(column: str, date_format: str | None) -> str:
    tidy = f"regexp_replace(translate({column}, {_FULL_WIDTH}), '[\\s\\p{{Zs}}]+', ' ', 'g')"
    tidy = f"case when regexp_full_match({column}, '[!-~]+( [!-~]+)*') then {column} else {tidy} end"
    tidy = f"regexp_replace(regexp_replace(trim({tidy}), {literal(_WEEKDAY)}, ''), '(,| at| @) ', ' ', 'g')"
    tidy = _let("dated", tidy, _without_era("dated"))
    # Go prints the zone's name after its offset.
    tidy = f"regexp_replace({tidy}, '( [+-]\\d{{4}}) [A-Z]+$', '\\1')"
    tidy = _let("timed", tidy, _without_japanese_clock("timed"))
    parts = f"regexp_extract(tidy, {literal(_STAMP)}, ['clock', 'fraction', 'half', 'zone'])"
    wall = "if(part.clock = '', tidy, rtrim(part.clock || ' ' || upper(part.half)))"
    wall = f"regexp_replace(regexp_replace({wall}, '(\\d)[Tt](\\d)', '\\1 \\2'), '日(\\d)', '日 \\1')"
    tries = " ".join(
        f"when regexp_matches(wall, '{ending}') then try_strptime(wall, {_listed([day + clock for day in _DATES])})"
        for clock, ending in _CLOCKS.items()
    )
    local = f"""case when {is_ambiguous_date("wall")} then null
        when regexp_full_match(wall, '\\d{{8}} \\d{{6}}') then try_strptime(wall, '%Y%m%d %H%M%S') {tries} end"""
    if date_format:
        # The fraction, zone and weekday were split off the text, so they go from its format too.
        own = re.sub(r"[.,]%f| ?%[zZ]|Z$|^%[aA],? ", "", date_format).replace("T%", " %").replace(", ", " ")
        day = re.split(r" ?%[HI]", own)[0]
        local = f"coalesce(try_strptime(wall, {_listed([own, *(day + clock for clock in _CLOCKS)])}), {local})"
    offset = """if(contains(part.zone, '-'), -1, 1) * (
        60 * cast(regexp_extract(part.zone, '[+-](\\d\\d?):?(\\d\\d)?$', 1) as bigint)
        + coalesce(try_cast(regexp_extract(part.zone, '[+-](\\d\\d?):?(\\d\\d)?$', 2) as bigint), 0))"""
    us = f"""cast(rpad(part.fraction[:6], 6, '0') as bigint) + case
        when not isfinite(shown) or year(shown) < 1000 then null
        when upper(part.zone) in ('JST', 'KST') then epoch_us(shown) - 9 * 3600000000
        when regexp_matches(part.zone, '\\d') then epoch_us(shown) - 60000000 * {offset}
        else epoch_us(shown) end"""
    moment = _let("shown", _let("wall", wall, local), _moment(us, "part.zone <> ''"))
    return _let("tidy", tidy, _let("part", parts, moment))


def _without_era(column: str) -> str:
    """`R8.12.1` as `2026年12月1日`, and any other text as it is."""
    parts = f"regexp_extract({column}, {literal(_ERA_DATE)}, ['name', 'year', 'month', 'day', 'rest'])"
    starts = " ".join(f"when regexp_full_match(era.name, '{names}') then {year}" for names, year in _ERAS.items())
    year = f"(case {starts} end) + cast(replace(era.year, '元', '1') as int)"
    western = _let("era", parts, f"concat({year}, '年', era.month, '月', era.day, '日', era.rest)")
    return f"case when regexp_matches({column}, {literal(_ERA_DATE)}) then {western} else {column} end"


def _without_japanese_clock(column: str) -> str:
    western = column
    for pattern, replacement in _JAPANESE_CLOCK.items():
        western = f"regexp_replace({western}, {literal(pattern)}, {literal(replacement)})"
    return f"case when regexp_matches({column}, '[午時]') then {western} else {column} end"


def _wall(timestamp: str) -> str:
    return _moment(f"epoch_us({timestamp})", "false")


def _moment(us: str, has_zone: str) -> str:
    return f"struct_pack(us := {us}, has_zone := {has_zone})"


def _is_one_of(value: str, words: Sequence[str]) -> str:
    """Like IN. DuckDB turns a long IN into a join, which is run for every row even within a CASE."""
    return f"list_contains({_listed(words)}, {value})"


def _listed(values: Sequence[str]) -> str:
    return f"[{', '.join(map(literal, values))}]"


def _let(name: str, value: str, body: str) -> str:
    """`body`, with `value` computed once under a name."""
    return f"list_transform([{value}], lambda {name}: {body})[1]"
