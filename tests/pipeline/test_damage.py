"""Every kind of file in a workspace is deleted, emptied or cut off in turn."""

import random
import shutil
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from unittest import mock

import pyarrow as pa
import pytest
from deltalake import DeltaTable

from serpmart.cli import main
from serpmart.ingest import ingest
from tests.support import Shop, at, event, missing, search
from tests.warehouses import differences, read_warehouse

pytestmark = [pytest.mark.slow, pytest.mark.faults]

KINDS = [
    ".serpmart/format",
    ".serpmart/*.lock",
    ".serpmart/kept.json",
    ".serpmart/volumes-*.json",
    ".serpmart/ledger.sqlite",
    ".serpmart/raw/ledger-*.sqlite",
    ".serpmart/raw/searches/2026-12-03*.parquet",
    ".serpmart/raw/events/2026-12-03*.parquet",
    ".serpmart/raw/rejects/*.parquet",
    ".serpmart/reference/manifest.json",
    ".serpmart/reference/digests.json",
    ".serpmart/reference/*.parquet",
    ".serpmart/collections/manifest.json",
    ".serpmart/collections/*.parquet",
    ".serpmart/spare/*.json",
    "lake/_manifest.json",
    "lake/_rollout.json",
    "lake/mart_search_daily/*.parquet",
    "lake/fct_search/*/*.parquet",
    "lake/state_*/**/*.parquet",
    "lake/mart_search_daily/_delta_log/*.json",
    "warehouse.duckdb",
]
# Building is slow, so a new day comes only where the file is one that building or publishing reads.
WITH_A_NEW_DAY = ("volumes-", "ledger.sqlite", "raw/searches", "_manifest.json", "_delta_log")
DAMAGE = {
    "deleted": lambda file, chance: file.unlink(),
    "emptied": lambda file, chance: file.write_bytes(b""),
    "cut off": lambda file, chance: file.write_bytes(file.read_bytes()[: int(file.stat().st_size * chance.random())]),
}
STORED = (".serpmart", "lake", "warehouse.duckdb")


def command(shop, *arguments):
    """The exit code and the output. An error that the command line doesn't explain fails the test."""
    printed = StringIO()
    with (
        mock.patch.object(sys, "argv", ["serpmart", *arguments, "-w", str(shop.root)]),
        redirect_stdout(printed),
        redirect_stderr(printed),
        pytest.raises(SystemExit) as ending,
    ):
        main()
    return ending.value.code, printed.getvalue()


def deliver_day(shop, day):
    searches = [search(f"s{day}-{n}", at("10:00", day), user=f"u{n}") for n in range(day + 1)]
    shop.deliver("searches", [*searches, search("unreadable", "never")], f"{day}.jsonl")
    shop.deliver("events", [event("click", at("10:01", day), search_id=f"s{day}-1")], f"{day}.jsonl")


def replace_stored(source, target):
    for name in STORED:
        if (source / name).is_dir():
            shutil.rmtree(target / name, ignore_errors=True)
            shutil.copytree(source / name, target / name)
        else:
            shutil.copy(source / name, target / name)


class Built(Shop):
    """Three published days, and the tables that they and a fourth day give without damage."""

    def __init__(self, folder):
        super().__init__(folder / "shop", metrics={"found": {"numerator": "not is_zero_hit"}})
        self.backup = folder / "backup"
        for day in (1, 2, 3):
            deliver_day(self, day)
        self.deliver("items", [{"item_id": item, "category": "shoes"} for item in "ABC"], "2026-12-01/items.jsonl")
        self.deliver("blocklist", [{"item_id": "B"}], "list.jsonl")
        self.deliver("judgments", [{"query": "shoes", "item_id": "A", "grade": 2}], "labels.jsonl")
        self.deliver("runs", [{"query": "shoes", "item_id": "A", "rank": 1}], "2026-12-03/dense.jsonl")
        assert self.run().is_ok
        self.three_days = read_warehouse(self.root)
        shutil.copytree(self.root, self.backup)
        deliver_day(self, 4)
        assert self.run().is_ok
        self.four_days = read_warehouse(self.root)

    def reset(self):
        replace_stored(self.backup, self.root)
        for folder in ("searches", "events"):
            (self.root / "inbox" / folder / "4.jsonl").unlink(missing_ok=True)
        for file in self.backup.glob("inbox/**/*.jsonl"):
            if not (target := self.root / file.relative_to(self.backup)).exists():
                shutil.copy(file, target)

    def changes_from(self, expected):
        return differences(read_warehouse(self.root), expected)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return Built(tmp_path_factory.mktemp("damage"))


@pytest.fixture
def shop(built):
    built.reset()
    return built


@pytest.mark.parametrize("kind", KINDS)
def test_the_next_run_recovers_or_refuses_and_no_figure_is_lost(shop, kind):
    chance = random.Random(kind)
    for how in chance.sample(list(DAMAGE), len(DAMAGE)):
        shop.reset()
        file = chance.choice(sorted(shop.root.glob(kind), key=lambda file: (file.parent, file.stat().st_size)))
        DAMAGE[how](file, chance)
        code, output = command(shop, "status")
        assert code == 0, (how, output)
        assert ("Damaged" in output) == kind.endswith(".parquet"), (how, output)
        assert shop.rows("select sum(searches) from mart_search_daily") == [(2 + 3 + 4,)]

    if has_new_day := any(part in kind for part in WITH_A_NEW_DAY):
        deliver_day(shop, 4)
    code, output = command(shop, "run")
    assert code == 0 or "serpmart verify" in output, output
    code, output = command(shop, "verify")

    assert code == 0, output
    assert shop.changes_from(shop.four_days if has_new_day else shop.three_days) == []
    in_delta = pa.table(DeltaTable(shop.root / "lake/mart_search_daily").scan().read_all())
    assert sum(in_delta["searches"].to_pylist()) == 2 + 3 + 4 + 5 * has_new_day


