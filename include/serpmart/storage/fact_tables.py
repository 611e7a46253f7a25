"""The tables that dbt builds, as the YAML beside each model declares them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import yaml

from serpmart.base.resources import shipped
from serpmart.base.tables import Column, Table


@dataclass(frozen=True)
class StoredModel:
    """A model whose rows are stored by day."""

    table: Table
    # Its time columns that stages read by, each with how far `back` or `ahead` of it the row's own time can be.
    times: Mapping[str, Mapping[str, Sequence[str]]]
    # The columns that decide all the others. A digest of them shows whether the rows changed.
    hashed: Sequence[str]


@cache
def stored_models() -> dict[str, StoredModel]:
    models = {}
    for file in sorted((shipped("dbt_project") / "models").rglob("*.yml"), key=lambda file: file.name):
        text = file.read_bytes()
        if b"day_column" not in text:
            continue
        # Unit tests are most of a file, and are not needed here.
        (model,) = yaml.load(text.partition(b"\nunit_tests:")[0], yaml.CSafeLoader)["models"]
        meta = model["config"]["meta"]
        columns = tuple(Column(c["name"], c["data_type"], c.get("description", "")) for c in model["columns"])
        table = Table(
            model["name"], model["description"], columns, tuple(meta.get("key", ())), meta["day_column"], True
        )
        models[table.name] = StoredModel(table, meta.get("times", {}), meta.get("hashed", table.column_names))
    return models


@cache
def fact_tables() -> dict[str, Table]:
    """The published facts, and the `run_` tables that only the audit and the marts read."""
    return {name: model.table for name, model in stored_models().items() if not name.startswith("int_")}
