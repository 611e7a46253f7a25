import pytest
from filelock import FileLock
from starlette.testclient import TestClient

from serpmart.web.app import create_app
from tests.support import Shop
from tests.web.shop import build


@pytest.fixture(scope="session")
def explored(tmp_path_factory, worker_id):
    folder = tmp_path_factory.getbasetemp()
    root = (folder if worker_id == "master" else folder.parent) / "explored"
    with FileLock(root.with_suffix(".lock")):
        shop = Shop(root)
        if not (root / "warehouse.duckdb").exists():
            build(shop)
    return shop


@pytest.fixture(scope="session")
def client(explored):
    with TestClient(create_app(explored.root)) as client:
        yield client
