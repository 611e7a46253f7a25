"""Every mart on two simulated weeks in New York, one of whose days has 25 hours."""

import numpy as np
import pandas as pd
import pytest

from serpmart.base.tables import Metric
from serpmart.pipeline.catalog import all_tables
from tests.marts.by_pandas import Marts

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def by_pandas(fortnight):
    return Marts(fortnight)


@pytest.mark.parametrize("name", [name for name in vars(Marts) if name.startswith("mart_")])
def test_a_mart_agrees_with_pandas(fortnight, by_pandas, name):
    table = all_tables(fortnight.workspace.settings)[name]
    found, expected = (
        rows.sort_values(list(table.key), ignore_index=True)
        for rows in (fortnight.frame(f"select * from {name}"), getattr(by_pandas, name)().reset_index())
    )
    metrics = {column.name for column in table.columns if isinstance(column, Metric) and column.family != "ranking"}
    assert metrics <= set(expected.columns)
    assert len(found) == len(expected) > 0
    for column in table.columns:
        if column.name in expected:
            ours, theirs = found[column.name], expected[column.name]
            if column.type in ("int", "bigint", "double"):
                np.testing.assert_allclose(ours.astype(float), theirs.astype(float), 1e-9, 1e-9, err_msg=column.name)
            else:
                assert _values(ours) == _values(theirs), column.name


def _values(column):
    return [None if pd.isna(value) else value for value in column]
