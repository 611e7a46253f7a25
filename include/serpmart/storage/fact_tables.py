"""The tables that dbt builds, as the YAML beside each model declares them."""

from functools import cache

import yaml

from serpmart.base.resources import shipped
from serpmart.base.tables import Column, Table


@cache
def fact_tables() -> dict[str, Table]:
    """The published facts, and the `run_` tables that only later steps of the same run read."""
    models = shipped("dbt_project") / "models"
    tables = {}
    for file in sorted([*models.glob("marts/*.yml"), *models.glob("run/*.yml")]):
        (model,) = yaml.load(file.read_bytes(), yaml.CSafeLoader)["models"]
        meta = model["config"]["meta"]
        columns = tuple(Column(c["name"], c["data_type"], c["description"]) for c in model["columns"])
        tables[model["name"]] = Table(
            model["name"], model["description"], columns, tuple(meta["key"]), meta["day_column"], meta["is_partitioned"]
        )
    return tables
