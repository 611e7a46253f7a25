"""An inbox in a real S3 server: SeaweedFS, on loopback."""

import gzip
import json
import secrets
import socket
import subprocess
import time
from pathlib import Path

import httpx
import psutil
import pytest

from serpmart.base.errors import UsageError
from tests.ingest.stores import land, stored
from tests.ports import reserved_port
from tests.support import at, program, search

pytestmark = pytest.mark.slow
s3fs = pytest.importorskip("s3fs")

KEY, LISTING_KEY, SECRET = secrets.token_hex(8), secrets.token_hex(8), secrets.token_hex(16)
PORTS = [f"{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")]


def listening(process):
    return {one.laddr for one in psutil.Process(process.pid).net_connections() if one.status == psutil.CONN_LISTEN}


def is_ready(server, ports):
    """The S3 port can open before the master knows of any disk to write to."""
    if not {ports["s3.port"], ports["master.port"]} <= {address.port for address in listening(server)}:
        return False
    status = httpx.get(f"http://127.0.0.1:{ports['master.port']}/dir/status", trust_env=False, timeout=300)
    return status.is_success and status.json()["Topology"]["Max"] > 0


@pytest.fixture(scope="module")
def endpoint(tmp_path_factory):
    folder = tmp_path_factory.mktemp("s3")
    identity = {"name": "test", "credentials": [{"accessKey": KEY, "secretKey": SECRET}], "actions": ["Admin"]}
    lister = {"name": "lister", "credentials": [{"accessKey": LISTING_KEY, "secretKey": SECRET}], "actions": ["List"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity, lister]}))
    ports = {name: reserved_port() for name in PORTS}
    options = {
        **ports,
        **dict.fromkeys(("ip", "ip.bind", "s3.ip.bind"), "127.0.0.1"),
        "dir": folder,
        "master.telemetry": "false",
        "master.volumeSizeLimitMB": 16,
        "volume.max": 40,
        "s3": "true",
        "s3.config": "s3.json",
        "s3.port.iceberg": 0,
    }
    command = [program("weed"), "server", *(f"-{name}={value}" for name, value in options.items())]
    with (folder / "log").open("wb") as log, subprocess.Popen(command, cwd=folder, stdout=log, stderr=log) as server:
        try:
            deadline = time.monotonic() + 300
            while not is_ready(server, ports):
                assert server.poll() is None and time.monotonic() < deadline, (folder / "log").read_text()
                time.sleep(0.2)
            assert {address.ip for address in listening(server)} == {"127.0.0.1"}
            yield f"http://127.0.0.1:{ports['s3.port']}"
        finally:
            server.kill()
            for port in ports.values():
                for left in Path("/tmp").glob(f"seaweedfs-*-{port}.sock"):
                    left.unlink()


@pytest.fixture
def store(endpoint, monkeypatch, tmp_path):
    """The client has these settings alone, and asks no other host for any."""
    for name in ("AWS_PROFILE", "AWS_SESSION_TOKEN", "AWS_ENDPOINT_URL_S3"):
        monkeypatch.delenv(name, raising=False)
    for name, value in {
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_ACCESS_KEY_ID": KEY,
        "AWS_SECRET_ACCESS_KEY": SECRET,
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_MAX_ATTEMPTS": "1",
        "AWS_CONFIG_FILE": str(tmp_path / "none"),
        "AWS_SHARED_CREDENTIALS_FILE": str(tmp_path / "none"),
        "no_proxy": "127.0.0.1",
    }.items():
        monkeypatch.setenv(name, value)
    return s3fs.S3FileSystem(skip_instance_cache=True)


def log(*ids):
    return "".join(json.dumps(search(id, at("10:00"))) + "\n" for id in ids).encode()


def test_new_replaced_and_deleted_objects_lose_and_double_nothing(shop, store):
    store.mkdir("logs")
    shop.configure(inputs={"inbox": "s3://logs/shop"})
    store.pipe("logs/shop/searches/dt=2026-12-01/検索 1.jsonl.gz", gzip.compress(log("a", "b")))
    store.pipe("logs/shop/searches/app.jsonl", log("c"))
    store.pipe("logs/shop/searches/_SUCCESS", b"")
    store.pipe("logs/shop/items/items.csv", b"item_id,category\nA,shoes\n")
    store.pipe("logs/shop2/searches/app.jsonl", log("another shop's"))
    first = land(shop)
    assert (first.files, first.rows_read, first.refused, first.warnings) == (3, 4, [], [])
    assert land(shop).files == 0

    store.pipe("logs/shop/searches/app.jsonl", log("d"))  # of the same size
    store.rm("logs/shop/searches/dt=2026-12-01", recursive=True)
    assert land(shop).files == 1
    store.pipe("logs/shop/searches/app.jsonl", log("d", "e"))
    land(shop)
    assert stored(shop, "searches", "search_id") == list("abcde")


def test_an_object_that_was_denied_fails_each_run_until_it_is_read(shop, store, monkeypatch):
    store.mkdir("denied")
    shop.configure(inputs={"inbox": "s3://denied"})
    store.pipe("denied/searches/a.jsonl", log("a"))
    for folder in ("items", "blocklist", "judgments", "runs"):
        store.pipe(f"denied/{folder}/a.csv", b"query,item_id,grade,score\nhat,A,1,1\n")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", LISTING_KEY)
    for _ in range(2):
        assert ["can't be opened now" in refusal for refusal in land(shop).refused] == [True] * 5
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", KEY)
    report = land(shop)
    assert (report.files, report.refused, stored(shop, "searches", "search_id")) == (5, [], ["a"])


@pytest.mark.parametrize("code", ["ExpiredToken", "InvalidObjectState"])
def test_an_expired_token_or_an_archived_object_fails_the_run_and_is_tried_again(shop, monkeypatch, code):
    from botocore.exceptions import ClientError
    from fsspec.implementations.memory import MemoryFileSystem
    from s3fs.errors import translate_boto_error

    def fail(*_, **__):
        raise translate_boto_error(ClientError({"Error": {"Code": code, "Message": code}}, "GetObject"))

    MemoryFileSystem().pipe(f"/{code}/searches/a.jsonl", log("a"))
    shop.configure(inputs={"inbox": f"memory://{code}"})
    with monkeypatch.context() as patch:
        patch.setattr(MemoryFileSystem, "_open", fail)
        for _ in range(2):
            [message] = land(shop).refused
            assert "can't be opened now" in message and code in message
    assert (land(shop).refused, stored(shop, "searches", "search_id")) == ([], ["a"])


def test_a_wrong_bucket_or_secret_is_not_taken_for_an_empty_inbox(shop, store, monkeypatch):
    shop.configure(inputs={"inbox": "s3://absent"})
    with pytest.raises(UsageError, match="check the URL"):
        land(shop)
    store.mkdir("empty")
    shop.configure(inputs={"inbox": "s3://empty"})
    assert land(shop).files == 0
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", wrong := secrets.token_hex(16))
    with pytest.raises(UsageError, match="credentials") as raised:
        land(shop)
    assert wrong not in str(raised.value)


def test_a_store_that_is_down_is_a_passing_fault(shop, store, monkeypatch):
    shop.configure(inputs={"inbox": "s3://logs"})
    monkeypatch.setattr(s3fs.S3FileSystem, "retries", 1)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        with pytest.raises(ConnectionError, match="can't be reached"):
            land(shop)
