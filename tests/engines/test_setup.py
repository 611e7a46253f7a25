"""What a user is told when Spark can't run."""

import sys

import pytest

from serpmart.base.errors import UsageError
from serpmart.config import Settings
from serpmart.engines import open_engine

# Not those of the tests that start Spark.
SETTINGS = Settings(engine="spark", spark={"master": "local[1]"})


def test_without_the_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspark", None)
    with pytest.raises(UsageError, match=r"pip install 'serpmart\[spark\]'"):
        open_engine(SETTINGS, tmp_path)


def test_without_java(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("JAVA_HOME", raising=False)
    with pytest.raises(UsageError, match=r"needs Java 17.*PATH"):
        open_engine(SETTINGS, tmp_path)
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    with pytest.raises(UsageError, match="has no bin/java"):
        open_engine(SETTINGS, tmp_path)


def test_a_remote_cluster_needs_an_address_to_call_back(shop):
    shop.configure(spark={"master": "spark://cluster.example:7077"})
    with pytest.raises(UsageError, match=r"Set spark\.driver\.host"):
        _ = shop.workspace

    shop.configure(spark={"master": "spark://cluster.example:7077", "conf": {"spark.driver.host": "driver.example"}})
    assert shop.workspace.settings.spark.master == "spark://cluster.example:7077"
