import json
import shutil

import pytest

from tests.support import WORKED_EXAMPLE, Shop, cli


def test_the_command_line_gives_the_expected_marts(tmp_path):
    root = tmp_path / "it's [a] shop"
    shutil.copytree(WORKED_EXAMPLE, root, copy_function=shutil.copyfile)
    root.chmod(0o755)

    done = cli("run", "-w", root)

    assert done.returncode == 0, done.stdout + done.stderr
    for table, expected in json.loads((root / "expected.json").read_text()).items():
        columns = ", ".join(f'"{name}"' for name in expected[0])
        rows = Shop(root).rows(f"select {columns} from {table} order by 1, 2, 3")
        for (day, *row), wanted in zip(rows, expected, strict=True):
            assert dict(zip(wanted, [str(day), *row], strict=True)) == pytest.approx(wanted, abs=1e-6)
