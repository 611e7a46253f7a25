import re

import pytest
import yaml

from serpmart.config import Settings
from serpmart.config.base import Section
from serpmart.config.template import japanese_descriptions, settings_template
from tests.support import cli


def test_a_new_workspace_runs_with_no_edit(tmp_path):
    assert cli("init", tmp_path).returncode == 0
    assert cli("run", "-w", tmp_path).returncode == 0
    assert "nothing yet" in cli("status", cwd=tmp_path).stdout


@pytest.mark.parametrize("language", ["en", "ja"])
def test_the_template_uncommented_gives_the_defaults(language):
    uncommented = re.sub(r"^# (?= *[a-z_]+:( |$))", "", settings_template(language), flags=re.MULTILINE)
    given = yaml.safe_load(uncommented)

    assert set(given) == set(Settings.model_fields)
    assert Settings.model_validate(given).model_dump() == speaking(language).model_dump()


def speaking(language):
    return Settings.model_validate({"report": {"language": language}, "alerts": {"language": language}})


def test_a_japanese_workspace_reports_and_alerts_in_japanese(tmp_path):
    assert cli("init", tmp_path, "--language", "ja").returncode == 0
    written = (tmp_path / "serpmart.yml").read_text(encoding="utf-8")
    assert "# 朝のレポート。\nreport:\n" in written
    assert Settings.model_validate(yaml.safe_load(written)).model_dump() == speaking("ja").model_dump()


def descriptions(section):
    for name, field in type(section).model_fields.items():
        if field.description:
            yield " ".join(field.description.split())
        if isinstance(value := getattr(section, name), Section):
            yield from descriptions(value)


def test_each_comment_of_the_template_is_translated():
    assert set(japanese_descriptions()) == set(descriptions(Settings())), "edit config/descriptions.ja.yml"
    assert [text for text in japanese_descriptions().values() if text.isascii()] == []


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
