"""A real OpenSearch server on loopback, for one test session."""

import json
import os
import shutil
from contextlib import suppress
from pathlib import Path

import httpx
import pytest

from tests.ports import reserved_port
from tests.servers import running, server_folder
from tests.support import program

_JAVA_OPTIONS = "-Xms384m\n-Xmx384m\n-XX:+UseSerialGC\n-XX:TieredStopAtLevel=1\n"


class OpenSearch:
    def __init__(self, port):
        self.port = port
        self.url = f"http://127.0.0.1:{port}"
        self.client = httpx.Client(base_url=self.url, timeout=120, trust_env=False)

    def create(self, index, properties=None, shards=1):
        settings = {"number_of_shards": shards, "number_of_replicas": 0}
        body = {"settings": settings, "mappings": {"properties": properties or {}}}
        self.client.put(f"/{index}", json=body).raise_for_status()

    def add(self, index, documents, id=None):
        """Index documents, and make them searchable. `id` names the field that holds each one's id."""
        lines = (line for one in documents for line in ({"index": {"_id": one[id]} if id else {}}, one))
        reply = self.client.post(
            f"/{index}/_bulk?refresh=true",
            content="".join(f"{json.dumps(line)}\n" for line in lines),
            headers={"content-type": "application/x-ndjson"},
        )
        assert not reply.raise_for_status().json()["errors"], reply.text[:1000]

    def is_ready(self):
        with suppress(httpx.TransportError):
            return self.client.get("/_cluster/health?wait_for_status=yellow&timeout=1s").is_success


@pytest.fixture(scope="session")
def opensearch():
    """Needs conda-forge's package, in a place that every account may read."""
    home = Path(program("opensearch")).resolve().parents[1]
    server = OpenSearch(reserved_port())
    with server_folder("opensearch") as folder, server.client:
        # The server writes in its home, so it gets one of its own.
        for name in ("config", "plugins"):
            (folder / name).mkdir()
            (folder / name).chmod(0o777)
        for name in ("lib", "modules"):
            (folder / name).symlink_to(home / name)
        shutil.copytree(home / "bin", folder / "bin")
        settings = {
            "network.host": "127.0.0.1",
            "http.port": server.port,
            "transport.port": reserved_port(),
            "discovery.type": "single-node",
            "cluster.routing.allocation.disk.threshold_enabled": False,
        }
        (folder / "config" / "opensearch.yml").write_text(json.dumps(settings))
        (folder / "config" / "jvm.options").write_text(f"{_JAVA_OPTIONS}-javaagent:{home}/agent/opensearch-agent.jar\n")
        shutil.copy(home / "config" / "log4j2.properties", folder / "config")
        environment = {
            "PATH": os.defpath,
            "OPENSEARCH_TMPDIR": str(folder),
            "OPENSEARCH_JAVA_HOME": f"{home.parents[1]}/lib/jvm",
        }
        with running([folder / "bin" / "opensearch"], folder, server.is_ready, env=environment):
            yield server
