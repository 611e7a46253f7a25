"""Which raw rows belong to some users, by the rules that credit a row to a user when a day is built.

A row without a user (a follower) is tied by an id to other rows (leaders), and belongs to the owner of the nearest.
Ids are reused, so a tie holds only for a limited time. The table `traces` has the ids and times of the users' leaders.
Tombstones are made from it, so that a later delivery is judged as if those rows were still stored.
"""

import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import duckdb

from serpmart.base.days import DAY, HOUR, MINUTE
from serpmart.config import Settings
from serpmart.engines.sql import is_in, literal
from serpmart.ingest.removal.tombstones import Tombstones
from serpmart.storage.raw import LOG_TABLES
from serpmart.storage.raw_store import of_input, read_files

WHO = ("user_id", "client_id", "session_id")
IDS = (*WHO, "search_id", "order_id")
VISITOR = f"coalesce({', '.join(WHO)})"
# An id that more people have within a day is a kiosk's or a constant, and doesn't identify a row's owner.
_MOST_SHARERS = 10
# Whatever could be an id in a row that couldn't be read: a field, a word, or a JSON string.
_TOKENS = r"""list_concat(
    regexp_split_to_array(row_text, '\s*["'',;\t|{}\[\]]+\s*'),
    regexp_extract_all(row_text, '[\pL\pN_@.+-]+'),
    [try(json_extract_string(quoted, '$')) for quoted in regexp_extract_all(row_text, '"(?:[^"\\]|\\.)*"')])"""
_DETAIL = (
    '{"logged_us": "bigint", "has_zone": "bool", "has_client": "bool", "has_session": "bool", "shown": ["varchar"]}'
)
_COLUMNS = """
    select null::bigint as row_id, null::bigint as logged_us, null::bool as has_zone, null::varchar as user_id,
        null::varchar as client_id, null::varchar as session_id, null::varchar as search_id, null::varchar as order_id,
        null::varchar as type, null::varchar as item_id, null::varchar[] as item_ids, null::bigint as serp_id,
        null::int as page, null::varchar as event_id, null::varchar as input, null::varchar as filename
    where false"""
# The followers that a login by somebody else gives to that user.
_CLAIMED_BY_LOGIN = f"""
    select followers.row_id from followers join logs using (client_id)
    where logs.user_id is not null and abs(logs.at_us - followers.at_us) <= {DAY}
        and logs.row_id not in (select row_id from theirs)"""


@dataclass(frozen=True)
class _Tie:
    id: str
    followers: str  # the rows without a user_id that this tie can claim
    leaders: str  # the rows whose owner they take
    before_us: int  # how long before its leader a follower may be
    after_us: int
    is_to_earlier: bool = True  # the latest earlier leader wins; otherwise the nearest does
    is_by_item: bool = False  # only a leader with the follower's item counts


def _ties(settings: Settings) -> list[_Tie]:
    """Return the ties, in the order in which they are followed."""
    limits = settings.definitions
    skew, credit = int(limits.clock_skew_minutes * MINUTE), int(limits.attribution_hours * HOUR)
    refunds = [name for name, kind in settings.events.by_type().items() if kind == "refund"]
    is_refund, is_page = f"coalesce({is_in('type', refunds)}, false)", "input = 'searches'"
    is_anonymous, is_order = f"{VISITOR} is null", f"not {is_refund}"
    return [
        _Tie("client_id", "true", "user_id is not null", DAY, DAY, is_to_earlier=False),
        _Tie(
            "session_id", "client_id is null", "coalesce(user_id, client_id) is not null", DAY, DAY, is_to_earlier=False
        ),
        _Tie(
            "search_id", f"{is_page} and page > 1 and {is_anonymous}", is_page, 0, int(limits.paging_minutes * MINUTE)
        ),
        _Tie("search_id", f"not {is_page}", is_page, skew, credit),
        _Tie("order_id", f"{is_order} and {is_anonymous}", is_order, skew, skew),
        _Tie("order_id", is_order, is_order, DAY, DAY, is_by_item=True),  # a receipt that was loaded again
        _Tie("order_id", is_refund, is_order, DAY, (limits.refund_days + 1) * DAY),
    ]


def view_logs(db: duckdb.DuckDBPyConnection, settings: Settings, files: Mapping[Path, str]) -> None:
    """Make the view `logs`: the rows of all inputs, with true instants and without placeholder ids."""
    parts = [_COLUMNS] + [
        f"select *, filename, '{input}' as input from {read_files(of_input(files, input))}"
        for input in LOG_TABLES
        if input in files.values()
    ]
    placeholders = [name.lower() for name in settings.definitions.placeholder_ids]
    real = ", ".join(f"if({is_in(f'lower({id})', placeholders)}, null, {id}) as {id}" for id in WHO)
    db.execute(f"""
        create or replace temp view logs as
        select filename, input, row_id, serp_id, logged_us, has_zone, {_instant(settings)} as at_us, {real},
            search_id, page, order_id, event_id, type, item_id, item_ids
        from ({" union all by name ".join(parts)})""")


def _instant(settings: Settings) -> str:
    return f"if(has_zone, logged_us, epoch_us(timezone({literal(settings.timezone)}, make_timestamp(logged_us))))"


