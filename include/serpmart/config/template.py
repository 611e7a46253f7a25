"""The commented `serpmart.yml` of a new workspace, written from the settings' own declarations."""

import json
import re
import textwrap
from collections.abc import Iterator
from functools import cache
from importlib.resources import files

import yaml
from pydantic_core import to_jsonable_python

from serpmart.base.tables import Language
from serpmart.config import Settings
from serpmart.config.base import Section

_HEADERS = {
    "en": "# Every setting is shown with its default. To change one, remove the '# ' before it "
    "and before its headings.",
    "ja": "# すべての設定を既定値とともに示します。変更するには、その行と、上位の見出しの行の先頭の '# ' を消します。\n"
    "# この日本語は言語モデルが書いたものです。",
}
# The lines that are not commented out.
_IN_FORCE = {"en": {"timezone"}, "ja": {"timezone", "alerts", "alerts.language", "report", "report.language"}}


def settings_template(language: Language = "en") -> str:
    settings = Settings.model_validate({"alerts": {"language": language}, "report": {"language": language}})
    return "\n".join([_HEADERS[language], *_lines(settings, language)]) + "\n"


@cache
def japanese_descriptions() -> dict[str, str]:
    """Each setting's description in Japanese, by its English one."""
    return yaml.safe_load((files("serpmart.config") / "descriptions.ja.yml").read_bytes())


def _lines(section: Section, language: Language, parents: tuple[str, ...] = ()) -> Iterator[str]:
    indent = "  " * len(parents)
    margin = f"# {indent}# " if parents else "# "
    for name, field in type(section).model_fields.items():
        if not parents:
            yield ""
        yield from (margin + line for line in _comment(field.description or "", language, 118 - len(margin)))
        start = indent if ".".join([*parents, name]) in _IN_FORCE[language] else f"# {indent}"
        value = getattr(section, name)
        if isinstance(value, Section):
            yield f"{start}{name}:"
            yield from _lines(value, language, (*parents, name))
        else:
            written = json.dumps(to_jsonable_python(value), ensure_ascii=False)
            yield f"{start}{name}: {value if name == 'timezone' and not parents else written}"


def _comment(description: str, language: Language, width: int) -> list[str]:
    """Japanese has no spaces to wrap at, so it gets a line for each sentence."""
    english = " ".join(description.split())
    if language == "ja":
        return re.findall("[^。]+。?", japanese_descriptions().get(english, english))
    return textwrap.wrap(english, width)
