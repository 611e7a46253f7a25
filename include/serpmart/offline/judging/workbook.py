"""A workbook of pairs for people to grade. Once filled in, it is a file of judgments."""

import hashlib
from collections.abc import Mapping, Sequence
from io import BytesIO
from pathlib import Path

from xlsxwriter import Workbook

from serpmart.base.errors import UsageError
from serpmart.offline.judging.pairs import Pair
from serpmart.publish.export import write_text

_HELP = (
    "Grade each item for its query, from 0 (unrelated) to {top} (exactly right). Leave the grade blank if unsure.",
    "各アイテムがクエリに合う度合いを、0（無関係）から{top}（求めるものそのもの）でgrade列に入力してください。"
    "判断できない場合は空欄にします。",
)
_WIDTHS = {"query": 30, "query_id": 10, "query_text": 30, "item_id": 16, "text": 90, "grade": 8}


def choose_pairs(pairs: Sequence[Pair], budget: int, sample: int | None) -> list[Pair]:
    """The first pairs that no person graded or, with `sample`, all such pairs of that many random queries."""
    ungraded = [pair for pair in pairs if not pair.has_person]
    if sample is None:
        return ungraded[:budget]
    # A digest gives a random order that stays the same, so a larger sample contains a smaller one.
    queries = sorted({pair.query for pair in pairs}, key=lambda query: hashlib.sha256(query.encode()).digest())
    drawn = set(queries[:sample])
    return [pair for pair in ungraded if pair.query in drawn]


def write_workbook(
    path: Path, pairs: Sequence[Pair], texts: Mapping[str, str], top_grade: int, columns: Mapping[str, str]
) -> None:
    """It shows no rank, system or model's grade, which would sway the person. `columns` renames columns."""
    if path.suffix.lower() != ".xlsx":
        raise UsageError(f"The workbook's name must end in .xlsx: {path}")
    if path.exists():
        raise UsageError(f"{path} exists, and may hold people's grades. Name another file.")
    ordered = sorted(pairs, key=lambda pair: (pair.query, pair.item_id))
    cells = {
        "query": [pair.query for pair in ordered],
        "query_id": [pair.query_id or "" for pair in ordered],
        "query_text": [pair.query_text * (pair.query_text != pair.query) for pair in ordered],
        "item_id": [pair.item_id for pair in ordered],
        "text": [texts[pair.item_id] for pair in ordered],
    }
    cells = {name: values for name, values in cells.items() if any(values)} | {"grade": []}
    with Workbook(content := BytesIO(), {"in_memory": True}) as book:
        sheet, bold = book.add_worksheet("pairs"), book.add_format({"bold": True})
        wrapped = book.add_format({"text_wrap": True, "valign": "top"})
        for number, (name, values) in enumerate(cells.items()):
            sheet.set_column(number, number, _WIDTHS[name], wrapped)
            sheet.write_string(0, number, columns.get(name, name), bold)
            for row, value in enumerate(values, 1):
                write_text(sheet, row, number, value)
        sheet.freeze_panes(1, 0)
        lines = [line.format(top=top_grade) for line in _HELP]
        rule = {"validate": "integer", "criteria": "between", "minimum": 0, "maximum": top_grade}
        sheet.data_validation(1, len(cells) - 1, len(pairs), len(cells) - 1, rule | {"input_message": "\n".join(lines)})
        book.add_worksheet("help").write_column(0, 0, lines)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.getvalue())
