"""Splitting interactions at one moment into a training set and a test set, with a popularity baseline."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import duckdb

from serpmart.base.days import day_start, from_micros
from serpmart.base.errors import DataError, UsageError, did_you_mean
from serpmart.base.periods import Period
from serpmart.engines.duck import file_list
from serpmart.engines.sql import is_in
from serpmart.offline.files import write_table
from serpmart.readers import parse
from serpmart.readers.rankings import tables
from serpmart.readers.rankings.roles import ITEM_COLUMNS, USER_COLUMNS
from serpmart.readers.rankings.sources import Reader
from serpmart.readers.rankings.trec import first_line

FILES = ("train", "test", "popular")
_TIME_COLUMNS = ("occurred_at", "timestamp", "datetime", "event_time", "time", "created_at", "date", "ts")
_SPELLINGS = {
    "user_id": USER_COLUMNS,
    "item_id": ITEM_COLUMNS,
    "occurred_at": _TIME_COLUMNS,
    "grade": ("grade", "rating"),
}
# The ratings of MovieLens and MovieTweetings have no header.
_COLON_LINE = re.compile(r"\w+::\w+::[\d.]+::\d+\s*")
_COLON_COLUMNS = dict.fromkeys(("user_id", "item_id", "grade", "occurred_at"), "varchar")


@dataclass(frozen=True)
class Rules:
    test_share: float
    test_from: date | None
    keep_repeats: bool
    keep_new_users: bool
    k: int


def read_facts(db: duckdb.DuckDBPyConnection, kinds: list[str], period: Period | None) -> None:
    """Create `interactions` from a warehouse. An event counts when it happened, not on its search's day."""
    days = f"event_date between '{period.first}' and '{period.last}'" if period else "true"
    # A bot's event is credited to a page that doesn't count. An event outside any search is credited to none.
    db.execute(f"""
        create temp table interactions as
        select user_id, item_id, cast(1 as double) as grade, epoch_us(occurred_at) as us
        from (
            select user_id, item_id, occurred_at, event_date, kind, is_counted, serp_id from fct_interaction
            union all
            select user_id, item_id, occurred_at, conversion_date, 'conversion', is_counted, serp_id from fct_conversion
        )
        where {is_in("kind", kinds)} and {days} and (is_counted or serp_id is null)
            and user_id is not null and item_id is not null""")
    if not _value(db, "select count(*) from interactions"):
        raise DataError("No published event of these kinds and days has both a user and an item.")


def read_file(
    db: duckdb.DuckDBPyConnection, path: Path, scratch: Path, renamed: Mapping[str, str], date_format: str | None
) -> list[str]:
    """Create `interactions` from a table, and return notes. A time without a zone is taken as UTC."""
    for name in renamed.keys() - _SPELLINGS.keys():
        raise UsageError(f"--column takes {', '.join(_SPELLINGS)}, not '{name}'.{did_you_mean(name, _SPELLINGS)}")
    spellings: dict[str, tuple[str, ...]] = {**_SPELLINGS, **{name: (own,) for name, own in renamed.items()}}
    optional = {} if "grade" in renamed else {"grade": spellings.pop("grade")}

    def keep(rows: str, found: list[str]) -> None:
        grade = parse.number("grade") if "grade" in found else "cast(1 as double)"
        db.execute(f"""
            create temp table given as
            select {parse.id_text("user_id")} as user_id, {parse.id_text("item_id")} as item_id, {grade} as grade,
                {parse.time("occurred_at", date_format)} as moment, {parse.text("occurred_at")} as written,
                {f"if({grade} is null and not {parse.is_missing('grade')}, grade, null)"} as bad_grade
            from ({rows})""")

    with Reader(db, scratch, print).opened(path, str(path)) as file:
        if _COLON_LINE.fullmatch(first_line(file)[1]):
            options = f"delim = '::', header = false, auto_detect = false, columns = {_COLON_COLUMNS}"
            try:
                keep(f"from read_csv({file_list([file])}, {options}, compression = 'none')", list(_COLON_COLUMNS))
            except duckdb.InvalidInputException:
                raise DataError("a line is not user::item::rating::time") from None
        else:
            tables.read(db, file, tables.Columns(spellings, optional, ["grade"]), keep)
        _refuse_unclear_rows(db)
    db.execute("""
        create temp table interactions as
        select user_id, item_id, grade, moment.us as us from given
        where user_id is not null and item_id is not null and grade is not null and moment.us is not null""")
    lacking = _value(db, "select (select count(*) from given) - count(*) from interactions")
    db.execute("drop table given")
    return [f"{path}: {lacking:,} rows lack a usable user, item, time or grade, and are left out."] if lacking else []


