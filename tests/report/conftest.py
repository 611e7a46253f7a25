import pytest
from filelock import FileLock

from tests.report import workspaces
from tests.support import Shop


def _built_once(build):
    @pytest.fixture(scope="session")
    def fixture(tmp_path_factory, worker_id):
        folder = tmp_path_factory.getbasetemp()
        root = (folder if worker_id == "master" else folder.parent) / f"report-{build.__name__}"
        with FileLock(root.with_suffix(".lock")):
            shop = Shop(root)
            if not (root / "warehouse.duckdb").exists():
                build(shop)
        return shop

    return fixture


troubled = _built_once(workspaces.troubled)
odd_text = _built_once(workspaces.odd_text)
eventful = _built_once(workspaces.eventful)
bare = _built_once(workspaces.bare)
never_published = _built_once(workspaces.never_published)