def test_a_day_is_not_built_from_part_of_its_logs(shop):
    (file,) = shop.root.glob(".serpmart/raw/events/2026-12-03*")
    (shop.root / "inbox/events/3.jsonl").unlink()
    file.unlink()
    deliver_day(shop, 4)

    for arguments in (["run"], ["verify"], ["forget", "u1"]):
        code, output = command(shop, *arguments)
        assert (code, "put inbox/events/3.jsonl back" in output) == (1, True), output
    assert shop.changes_from(shop.three_days) == []

    shutil.copy(shop.backup / file.relative_to(shop.root), file)
    assert command(shop, "run")[0] == 0
    assert shop.changes_from(shop.four_days) == []


@pytest.mark.parametrize("arguments", [["retract", "inbox/events/3.jsonl"], ["verify", "--accept-loss"]])
def test_a_lost_file_can_be_given_up(shop, arguments):
    (shop.root / "inbox/events/3.jsonl").unlink()
    next(shop.root.glob(".serpmart/raw/events/2026-12-03*")).unlink()

    code, output = command(shop, *arguments)

    assert code == 0, output
    assert shop.rows("select count(*) from fct_interaction") == [(2,)]


def test_verify_finds_a_garbled_file_of_the_right_size(shop):
    for kind in (".serpmart/raw/searches/*.parquet", "lake/mart_search_daily/*.parquet"):
        file = min(shop.root.glob(kind))
        file.write_bytes(b"PAR1" + bytes(200) + file.read_bytes()[204:])

    code, output = command(shop, "verify")

    assert (code, output.count("Replaced")) == (0, 2), output
    assert shop.changes_from(shop.three_days) == []


def test_a_dated_file_that_has_left_the_inbox_is_not_given_up_unasked(shop):
    (shop.root / "inbox/runs/2026-12-03/dense.jsonl").unlink()
    (shop.root / "inbox/items/2026-12-01/items.jsonl").unlink()
    for file in [*shop.root.glob(".serpmart/collections/*.parquet"), *shop.root.glob(".serpmart/reference/*.parquet")]:
        file.unlink()

    code, output = command(shop, "verify")

    assert (code, output.count("Restore it from a backup")) == (1, 2), output
    assert command(shop, "run")[0] == 1
    assert shop.changes_from(shop.three_days) == []


def test_a_deleted_lake_is_built_again(shop):
    shutil.rmtree(shop.root / "lake")

    assert "serpmart verify" in command(shop, "run")[1]
    assert command(shop, "verify")[0] == 0
    assert shop.changes_from(shop.three_days) == []


@pytest.mark.parametrize("state", ["absent", "older", "another workspace's"])
def test_a_hidden_folder_that_knows_less_than_the_lake_is_refused(shop, tmp_path, state):
    other = Shop(tmp_path / "other")
    if state == "older":
        deliver_day(shop, 4)
        shop.run()
        shutil.copytree(shop.backup / ".serpmart", other.root / ".serpmart")
    for day in range(1, 6) if state == "another workspace's" else ():
        deliver_day(other, day)
        ingest(other.workspace)
    shutil.copytree(shop.root / "lake", other.root / "lake")
    manifest = (other.root / "lake/_manifest.json").read_bytes()
    deliver_day(other, 6)

    for _ in range(2):
        code, output = command(other, "run")
        assert (code, "Restore the hidden folder .serpmart/" in output) == (1, True), output
    assert (other.root / "lake/_manifest.json").read_bytes() == manifest


def test_with_no_copy_the_ledger_is_rebuilt_from_the_raw_files_when_asked(shop):
    for file in [*shop.root.glob(".serpmart/**/ledger*.sqlite"), *shop.root.glob("inbox/searches/*")]:
        file.unlink()

    assert "serpmart verify --accept-loss" in command(shop, "verify")[1]
    code, output = command(shop, "verify", "--accept-loss")

    assert code == 0, output
    assert shop.changes_from(shop.three_days) == []


def test_status_rejects_and_verify_work_on_a_read_only_workspace(shop, tmp_path):
    if subprocess.run(["unshare", "-rm", "true"], check=False).returncode:
        missing("mount namespaces")
    for name in ("ledger.sqlite", "reference/digests.json"):
        (shop.root / ".serpmart" / name).unlink()
    script = (
        'mount --bind -o ro "$1" "$2" && for c in status rejects verify; do "$0" -m serpmart $c -w "$2" || exit; done'
    )

    done = subprocess.run(
        ["unshare", "-rm", "sh", "-c", script, sys.executable, shop.root, tmp_path],
        capture_output=True,
        text=True,
        check=False,
    )

    assert done.returncode == 0, done.stderr
    for text in ("Published  2026-12-01 to 2026-12-03", "inbox/searches/1.jsonl", "every stored file is whole"):
        assert text in done.stdout
