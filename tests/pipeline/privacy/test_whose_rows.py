"""Which stored rows `forget` takes, now and from later deliveries."""

import hashlib
from collections import Counter

import pyarrow.parquet as pq
import pytest
from typer.testing import CliRunner

from serpmart import pipeline
from serpmart.base.errors import UsageError
from serpmart.cli import app
from serpmart.ingest.removal.forgetting import forget
from serpmart.storage.ledger import Ledger
from tests.oracle.facts import Facts
from tests.oracle.random_logs import SETTINGS, TIMEZONE, random_logs
from tests.pipeline.privacy.scanning import stored
from tests.support import at, event, search


def by(name, kind, when, user=None, **more):
    return event(kind, when, user=user, event_id=name, **more)


def shown(name, search_id, **more):
    return {"search_id": search_id, "position": 1, "item_id": name, **more}


# The query, event_id or item says whose each row is.
LOGS = {
    "searches": [
        search("s1", at("10:00"), "42", "theirs", client_id="c", session_id="v"),
        search("s1", at("10:01"), None, "theirs: a later page", page=2),
        search("s2", at("09:00", day=2), "guest", "theirs: near a login", client_id="c"),
        search("s3", at("10:30"), None, "theirs: in their session", session_id="v"),
        search("s4", at("12:00"), "42", "theirs: logged by the server", items="AB"),
        search("s4", at("12:01"), None, "stays: the same id at once", items="BC", client_id="d"),
        search("s5", at("13:00"), "42", "theirs: with impressions", None),
        search("s1", at("10:00", day=3), None, "stays: the id is used again", client_id="e"),
        search("s6", at("10:00"), None, "stays: a session of that number", session_id="42"),
        search("s7", at("10:00"), None, "stays: a client of that number", client_id="42"),
        search("s8", at("08:00"), "7", "stays: a friend on their client", client_id="c"),
        search("s9", at("08:30"), None, "stays: nearer to the friend's login", client_id="c"),
        search("s10", at("10:01", day=2), None, "stays: over a day after the login", client_id="c"),
        search("s11", at("10:00", day=4), None, "stays: the session id is used again", session_id="v"),
    ],
    "impressions": [
        shown("theirs: of their search", "s5"),
        shown("theirs: at their time", "s1", shown_at=at("10:00")),
        shown("stays: at the other's time", "s1", shown_at=at("10:00", day=3)),
        shown("stays: either's", "s1"),
    ],
    "events": [
        by("theirs: names their search", "click", at("10:02"), search_id="s1"),
        by("theirs: a slow clock", "click", at("09:56"), search_id="s1"),
        by("theirs: only their page showed it", "click", at("12:02"), search_id="s4"),
        by("theirs: logged by the browser", "click", at("13:01"), search_id="s5", client_id="browser"),
        by("theirs: an order", "purchase", at("10:05"), "42", order_id="o1"),
        by("theirs: the receipt again", "purchase", at("15:00"), order_id="o1", session_id="w"),
        by("stays: another order of that number", "purchase", at("15:00"), order_id="o1", item="B", client_id="h"),
        by("theirs: an order a week later", "purchase", at("10:05", day=8), "42", order_id="o1"),
        by("theirs: its refund", "refund", at("10:00", day=20), order_id="o1"),
        by("stays: two days later", "click", at("10:02", day=3), search_id="s1"),
        by("stays: two days later, with a client", "click", at("10:02", day=3), search_id="s1", client_id="e"),
        by("stays: past the window of any page", "click", at("14:00", day=2), search_id="s5"),
        by("stays: the later page showed it", "click", at("12:02"), search_id="s4", item="B"),
        by("stays: its own page first", "click", at("12:02"), search_id="s4", client_id="d"),
        by("stays: another client", "click", at("10:03"), search_id="s1", client_id="f"),
        by("stays: another user", "click", at("10:03"), "8", search_id="s1"),
        by("stays: the friend's by login", "click", at("13:02", day=1), search_id="s5", client_id="g"),
        by("stays: the friend's login", "like", at("14:00"), "7", client_id="g"),
        by("stays: the order id is used again", "purchase", at("10:00", day=21), order_id="o1"),
        by("stays: that order's refund", "refund", at("10:00", day=22), order_id="o1"),
    ],
}
LABELS = {"searches": "query", "impressions": "item_id", "events": "event_id"}


def ingest(shop, logs=LOGS, inputs=tuple(LOGS)):
    for input in inputs:
        shop.deliver(input, logs[input])
    assert pipeline.ingest_logs(shop.workspace)["refused"] == []


def labels(shop):
    return {label for input, column in LABELS.items() for label in stored(shop, input, column)}


def expected(start):
    return {row[column] for input, column in LABELS.items() for row in LOGS[input] if row[column].startswith(start)}