def _refuse_unclear_rows(db: duckdb.DuckDBPyConnection) -> None:
    unread = f"select min(written) from given where moment.us is null and not {parse.is_missing('written')}"
    if time := _value(db, unread):
        raise DataError(f"the time {time[:40]!r} can't be read. Give its format, as in --date-format %d/%m/%Y")
    if grade := _value(db, "select min(bad_grade) from given"):
        raise DataError(f"the grade {grade[:40]!r} is not a number")
    if _value(db, "select count(distinct moment.has_zone) from given where moment.us is not null") > 1:
        raise DataError("some times have a zone and some have none, so their order is unknown. Write them all alike")


def split(db: duckdb.DuckDBPyConnection, rules: Rules, zone: ZoneInfo, files: Mapping[str, Path]) -> list[str]:
    """Write `interactions` as the files of FILES, and return lines that describe them."""
    cut = day_start(rules.test_from, zone) if rules.test_from else _moment_of_share(db, rules.test_share)
    moment = from_micros(cut).astimezone(zone).isoformat(" ")
    db.execute(f"create temp view train as from interactions where us < {cut}")
    db.execute(f"""
        create temp table later as
        select user_id, item_id, arg_max(grade, (us, grade)) as grade,
            user_id not in (select user_id from train) as is_new_user,
            exists (from train where train.user_id = rows.user_id and train.item_id = rows.item_id) as is_repeat
        from interactions as rows where us >= {cut} group by user_id, item_id""")
    is_kept = f"({rules.keep_new_users} or not is_new_user) and ({rules.keep_repeats} or not is_repeat)"
    db.execute(f"create temp view test as from later where {is_kept}")
    counts = "select count(*), count(distinct user_id), count(distinct item_id) from"
    (train,), (test,) = (db.execute(f"{counts} {table}").fetchall() for table in ("train", "test"))
    left_out = _left_out(db, rules)
    if not train[0] or not test[0]:
        side = f"is left to test from {moment} on" if train[0] else f"comes before {moment}"
        raise DataError(" ".join([f"No interaction {side}.", *left_out * bool(train[0])]))
    files["train"].parent.mkdir(parents=True, exist_ok=True)
    rows = "user_id, item_id, grade, make_timestamptz(us) as occurred_at"
    write_table(db, f"select {rows} from train order by us, user_id, item_id, grade", files["train"])
    write_table(db, "select user_id, item_id, grade from test order by all", files["test"])
    write_table(db, _popular(rules), files["popular"])
    sizes = "{:,} rows, {:,} users, {:,} items".format
    return [
        f"{files['train']}: {sizes(*train)}, before {moment}",
        f"{files['test']}: {sizes(*test)}",
        f"{files['popular']}: for each test user, the {rules.k:,} items that the most users had in training",
        *left_out,
    ]


def _moment_of_share(db: duckdb.DuckDBPyConnection, share: float) -> int:
    """The time from which this share of the interactions happened. All those at that very time are tested."""
    if not (count := _value(db, "select count(*) from interactions")):
        raise DataError("There is no interaction with a user, an item and a time.")
    tested = max(1, math.ceil(round(count * share, 6)))
    return _value(db, f"select us from interactions order by us desc offset {tested - 1} limit 1")


def _left_out(db: duckdb.DuckDBPyConnection, rules: Rules) -> list[str]:
    ((new, repeats),) = db.execute("select count_if(is_new_user), count_if(is_repeat) from later").fetchall()
    lines = []
    if new and not rules.keep_new_users:
        lines.append(f"Left out of the test: {new:,} pairs of users with no training rows (--keep-new-users).")
    if repeats and not rules.keep_repeats:
        lines.append(f"Left out of the test: {repeats:,} pairs that the training set has too (--keep-repeats).")
    return lines


def _popular(rules: Rules) -> str:
    """Without repeats, a user's list skips their own items. So it is among the top k + their number of items."""
    return f"""
        with ranked as (
            select item_id, row_number() over (order by count(distinct user_id) desc, item_id) as place
            from train group by item_id
        ),
        seen as (select distinct user_id, item_id from train where not {rules.keep_repeats}),
        reaches as (
            select user_id, least({rules.k} + count(item_id), (select count(*) from ranked)) as reach
            from (select distinct user_id from test) left join seen using (user_id) group by user_id
        )
        select user_id, item_id, row_number() over (partition by user_id order by place) as rank
        from (select user_id, unnest(generate_series(1, reach)) as place from reaches)
        join ranked using (place) anti join seen using (user_id, item_id)
        qualify rank <= {rules.k} order by user_id, rank"""


def _value(db: duckdb.DuckDBPyConnection, query: str) -> Any:
    return db.execute(query).fetchall()[0][0]