class Ownership:
    """Reads the view `logs`, and fills the table `theirs` with the rows that belong to the ids in `traces`."""

    def __init__(self, db: duckdb.DuckDBPyConnection, settings: Settings, tombstones: Tombstones) -> None:
        self._db, self._settings, self._tombstones = db, settings, tombstones
        db.execute("create or replace temp table traces (kind varchar, detail varchar, id varchar)")

    def add(self, kind: str, id: str) -> None:
        """Add an id that is theirs at any time."""
        self._db.execute("insert into traces values (?, '', ?)", [kind, id])

    def recognise(self, rejects: list[Path]) -> bool:
        """Add the forgotten ids that the logs or these rejects have, and return whether there are any."""
        found = {kind: f"select {kind} as id from logs" for kind in IDS}
        if rejects:
            self._db.execute(
                f"create or replace temp table tokens as select unnest({_TOKENS}) as id from {read_files(rejects)}"
            )
            found = {kind: f"{ids} union all from tokens" for kind, ids in found.items()}
        for kind, ids in found.items():
            self._db.execute(f"""
                insert into traces select kind, detail, id
                from (select distinct id from ({ids})) join tombstones on digest = {self._tombstones.digest("id")}
                where kind = '{kind}'""")
        return bool(self._db.sql("from traces limit 1").fetchall())

    def find_rows(self) -> None:
        named = "in (select id from traces where detail = '' and kind = '{}')".format
        self._db.execute(f"""
            create or replace temp table theirs as from logs
            where user_id {named("user_id")}
                or user_id is null and client_id is null and session_id {named("session_id")}""")
        for tie in _ties(self._settings):
            self._trace(tie)
            self._follow(tie)

    def is_their_reject(self) -> str:
        return f"list_has_any({_TOKENS}, (select list(distinct id) from traces))"

    def remember(self, book: sqlite3.Connection) -> None:
        digests = f"select distinct trim(kind || ' ' || detail), {self._tombstones.digest('id')} from traces"
        book.executemany("insert or ignore into forgotten values (?, ?)", self._db.execute(digests).fetchall())

    def _trace(self, tie: _Tie) -> None:
        """Add their leaders to the traces, except those whose id many people share."""
        self._db.execute(f"""
            insert into traces
            with leaders as (select *, {tie.id} as id from theirs where {tie.leaders} and {tie.id} is not null),
            others as (
                select {tie.id} as id, at_us, {"user_id" if tie.id == "client_id" else VISITOR} as visitor from logs
                where {tie.id} in (select id from leaders) and row_id not in (select row_id from theirs)
            ),
            crowded as (
                select row_id from leaders join others using (id) where abs(leaders.at_us - others.at_us) <= {DAY}
                group by row_id having count(distinct visitor) > {_MOST_SHARERS}
            )
            select '{tie.id}', {self._detail(tie)}, id from leaders anti join crowded using (row_id)
            except from traces""")

    def _detail(self, tie: _Tie) -> str:
        """What is needed of a leader to choose between it and another."""
        items = {"search_id": "item_ids", "order_id": "[item_id]"}.get(tie.id)
        shown = f"[{self._item_digest(tie, 'item')} for item in {items}]" if items else "null"
        return f"""to_json({{
            logged_us: logged_us, has_zone: has_zone, has_client: client_id is not null,
            has_session: session_id is not null, shown: {shown}}})::varchar"""

    def _item_digest(self, tie: _Tie, item: str) -> str:
        return f"{self._tombstones.digest(f'{tie.id} || {item}')}[:6]"

    def _follow(self, tie: _Tie) -> None:
        traced = f"{tie.id} in (select id from traces where kind = '{tie.id}')"
        gap = "(followers.at_us - leaders.at_us)"
        # An event with a client or session of its own is not theirs, unless their page was logged without one.
        has_other_ids = " or ".join(f"followers.{id}_id is not null and has_{id}" for id in ("client", "session"))
        is_ruled_out = f"is_theirs and ({has_other_ids}) is true" if tie.id == "search_id" else "false"
        is_own = "followers.client_id = leaders.client_id or followers.session_id = leaders.session_id"
        showed = f"list_contains(shown, {self._item_digest(tie, 'item_id')})"
        earlier_first = f"({is_own}) is not true, {gap} < 0, {showed} is not true, " * tie.is_to_earlier
        ranks = f"{earlier_first} abs({gap}), {gap} < 0"
        self._db.execute(f"""
            insert into theirs
            with near as materialized (from logs where {traced} and row_id not in (select row_id from theirs)),
            followers as (from near where user_id is null and {tie.followers}),
            details as (
                select id, detail, true as is_theirs, null as client_id, null as session_id
                from traces where kind = '{tie.id}'
                union all
                select {tie.id}, {self._detail(tie)}, false, client_id, session_id
                from near where {tie.leaders} and ({tie.followers} and user_id is null) is not true
            ),
            leaders as (
                select *, {_instant(self._settings)} as at_us
                from (select *, unnest(from_json(coalesce(nullif(detail, ''), '{{}}'), '{_DETAIL}')) from details)
            ),
            claims as (
                select row_id, is_theirs, followers.at_us is null as is_untimed,
                    row_number() over (partition by row_id order by detail = '', {ranks}, is_theirs) as rank,
                    {is_ruled_out} as is_ruled_out
                from followers join leaders on followers.{tie.id} = id
                where coalesce({gap} between -{tie.before_us} and {tie.after_us}, true)
                    and {showed if tie.is_by_item else "true"}
            )
            -- A row without a time could be any leader's, so it is erased only if all of them are theirs.
            from followers
            where row_id in (
                    select row_id from claims where rank = 1 or is_untimed or is_ruled_out
                    group by row_id having bool_and(is_theirs and not is_ruled_out))
                {f"and row_id not in ({_CLAIMED_BY_LOGIN})" if tie.is_to_earlier else ""}""")