def test_only_the_rows_credited_to_the_user_go_now_and_when_they_come_again(shop):
    ingest(shop)
    forget(shop.workspace, ["42"])
    assert labels(shop) == expected("stays")
    forget(shop.workspace, ["42"])
    assert labels(shop) == expected("stays")

    # Without the user's searches, only the tombstones can tell.
    before = {input: Counter(stored(shop, input, column)) for input, column in LABELS.items()}
    again = {input: [row | {"more": 1} for row in rows] for input, rows in LOGS.items()}
    ingest(shop, again, ["events", "impressions"])
    ingest(shop, again, ["searches"])
    for input, column in LABELS.items():
        assert Counter(stored(shop, input, column)) == before[input] + before[input]


def test_the_same_rows_stay_where_the_user_is_forgotten_first(shop):
    forget(shop.workspace, ["42"])
    ingest(shop)
    assert labels(shop) == expected("stays")


def test_a_lost_file_is_read_again_without_the_user(shop):
    ingest(shop)
    forget(shop.workspace, ["42"])
    for file in shop.root.glob(".serpmart/raw/*/2026-12-01_*"):
        file.unlink()
    pipeline.ingest_logs(shop.workspace)
    assert labels(shop) == expected("stays")


def test_files_of_the_first_release_are_read_beside_new_ones(shop):
    ingest(shop)
    oldest = min(Ledger(shop.workspace).files("events"))
    pq.write_table(pq.read_table(oldest).drop_columns(["line_id", "currency", "unreadable"]), oldest)
    forget(shop.workspace, ["42"])
    assert labels(shop) == expected("stays")


def test_tombstones_of_the_first_release_hold(shop):
    """It stored the MD5 of the salt and the id, under the id's column, with no time."""
    with Ledger(shop.workspace).transaction() as book:
        (salt,) = book.execute("select salt from privacy").fetchone()
        for kind in ("user_id", "client_id", "session_id", "search_id", "order_id"):
            book.execute("insert into forgotten values (?, ?)", [kind, hashlib.md5(f"{salt}x".encode()).hexdigest()])
    logs = {
        "searches": [search("s1", at("10:00"), "x"), search("s2", at("10:00"), None, client_id="x")],
        "impressions": [shown("theirs", "x")],
        "events": [
            by("theirs", "click", at("10:00"), session_id="x"),
            by("theirs", "click", at("10:00"), search_id="x"),
            by("theirs", "refund", at("10:00"), order_id="x"),
            by("stays", "click", at("10:00"), "u1", search_id="x"),
        ],
    }
    ingest(shop, logs)
    assert labels(shop) == {"stays"}


@pytest.mark.parametrize("kind", ["client", "session"])
def test_a_named_kind_takes_only_that_id(shop, kind):
    ingest(shop)
    forget(shop.workspace, ["42"], f"{kind}_id")
    assert expected("") - labels(shop) == {f"stays: a {kind} of that number"}


def test_an_id_that_no_user_has_is_a_clients_unless_it_could_be_a_users_number(shop):
    ingest(shop, {"searches": [*LOGS["searches"], search("s", at("10:00"), None, session_id="43")]}, ["searches"])
    assert forget(shop.workspace, ["e"]) == {"searches": 1}
    with pytest.raises(UsageError, match="--kind session"):
        forget(shop.workspace, ["43"])


def test_a_dry_run_shows_what_would_go_and_changes_nothing(shop):
    ingest(shop)

    def dry_run(*options):
        return CliRunner().invoke(app, ["forget", "42", "--dry-run", *options, "-w", str(shop.root)]).stdout

    assert "Would go   stored rows: 1 in searches." in dry_run("--kind", "session")
    said = dry_run()
    assert "8 in events, 2 in impressions, 6 in searches" in said
    assert "'42' is also a session_id" in said
    assert "1 from 2026-12-02 to 2026-12-02 with client_id 'c'" in said
    ingest(shop, {"searches": [search("s", at("10:00"), "42", "new")]}, ["searches"])
    assert labels(shop) == expected("") | {"new"}


def test_on_random_logs_the_users_rows_go_and_other_users_rows_stay(shop):
    logs = random_logs("forget", groups=12)
    facts, users = Facts(logs, TIMEZONE), [f"g{number}-usera" for number in range(12)]
    shop.configure(**SETTINGS)
    ingest(shop, logs)
    forget(shop.workspace, users)

    for input, rows, column in (("searches", facts.serps, "search_id"), ("events", facts.events, "event_id")):
        left = set(stored(shop, input, column))
        named = [row for row in rows if row.user and "-user" in row.user and getattr(row, column)]
        theirs = {getattr(row, column) for row in named if row.user in users and (row.search_id or row.user_id)}
        others = {getattr(row, column) for row in named if row.user not in users}
        shared = {getattr(row, column) for row in rows if row.user not in users}
        assert len(theirs) > 50
        assert (theirs - shared) & left == set()
        assert others - left == set()
