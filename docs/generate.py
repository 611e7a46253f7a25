"""Write metrics.md, tables.md and settings.md from the declarations. `make docs` runs this."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from serpmart.base.tables import METRIC_DATE, SURFACE, Family, Metric, Table
from serpmart.config import Settings
from serpmart.config.base import Section
from serpmart.pipeline.dimension import declared_metrics
from serpmart.pipeline.tables import lake_tables

FOLDER = Path(__file__).parent
AT_CUTOFF = re.compile(r"_at_\d+")
# A table that has this many of an earlier table's metrics refers to that table.
ENOUGH_IN_COMMON = 10


def cell(text: object) -> str:
    return " ".join(str(text or "").split()).replace("|", "\\|").replace("<", "&lt;")


def grid(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return "\n".join(f"| {' | '.join(map(cell, row))} |" for row in [header, ["---"] * len(header), *rows])


def code(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def metric_sections() -> Iterator[str]:
    metrics = [metric for metric, _ in declared_metrics(Settings()).values() if not AT_CUTOFF.search(metric.name)]
    for family in get_args(Family):
        if rows := [metric_row(metric) for metric in metrics if metric.family == family]:
            yield f"## {family.capitalize()}"
            yield grid(["Metric", "Name", "日本語", "Definition", "Better", "Needs"], rows)


def metric_row(metric: Metric) -> list[str | None]:
    name = code([metric.name]) + (" Σ" if metric.is_additive else "")
    arrow = {"higher": "↑", "lower": "↓"}.get(metric.better)
    return [name, metric.name_en, metric.name_ja, metric.description, arrow, metric.needs]


def table_sections() -> Iterator[str]:
    tables = [table for table in lake_tables(Settings()).values() if table.is_public]
    links = ((f"[{table.name}](#{table.name})", table.description) for table in tables)
    yield grid(["Table", "Holds"], links)
    for number, table in enumerate(tables):
        yield f"## {table.name}"
        yield f"Key: {code(table.key)}."
        plain = [c for c in table.columns if not isinstance(c, Metric) and c not in (METRIC_DATE, SURFACE)]
        if plain:
            yield grid(["Column", "Type", "Meaning"], ((code([c.name]), c.type, c.description) for c in plain))
        if metric_names(table):
            yield f"Metrics: {spell_metrics(table, tables[:number])}."
        if table.row_metrics:
            yield f"Values of `metric`: {code(metric.name for metric in table.row_metrics)}."


def metric_names(table: Table) -> list[str]:
    return list(dict.fromkeys(AT_CUTOFF.sub("_at_K", c.name) for c in table.columns if isinstance(c, Metric)))


def spell_metrics(table: Table, earlier: Sequence[Table]) -> str:
    names = metric_names(table)
    for other in earlier:
        theirs = metric_names(other)
        lacking, added = [n for n in theirs if n not in names], [n for n in names if n not in theirs]
        if len(theirs) - len(lacking) >= max(ENOUGH_IN_COMMON, len(lacking)):
            but = f" except {code(lacking)}" if lacking else ""
            return f"those of `{other.name}`{but}" + (f"; also {code(added)}" if added else "")
    return code(names)


def setting_sections() -> Iterator[str]:
    header, fields = ["Setting", "Default", "Meaning"], Settings.model_fields
    yield grid(header, (setting_row(name, field) for name, field in fields.items() if not section_in(field.annotation)))
    for name, field in fields.items():
        if section_in(field.annotation):
            yield from (f"## {name}", field.description or "", grid(header, rows_below(name, field, {})))


def section_in(annotation: Any) -> type[Section] | None:
    if isinstance(annotation, type) and issubclass(annotation, Section):
        return annotation
    return next(filter(None, map(section_in, get_args(annotation))), None)


def rows_below(path: str, parent: FieldInfo, listed: dict[tuple[str, str | None], str]) -> Iterator[list[str]]:
    """A setting that several sections share is described under the first of them."""
    section = section_in(parent.annotation)
    path += ".NAME" if get_origin(parent.annotation) is dict else ""
    repeats: dict[str, list[str]] = {}
    for name, field in section.model_fields.items() if section else ():
        if section_in(field.annotation):
            if field.description:
                yield [code([f"{path}.{name}"]), "", field.description]
            yield from rows_below(f"{path}.{name}", field, listed)
        elif (first := listed.setdefault((name, field.description), path)) == path:
            yield setting_row(f"{path}.{name}", field)
        else:
            repeats.setdefault(first, []).append(name)
    if repeats:
        yield [
            code([f"{path}.*"]),
            "",
            " ".join(f"{code(names)}: as in `{first}`." for first, names in repeats.items()),
        ]


def setting_row(path: str, field: FieldInfo) -> list[str]:
    default = to_jsonable_python(None if field.is_required() else field.get_default(call_default_factory=True))
    spelled = "required" if field.is_required() else code([json.dumps(default, ensure_ascii=False)])
    return [code([path]), spelled, f"{field.description or ''} {allowed(field)}"]


def allowed(field: FieldInfo) -> str:
    if get_origin(field.annotation) is Literal:
        return f"({' / '.join(map(str, get_args(field.annotation)))})"
    signs = {"ge": "≥", "gt": ">", "le": "≤", "lt": "<"}
    bounds = [f"{sign} {getattr(m, key)}" for key, sign in signs.items() for m in field.metadata if hasattr(m, key)]
    return f"({', '.join(bounds)})" if bounds else ""


def pages() -> dict[Path, str]:
    """Each page keeps what is written above its mark. The rest is replaced."""
    mark = "<!-- `make docs` writes everything below. -->"
    written = {}
    for name, sections in {"metrics": metric_sections, "tables": table_sections, "settings": setting_sections}.items():
        file = FOLDER / f"{name}.md"
        opening = file.read_text(encoding="utf-8").partition(mark)[0].rstrip()
        written[file] = "\n\n".join([opening, mark, *sections()]) + "\n"
    return written


if __name__ == "__main__":
    for file, text in pages().items():
        file.write_text(text, encoding="utf-8")
