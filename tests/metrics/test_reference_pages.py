import runpy

import pytest

from serpmart.base.tables import Metric
from serpmart.config import Settings
from serpmart.pipeline.tables import lake_tables
from tests.support import REPOSITORY


@pytest.mark.parametrize("name", ["metrics", "tables", "settings"])
def test_a_generated_page_is_current(name):
    page = REPOSITORY / "docs" / f"{name}.md"
    generated = runpy.run_path(str(REPOSITORY / "docs" / "generate.py"))["pages"]()
    assert page.read_text(encoding="utf-8") == generated[page], "run: make docs"


def test_every_public_column_is_described_and_every_metric_has_a_japanese_name():
    columns = [c for table in lake_tables(Settings()).values() if table.is_public for c in table.columns]
    assert [column.name for column in columns if not column.description] == []
    assert [column.name for column in columns if isinstance(column, Metric) and column.name_ja.isascii()] == []
