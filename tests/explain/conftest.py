import shutil

import pytest

from tests.explain.shoe_shop import SETTINGS, ShoeShop, december
from tests.support import Shop


@pytest.fixture(scope="session")
def shoe_shops(tmp_path_factory):
    """The shop's warehouse on three mornings: after day 10, after day 12 was built alone, and after the rest."""
    folder = tmp_path_factory.mktemp("shoes")
    shop, mornings = ShoeShop(folder / "shop"), []
    for days, bounds in ((range(1, 11), ()), ([11, 12], (december(12), december(12))), ([], ())):
        shop.deliver_days(days)
        report = shop.run(*bounds)
        assert report.is_ok, report.summary()
        mornings.append(Shop(folder / f"morning-{len(mornings)}", **SETTINGS))
        shutil.copy(shop.workspace.warehouse, mornings[-1].root)
    return mornings


@pytest.fixture(scope="session")
def bad_morning(shoe_shops):
    return shoe_shops[0]
