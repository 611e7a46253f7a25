import tomllib

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support import REPOSITORY


def test_every_dependency_has_a_pin_that_meets_it_and_names_no_address():
    text = (REPOSITORY / "constraints.txt").read_text()
    assert "://" not in text
    pins = dict(line.split(" ;")[0].split("==") for line in text.splitlines() if not line.startswith("#"))
    project = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]
    for group in (project["dependencies"], *project["optional-dependencies"].values()):
        for wanted in map(Requirement, group):
            pin = pins.get(canonicalize_name(wanted.name))
            assert pin and pin in wanted.specifier, f"{wanted}: run `make constraints`"
