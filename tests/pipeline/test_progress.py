import os
import pty
import re
import subprocess
import sys
from contextlib import suppress

import pytest

from tests.support import Shop, at, cli, search


@pytest.fixture
def shop(tmp_path):
    """Three days that are not neighbours."""
    shop = Shop(tmp_path)
    shop.deliver("searches", [search(f"s{day}", at("10:00", day)) for day in (1, 11, 21)])
    return shop


@pytest.mark.slow
def test_a_log_gets_short_lines_that_count_the_days(shop):
    shop.configure(resources={"chunk_searches": 1})
    ran = cli("run", "-w", shop.root)
    lines = [line.partition(" s  ")[2] for line in ran.stderr.splitlines()]
    assert lines[0] == "Reading 1 file in inbox/searches"
    assert [line for line in lines if line.startswith("Building")] == [
        f"Building facts, {done} of 3 days done" for done in (0, 1, 2)
    ]
    assert lines[-1] == "Finishing, 3 of 3 days done"
    assert "\x1b" not in ran.stderr and "2026" not in ran.stderr


@pytest.mark.slow
def test_a_terminal_gets_a_bar_and_the_summary_stays_on_stdout(shop):
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "serpmart", "run", "-w", shop.root]
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "100"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal, env=environment) as process:
        os.close(terminal)
        shown = b""
        with os.fdopen(screen, "rb", 0) as stream, suppress(OSError):  # Linux ends a terminal with an error
            while part := stream.read(4096):
                shown += part
        assert process.stdout.read().startswith(b"Published  2026-12-01, 2026-12-11, 2026-12-21")
    text = re.sub(r"\x1b\[[\d;?]*\w", "", shown.decode())
    assert re.search(r"Auditing facts +[━╸╺]+ +\d of 3 days done", text)
    assert re.search(r"Finishing +━+ 3 of 3 days done", text)
