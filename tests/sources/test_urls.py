"""Airflow's connections as its providers document them, and drivers' messages."""

import pytest
from sqlalchemy import make_url

from serpmart.base.urls import read_url, safe_message, url_of

LOGIN = {"login": "me@shop", "password": "p@ss/word"}


@pytest.mark.parametrize(
    ("connection", "url"),
    [
        (
            {"conn_type": "postgres", "host": "db", "port": 5433, "schema": "logs", **LOGIN}
            | {"extra": {"sslmode": "require", "cursor": "dictcursor"}},
            "postgresql://me%40shop:p%40ss%2Fword@db:5433/logs?sslmode=require",
        ),
        (
            {"conn_type": "mysql", "host": "db", "schema": "shop", "login": "me", "extra": {"ssl": {"ca": "ca.pem"}}},
            "mysql+pymysql://me@db/shop?ssl_ca=ca.pem",
        ),
        (
            {"conn_type": "snowflake", "schema": "raw", **LOGIN}
            | {"extra": {"account": "org-acct", "database": "logs", "warehouse": "small"}},
            "snowflake://me%40shop:p%40ss%2Fword@org-acct/logs/raw?warehouse=small",
        ),
        (
            {"conn_type": "google_cloud_platform", "extra": {"project": "shop", "key_path": "key.json"}},
            "bigquery://shop?credentials_path=key.json",
        ),
        ({"conn_type": "opensearch", "host": "os", "port": 9200, "extra": {"use_ssl": True}}, "https://os:9200"),
        ({"conn_type": "http", "host": "https://os"}, "https://os"),
    ],
)
def test_a_connection_becomes_a_url(monkeypatch, connection, url):
    monkeypatch.setenv("URL", url_of(connection))
    assert read_url("URL").render_as_string(hide_password=False) == url


@pytest.mark.parametrize(
    "message",
    [
        'invalid input syntax for type uuid: "hush"',
        'date/time field value out of range: "hush"',
        'value "hush" is out of range for type integer',
        'malformed array literal: "hush"',
        "(1292, \"Incorrect datetime value: 'hush'\")",
        "100038 (22018): Numeric value 'hush' is not recognized",
        "100035 (22007): Timestamp 'hush' is not recognized",
        "400 Bad int64 value: hush; reason: invalidQuery",
        "400 Invalid timestamp: 'hush'",
        "refused\nDETAIL: Failing row contains (hush).",
        "could not open postgresql://me:hush@db/shop",
        "bad key s%2Fcret, or s/cret",
    ],
)
def test_a_message_loses_cells_and_secrets(message):
    shown = safe_message(Exception(message), make_url("snowflake://me@account?token=s%2Fcret"))
    assert shown[:5] == message[:5] and "hush" not in shown and "cret" not in shown


def test_a_message_keeps_names():
    message = 'column "page_no" does not exist'
    assert safe_message(Exception(message), make_url("postgresql://db")) == message
