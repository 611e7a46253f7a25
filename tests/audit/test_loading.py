"""The audit imports only part of Great Expectations. The rest must still work in the same process."""

import subprocess
import sys

from tests.support import REPOSITORY

PROGRAM = """
import sys
from pathlib import Path
from tests.audit.chunks import Facts
from tests.support import Shop

assert Facts(Shop(Path(sys.argv[1])), days=1).derive().check()
unneeded = {"great_expectations.datasource.fluent", "altair.vegalite", "scipy.stats._stats_py", "pyspark"}
assert not unneeded & sys.modules.keys(), unneeded & sys.modules.keys()

from great_expectations.checkpoint import Checkpoint
import altair
import great_expectations as gx
import pandas as pd

assert gx.Checkpoint is Checkpoint and altair.Chart
asset = gx.get_context(mode="ephemeral").data_sources.add_pandas("source").add_dataframe_asset("rows")
batch = asset.add_batch_definition_whole_dataframe("all").get_batch({"dataframe": pd.DataFrame({"n": [1, None]})})
assert batch.validate(gx.expectations.ExpectColumnValuesToNotBeNull(column="n")).result["unexpected_count"] == 1
"""


def test_the_unused_parts_of_great_expectations_load_only_when_used(monkeypatch, tmp_path):
    monkeypatch.setenv("GX_ANALYTICS_ENABLED", "false")
    ran = subprocess.run([sys.executable, "-c", PROGRAM, tmp_path], cwd=REPOSITORY, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
