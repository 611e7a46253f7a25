import pytest
from hypothesis import HealthCheck, settings

from tests.explain.shoe_shop import bad_morning, shoe_shops  # noqa: F401
from tests.mariadb import mariadb  # noqa: F401
from tests.opensearch import opensearch  # noqa: F401
from tests.postgres import postgres  # noqa: F401
from tests.support import Shop

settings.register_profile("steady", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow])
settings.load_profile("steady")


@pytest.fixture
def shop(tmp_path):
    return Shop(tmp_path / "shop")


@pytest.fixture(scope="session")
def fortnight(tmp_path_factory, worker_id):
    from tests.fortnight import Fortnight

    folder = tmp_path_factory.getbasetemp()
    return Fortnight((folder if worker_id == "master" else folder.parent) / "fortnight")
