import pytest

from tests.support import Shop


@pytest.fixture
def shop(tmp_path):
    return Shop(tmp_path / "shop")
