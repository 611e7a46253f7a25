"""Airflow's connections, as its providers document them."""

import pytest

from serpmart.base.urls import read_url, url_of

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
