"""The raw tables, which ingest writes and the staging models read. `config/logs.py` declares their columns.

Rows are typed and renamed but not interpreted. Repeats are kept, and every setting that defines a metric (the zone,
placeholder ids, event kinds, kana folding) is applied when a day is built, so that changing one needs no new delivery.
Empty text is NULL. A column that was added after a file was stored reads as NULL in that file.
"""

from serpmart.base.tables import Column, Table, Type
from serpmart.config.logs import LOGS, Kind, Log

STORED_TYPES: dict[Kind, Type] = {"integer": "bigint", "number": "double", "boolean": "boolean", "list": "list"}


def raw_table(log: Log) -> Table:
    columns = [
        Column("row_id", "bigint", "Unique among all stored rows, repeats included. It gives no order."),
        Column("delivery_id", "string"),
        Column("logged_us", "bigint", "Microseconds since the epoch; of the wall clock where `has_zone` is false."),
        Column("has_zone", "boolean"),
    ]
    if log.key:
        columns.append(Column(log.key[0], "bigint", "A hash of the columns that identify the row."))
    for field in log.fields:
        if field.is_stored and field.kind != "time":
            columns.append(Column(field.name, field.type or STORED_TYPES.get(field.kind, "string"), field.description))
    columns += [Column(one.name, one.type, one.description) for one in log.derived]
    if any(field.may_be_unknown for field in log.fields):
        columns.append(Column("unreadable", "list", "The fields whose cells could not be read; NULL for none."))
    return Table(f"raw_{log.name}", log.description, tuple(columns), day_column=None)


LOG_TABLES = {name: raw_table(log) for name, log in LOGS.items()}
