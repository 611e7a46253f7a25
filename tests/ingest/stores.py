"""Ingest alone, and what it stored."""

from serpmart.engines.duck import connect, file_list
from serpmart.ingest import ingest
from serpmart.storage.ledger import Ledger
from serpmart.storage.raw_store import is_aside

_db = connect()


def put(shop, name, content):
    path = shop.root / "inbox" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def land(shop):
    return ingest(shop.workspace)


def stored(shop, input, columns):
    """Sorted rows; values, if there is one column. `file` is a row's file, and `moment` its time as text."""
    workspace = shop.workspace
    ledger = Ledger(workspace)
    if not (files := [file for file in ledger.files(input) if not is_aside(file)]):
        return []
    with ledger.transaction() as book:
        names = dict(book.execute("select id, name from delivery"))
    moment = "cast(make_timestamp(logged_us) as varchar) || if(has_zone, 'Z', '') as moment"
    file = "" if input == "rejects" else ", cast($1 as map(varchar, varchar))[delivery_id] as file"
    rows = f"select *, {moment} {file} from read_parquet({file_list(files)}, union_by_name = true)"
    mapping = [{"key": list(names), "value": list(names.values())}] * bool(file)
    found = _db.execute(f"select {columns} from ({rows}) order by all", mapping).fetchall()
    return [row[0] if len(row) == 1 else row for row in found]


def by_file(shop, input, columns):
    """Each file's rows, by its bare name."""
    files = {}
    for file, *row in stored(shop, input, f"parse_filename(file), {columns}"):
        files.setdefault(file, []).append(row[0] if len(row) == 1 else tuple(row))
    return files


def refusal(report, name):
    [message] = [message for message in report.refused if f"/{name} was refused" in message]
    return message
