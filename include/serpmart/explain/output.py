"""An explanation for the terminal, and as JSON."""

import json
from dataclasses import asdict

from rich.console import Console
from rich.table import Table
from rich.text import Text

from serpmart.explain import wording
from serpmart.explain.results import QUERY, Explanation, Split
from serpmart.explain.wording import pick


def as_json(explanation: Explanation, language: str) -> str:
    e = explanation
    content = asdict(e) | {
        "metric": e.metric.name,
        "change": e.change,
        "causes": [asdict(cause) | {"text": wording.cause(cause, e, language)} for cause in e.causes],
        "companions": [asdict(other) | {"text": wording.companion(other, language)} for other in e.companions],
        "splits": [{"mix": split.mix, "rate": split.rate} | asdict(split) for split in e.splits],
    }
    return json.dumps(content, default=str, ensure_ascii=False, indent=2)


def show(explanation: Explanation, language: str, top: int) -> None:
    e = explanation
    console = Console(markup=False, emoji=False, highlight=False)
    lines = [wording.headline(e, language), "", pick(language, "Causes", "原因")]
    lines += [f"  {n}. {wording.cause(cause, e, language)}" for n, cause in enumerate(e.causes, 1)]
    if not e.causes:
        lines.append(pick(language, "  Nothing stands out from the noise.", "  誤差を超える要因はありません。"))
    if e.companions:
        lines += ["", pick(language, "Changed with it", "同時に起きた変化")]
        lines += [f"  - {wording.companion(other, language)}" for other in e.companions]
    console.print("\n".join(lines), soft_wrap=True)
    for split in [split for split in e.splits if len(split.parts) > 1] or e.splits[:1]:
        console.print()
        console.print(_table(split, e, language, top))


def _table(split: Split, explanation: Explanation, language: str, top: int) -> Table:
    e, unit = explanation, explanation.metric.unit
    mix = pick(language, "mix", "構成") if e.metric.numerator else pick(language, "traffic", "量")
    table = Table(box=None, pad_edge=False)
    table.add_column(Text(split.dimension), overflow="fold")
    for heading in (pick(language, "searches", "検索数"), e.metric.name, mix, pick(language, "rate", "率")):
        table.add_column(Text(heading), justify="right", overflow="fold")

    def add(label: str, of: Split, values: tuple[float | None, float | None] | None = None) -> None:
        searches = sum(p.searches_before for p in of.parts), sum(p.searches_after for p in of.parts)
        moved = " → ".join(wording.number(value, unit, language) for value in values or ())
        effects = (wording.difference(effect, unit, language) for effect in (of.mix, of.rate))
        table.add_row(*map(Text, (label, "{:,.0f} → {:,.0f}".format(*searches), moved, *effects)))

    for part in split.parts[:top]:
        label = wording.printable(part.group) if part.group else f"({wording.group(QUERY, part.group, language)})"
        add(label, Split(split.dimension, [part]), (part.before, part.after))
    if rest := split.parts[top:]:
        add(pick(language, f"({len(rest):,} more)", f"（ほか{len(rest):,}件）"), Split(split.dimension, rest))
    add(pick(language, "(all)", "（全体）"), split, (e.before, e.after))
    return table
