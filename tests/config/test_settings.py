import re

import pytest
import yaml

from serpmart.config import Settings
from serpmart.config.template import settings_template
from tests.support import cli


def test_a_new_workspace_runs_with_no_edit(tmp_path):
    assert cli("init", tmp_path).returncode == 0
    assert cli("run", "-w", tmp_path).returncode == 0
    assert "nothing yet" in cli("status", cwd=tmp_path).stdout


def test_the_template_uncommented_gives_the_defaults():
    uncommented = re.sub(r"^# (?= *[a-z_]+:( |$))", "", settings_template(), flags=re.MULTILINE)
    given = yaml.safe_load(uncommented)

    assert set(given) == set(Settings.model_fields)
    assert Settings.model_validate(given).model_dump() == Settings().model_dump()


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("timzone: UTC", "Did you mean 'timezone'?"),
        ("definitions: {typing_second: 2}", "Did you mean 'typing_seconds'?"),
        ("timezone: Asia/Tokio", "Did you mean 'Asia/Tokyo'?"),
        ("events: {click: [buy], conversion: [Buy]}", "listed under both"),
        ("metrics: {ctr: {numerator: clicks}}", "already the name of a column"),
        ("timezone: [", "not valid YAML"),
        ("timezone: Asia/Tokyo\nsegments: []\ntimezone: UTC", "'timezone' is set twice, on lines 1 and 3"),
        ("inputs:\n  events: {encoding: cp932}\n  events: {position_base: 0}", "set twice, on lines 2 and 3"),
        ("alerts: {special_days: [2026-02-30]}", "serpmart.yml: day"),
    ],
)
def test_a_wrong_setting_is_named_without_a_traceback(shop, text, named):
    (shop.root / "serpmart.yml").write_text(text)

    done = cli("run", "-w", shop.root)

    assert (done.returncode, "Traceback" in done.stderr) == (2, False)
    assert named in done.stderr
