"""Raw rows into Parquet files, one for each input and date."""

from datetime import date, timedelta

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from serpmart.base.days import DAY
from serpmart.storage.raw_store import Change

UNTIMED = "untimed"
_MAX_OPEN_FILES = 200
# A column with more distinct values is written without a dictionary: twice as fast, and about 5% larger.
_DICTIONARY_BYTES = 65_536


class DayWriter:
    def __init__(self, change: Change) -> None:
        self._change = change
        self._open: dict[tuple[str, str], pq.ParquetWriter] = {}

    def close(self) -> None:
        for writer in self._open.values():
            writer.close()

    def write(self, input: str, rows: pa.Table) -> None:
        days = pc.divide(rows["logged_us"], DAY)
        distinct = days.unique().to_pylist()
        for day in distinct:
            label = UNTIMED if day is None else str(date(1970, 1, 1) + timedelta(days=day))
            of_day = rows if len(distinct) == 1 else rows.filter(days.is_null() if day is None else pc.equal(days, day))
            self._writer(input, label, rows.schema).write_table(of_day)

    def _writer(self, input: str, label: str, schema: pa.Schema) -> pq.ParquetWriter:
        if (input, label) not in self._open:
            if len(self._open) == _MAX_OPEN_FILES:
                self._open.pop(next(iter(self._open))).close()
            self._open[input, label] = pq.ParquetWriter(
                self._change.new_file(input, label),
                schema,
                compression="zstd",
                compression_level=1,
                dictionary_pagesize_limit=_DICTIONARY_BYTES,
                write_statistics=["logged_us", "delivery_id"],
                store_schema=False,
            )
        return self._open[input, label]
