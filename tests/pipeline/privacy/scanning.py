"""Looking for a text in every file of a workspace, through compression too."""

import json

import duckdb
import psycopg
import pyarrow.parquet as pq

from serpmart.storage.ledger import Ledger


def files_holding(root, texts):
    """The names of the files outside the inbox that hold one of the texts."""
    spellings = {spelling.encode() for text in texts for spelling in (text, text.lower(), json.dumps(text)[1:-1])}
    files = [file for file in root.rglob("*") if file.is_file() and not file.is_relative_to(root / "inbox")]
    return sorted(
        str(file.relative_to(root))
        for file in files
        for content in [file.name.encode() + file.read_bytes() + _decoded(file).encode()]
        if any(spelling in content for spelling in spellings)
    )


def stored(shop, input, column):
    files = Ledger(shop.workspace).files(input)
    return sorted((value for file in files for value in pq.read_table(file)[column].to_pylist()), key=str)


def in_mirror(url):
    with psycopg.connect(url) as db:
        names = db.execute("select tablename from pg_tables where schemaname = 'serpmart'").fetchall()
        return as_text([db.execute(f"select * from serpmart.{name}").fetchall() for (name,) in names])


def _decoded(file):
    if file.suffix == ".parquet":
        return as_text(pq.ParquetFile(file).read().to_pylist())
    if file.name == "warehouse.duckdb":
        with duckdb.connect(file, read_only=True) as db:
            return as_text([db.table(name).fetchall() for (name,) in db.sql("show tables").fetchall()])
    return ""


def as_text(value):
    """Without the escapes of `repr`, which would hide an id that has a quote."""
    if isinstance(value, dict):
        value = list(value.items())
    return " ".join(map(as_text, value)) if isinstance(value, list | tuple) else str(value)
