"""Ingest a shop's catalogue and blocklist alone, and read them back as a build would."""

from datetime import date, datetime
from uuid import uuid4

from serpmart.base.days import day_end, day_start, to_micros
from serpmart.engines.duck import DuckEngine, connect
from serpmart.ingest.inbox import Inbox
from serpmart.ingest.reference.files import ingest_reference
from serpmart.ingest.report import IngestReport
from serpmart.storage import reference
from serpmart.storage.chunk import Chunk


def day(number):
    return date(2026, 12, number)


def write(shop, name, content):
    path = shop.root / "inbox" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def ingest(shop):
    report = IngestReport()
    ingest_reference(shop.workspace, Inbox(shop.workspace), report, unreached=())
    return report


class Staged:
    def __init__(self, shop, first=1, last=9):
        workspace, chunk = shop.workspace, Chunk(shop.root / uuid4().hex, [day(first)], 0)
        self.zone, self.engine = workspace.settings.zone, DuckEngine(connect())
        reference.stage(workspace, day_start(day(first), self.zone), day_end(day(last), self.zone), chunk)
        for table in reference.REFERENCE_TABLES.values():
            self.engine.attach(table, chunk.files(table))

    def _holding(self, rows, when):
        moment = to_micros(datetime.fromisoformat(when).replace(tzinfo=self.zone))
        return self.engine.db.sql(f"{rows} where valid_from_us <= {moment} and {moment} < valid_to_us").fetchall()

    def items(self, when, column="price"):
        rows = self._holding(f"select item_id, {column} from ref_items", when)
        assert len(rows) == len(dict(rows)), "an item has two versions at once"
        return dict(rows)

    def blocked(self, when):
        return {item for (item,) in self._holding("select item_id from ref_blocked_items", when)}
