"""Other processes that read `warehouse.duckdb`, with today's driver and the oldest one."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from serpmart import warehouse
from serpmart.pipeline.tables import lake_tables
from tests.publish.lakes import day, publish_rows
from tests.support import REPOSITORY, missing

pytestmark = pytest.mark.slow

PUBLISHES = 20


@pytest.fixture
def old_driver():
    """The environment of a Python that imports DuckDB 1.4."""
    folder = REPOSITORY / ".tools" / "duckdb-1.4"
    if not folder.is_dir():
        missing(f"DuckDB 1.4: pip install --target {folder} 'duckdb==1.4.*'")
    return os.environ | {"PYTHONPATH": str(folder)}


def publish_days(shop, number):
    publish_rows(shop, [(day(n + 1), "a", number) for n in range(number)])


def test_readers_in_a_loop_see_whole_publishes_and_block_none(shop, tmp_path, old_driver):
    publish_days(shop, 1)
    loop = [sys.executable, Path(__file__).with_name("reader.py"), shop.workspace.warehouse, tmp_path / "stop"]
    with ExitStack() as stack:
        readers = [
            stack.enter_context(subprocess.Popen(loop, env=driver, stdout=subprocess.PIPE, text=True))
            for driver in (old_driver, None)
        ]
        stack.callback((tmp_path / "stop").touch)
        assert [reader.stdout.readline().startswith("1.4.") for reader in readers] == [True, False]
        held_open = stack.enter_context(warehouse.connect(shop.workspace))

        for number in range(2, PUBLISHES + 1):
            publish_days(shop, number)

        for reader in readers:
            assert f"{PUBLISHES}\n" in reader.stdout
        assert held_open.sql("from mart_large").fetchall() == [(day(1), "a", 1)]
    assert [reader.returncode for reader in readers] == [0, 0]


def test_a_client_that_opened_the_file_for_writing_blocks_neither_a_publish_nor_a_query(shop):
    publish_days(shop, 1)
    notebook = "import duckdb, sys; db = duckdb.connect(sys.argv[1]); print(flush=True); sys.stdin.read()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", notebook, shop.workspace.warehouse], **pipes) as client:
        assert client.stdout.readline()
        for number in (1, 2):
            with warehouse.connect(shop.workspace) as db:
                assert db.sql("select count(*) from mart_large").fetchall() == [(number,)]
            publish_days(shop, number + 1)


def test_duckdb_1_4_reads_every_table(fortnight, old_driver):
    names = [name for name, table in lake_tables(fortnight.workspace.settings).items() if table.is_public]
    queries = [f"select count(columns(*)) from {name}" for name in names]
    script = """
import duckdb, json, sys
db = duckdb.connect(sys.argv[1], read_only=True)
print(json.dumps([duckdb.__version__[:3], [db.sql(query).fetchone() for query in sys.argv[2:]]]))"""

    printed = subprocess.check_output(
        [sys.executable, "-c", script, fortnight.workspace.warehouse, *queries], env=old_driver
    )

    assert json.loads(printed) == ["1.4", [list(*fortnight.rows(query)) for query in queries]]
