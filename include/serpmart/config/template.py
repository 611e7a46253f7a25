"""The commented `serpmart.yml` of a new workspace, written from the settings' own declarations."""

import json
import textwrap
from collections.abc import Iterator

from pydantic_core import to_jsonable_python

from serpmart.config import Settings
from serpmart.config.base import Section

_HEADER = (
    "# Every setting is shown with its default. To change one, remove the '# ' before it and before its headings.\n"
)


def settings_template() -> str:
    return _HEADER + "\n".join(_lines(Settings(), depth=0)).replace("\n# timezone:", "\ntimezone:") + "\n"


def _lines(section: Section, depth: int) -> Iterator[str]:
    indent = "# " + "  " * depth
    for name, field in type(section).model_fields.items():
        if depth == 0:
            yield ""
        margin = f"{indent}# " if depth else indent
        yield from textwrap.wrap(field.description or "", 118, initial_indent=margin, subsequent_indent=margin)
        value = getattr(section, name)
        if isinstance(value, Section):
            yield f"{indent}{name}:"
            yield from _lines(value, depth + 1)
        else:
            written = json.dumps(to_jsonable_python(value), ensure_ascii=False)
            yield f"{indent}{name}: {value if name == 'timezone' else written}"
