"""Sources against emulators of Snowflake and BigQuery. It is not part of the suite.

pip install fakesnow snowflake-sqlalchemy 'sqlalchemy-bigquery[bqstorage]'
pip install 'snowflake-connector-python<5'    # fakesnow's limit
crucible serve --dialect bigquery    # from crucible-emulator[server], in an environment of its own
pytest tests/sources/in_emulators.py
"""

import json
import os
from datetime import date

import fakesnow
import pyarrow as pa
import pytest
import sqlalchemy as sa
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from fakesnow.cursor import FakeResultBatch
from google.auth.credentials import AnonymousCredentials
from google.cloud import bigquery

from serpmart.ingest.sources import query, schedule
from tests.ingest.stores import land, stored

# Just outside, at the start, at the end and just outside of December 1 in Tokyo.
INSTANTS = ("2026-11-30 14:59:59", "2026-11-30 15:00:00", "2026-12-01 14:59:59", "2026-12-01 15:00:00")


@pytest.fixture(autouse=True)
def _environment(monkeypatch):
    monkeypatch.setattr(os, "environ", os.environ | {"NO_GCE_CHECK": "true"})
    for module in (query, schedule):
        monkeypatch.setattr(module, "last_ended_day", lambda settings: date(2026, 12, 1))


@pytest.fixture
def snowflake(monkeypatch):
    monkeypatch.setattr(FakeResultBatch, "to_arrow", lambda self: pa.table(self._batch))  # fakesnow leaves it out
    with fakesnow.patch(nop_regexes=["alter session set timezone"]):
        yield "snowflake://me:password@account/shop/public?warehouse=small"


@pytest.fixture
def big_query(monkeypatch, tmp_path):
    """Every client goes to the emulator, without credentials and without the Storage API. The key is never used."""
    start, call = bigquery.Client.__init__, bigquery.Client._call_api

    def local(self, *arguments, **options):
        start(self, "local", AnonymousCredentials(), client_options={"api_endpoint": "http://127.0.0.1:9050"})

    def without_empty_fields(self, *arguments, **options):
        if options.get("data"):
            options["data"] = {name: value for name, value in options["data"].items() if value != []}
        return call(self, *arguments, **options)

    monkeypatch.setattr(bigquery.Client, "__init__", local)
    monkeypatch.setattr(bigquery.Client, "_call_api", without_empty_fields)
    monkeypatch.setattr(bigquery.Client, "_ensure_bqstorage_client", lambda *arguments, **options: None)
    form = (serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    key = {"private_key": rsa.generate_private_key(65537, 2048).private_bytes(*form).decode(), "project_id": "local"}
    key |= {"type": "service_account", "client_email": "a@example.com", "token_uri": "http://127.0.0.1:9050/token"}
    (tmp_path / "key.json").write_text(json.dumps(key))
    return f"bigquery://local?credentials_path={tmp_path}/key.json"


def ask(url, *statements):
    with sa.create_engine(url).begin() as db:
        result = [db.exec_driver_sql(statement) for statement in statements][-1]
        return list(map(tuple, result)) if result.returns_rows else None


@pytest.mark.parametrize(
    ("server", "time", "zone"),
    [
        ("snowflake", "'{}+00:00'::timestamp_tz", None),
        ("snowflake", "'{}'::timestamp_ntz", "UTC"),
        ("big_query", "timestamp '{}+00:00'", None),
        ("big_query", "datetime '{}'", "UTC"),
    ],
)
def test_a_day_of_logs(request, shop, server, time, zone):
    url = os.environ["SERPMART_SOURCE_SHOP_URL"] = request.getfixturevalue(server)
    items = """parse_json('["A", "B"]')""" if server == "snowflake" else "['A', 'B']"
    rows = (f"select 7 as search_id, {time.format(at)} as searched_at, {items} as item_ids" for at in INSTANTS)
    if server == "snowflake":
        ask(url, "create schema logs")
    else:
        bigquery.Client().create_dataset("logs", exists_ok=True)
    ask(url, f"create or replace table logs.log as {' union all '.join(rows)}")
    column = "timestamp(searched_at)" if time.startswith("datetime") else "searched_at"
    searches = f"select *, '5%' as query from logs.log where {column} >= :start and {column} < :end"
    source = {"first_day": "2026-12-01", "timezone": zone, "searches": searches}
    shop.configure(timezone="Asia/Tokyo", sources={"shop": source})
    assert not land(shop).refused
    expected = [("7", f"{at}Z", ["A", "B"], "5%") for at in INSTANTS[1:3]]
    assert stored(shop, "searches", "search_id, moment, item_ids, query") == expected
    assert land(shop).rows_read == 0
