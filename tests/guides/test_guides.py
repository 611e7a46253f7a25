"""The guides, the READMEs and the Japanese pages agree with the product and with each other."""

import re

import pytest
import typer
import yaml

from serpmart.cli import app
from serpmart.config import Settings
from serpmart.metrics.ranking.names import parse_all
from serpmart.pipeline.tables import lake_tables
from tests.guides.following import GUIDES, PAGES, follow, page, practice_folder, steps, without_timings
from tests.support import REPOSITORY

DOCS = GUIDES.parent
READMES = [REPOSITORY / "README.md", REPOSITORY / "README.ja.md"]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```$", re.DOTALL | re.MULTILINE)


def text(file):
    return file.read_text(encoding="utf-8")


def links(file):
    """Each link within the repository, as a file and a heading's anchor."""
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", BLOCK.sub("", text(file)))
    return [((file.parent / path).resolve() if path else file, anchor) for path, anchor in found]


def anchors(file):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", text(file)), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.fixture(scope="module")
def practice(tmp_path_factory):
    """The folder after the setup, and what the setup printed."""
    folder = practice_folder(tmp_path_factory.mktemp("guides"))
    return folder, follow("README", folder)


@pytest.mark.slow
@pytest.mark.parametrize("name", PAGES)
def test_a_guide_shows_what_its_commands_print(name, practice):
    folder, setup = practice
    printed = setup if name == "README" else follow(name, folder)
    for (commands, shown), output in zip(steps(page(name)), printed, strict=True):
        advice = f"{commands}\nIf the new output is right, run: python -m tests.guides.following"
        assert without_timings(output) == without_timings(shown or ""), advice


def test_every_guide_is_followed():
    assert set(GUIDES.glob("*.md")) == {page(name, language) for name in PAGES for language in ("en", "ja")}


@pytest.mark.parametrize("name", PAGES)
def test_a_japanese_guide_has_the_same_commands_and_output(name):
    assert BLOCK.findall(text(page(name, "ja"))) == BLOCK.findall(text(page(name)))


@pytest.mark.parametrize("file", [*READMES, *sorted(GUIDES.glob("*.md"))], ids=lambda file: file.name)
def test_the_commands_and_settings_that_are_only_mentioned_exist(file):
    commands = typer.main.get_command(app).commands
    shell = [line for language, block in BLOCK.findall(text(file)) if "sh" in language for line in block.splitlines()]
    for line in [*shell, *re.findall("`(.+?)`", BLOCK.sub("", text(file)))]:
        if line.startswith("serpmart "):
            _, name, *words = re.split('["#|]', line)[0].split()
            options = {option for parameter in commands[name].params for option in parameter.opts}
            assert {word for word in words if word.startswith("-")} <= options, line
    for language, block in BLOCK.findall(text(file)):
        if language == "yaml":
            Settings.model_validate(yaml.safe_load(block))


@pytest.mark.parametrize("readme", READMES, ids=lambda file: file.name)
def test_a_readme_links_every_page(readme):
    assert set(DOCS.glob("*.md")) - {file for file, _ in links(readme)} == set()


def test_no_link_is_broken():
    broken = [
        (source.name, target.name, anchor)
        for source in [*REPOSITORY.glob("*.md"), *DOCS.rglob("*.md")]
        for target, anchor in links(source)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_the_japanese_metric_names_lead_to_declared_columns_and_metrics():
    tables = lake_tables(Settings())
    rows = [
        line.split("|")[2:-1] for line in text(DOCS / "metric-names.ja.md").splitlines() if re.match(r"\|.*`", line)
    ]
    assert len(rows) > 40
    for row in rows:
        names = re.findall("`(.+?)`", row[0])
        if len(row) == 1:
            assert len(parse_all(names)) == 1
        else:
            assert set(names) <= {column.name for column in tables[row[1].strip(" `")].columns}, row
