"""An explanation for the terminal, and as JSON."""

import json
from dataclasses import asdict

from rich.console import Console
from rich.table import Table
from rich.text import Text

from serpmart.explain import wording
from serpmart.explain.result_changes import ResultChanges
from serpmart.explain.results import QUERY, Explanation, Split
from serpmart.phrases import NOTHING, Phrases, printable


def as_json(explanation: Explanation, language: str) -> str:
    e, say = explanation, Phrases(language)
    content = asdict(e) | {
        "metric": e.metric.name,
        "change": e.change,
        "periods": [str(e.period), str(e.against_period)],
        "results": [
            {"query": one.query, "named": [item.item_id for item in one.named], "items": list(map(asdict, one.items))}
            for one in e.results
        ],
        "causes": [asdict(cause) | {"text": wording.cause(say, cause, e)} for cause in e.causes],
        "companions": [asdict(other) | {"text": wording.companion(say, other)} for other in e.companions],
        "splits": [{"mix": split.mix, "rate": split.rate} | asdict(split) for split in e.splits],
    }
    return json.dumps(content, default=str, ensure_ascii=False, indent=2)


def show(explanation: Explanation, language: str, top: int) -> None:
    e, say = explanation, Phrases(language)
    console = Console(markup=False, emoji=False, highlight=False)
    lines = [wording.headline(say, e), "", say("explain.causes")]
    lines += [f"  {n}. {wording.cause(say, cause, e)}" for n, cause in enumerate(e.causes, 1)]
    if not e.causes:
        lines.append(f"  {say('explain.no_cause')}")
    if e.companions:
        lines += ["", say("explain.companions")]
        lines += [f"  - {wording.companion(say, other)}" for other in e.companions]
    console.print("\n".join(lines), soft_wrap=True)
    for changes in e.results:
        if changes.named or (changes.items and e.query is not None):
            console.print()
            console.print(_results_table(say, changes, top))
    for split in [split for split in e.splits if len(split.parts) > 1] or e.splits[:1]:
        console.print()
        console.print(_table(say, split, e, top))


def _results_table(say: Phrases, changes: ResultChanges, top: int) -> Table:
    """The items that are named, then those with the largest effects."""
    table = Table(box=None, pad_edge=False)
    table.add_column(Text(say("results.title", what=wording.group(say, QUERY, changes.query))), overflow="fold")
    for heading in ("change", "shown", "position", "clicks", "effect"):
        table.add_column(Text(say(f"results.{heading}")), justify="right", overflow="fold")
    others = sorted((item for item in changes.items if item not in changes.named), key=lambda i: -abs(i.effect or 0))
    for item in [*changes.named, *others[:top]]:
        shares = (f"{share:.0%}" for share in (item.share_before, item.share_after))
        positions = (say.amount(place, "position") for place in (item.position_before, item.position_after))
        clicks = (say.amount(rate, "count") for rate in (item.clicks_before, item.clicks_after))
        effect = NOTHING if item.effect is None else say.difference(round(item.effect, 3), "count")
        cells = printable(item.name), say(f"item_change.{item.change}"), *map(" → ".join, (shares, positions, clicks))
        table.add_row(*map(Text, (*cells, effect)))
    return table


def _table(say: Phrases, split: Split, explanation: Explanation, top: int) -> Table:
    e, unit = explanation, explanation.metric.unit
    mix = say("explain.mix" if e.metric.numerator else "explain.traffic")
    table = Table(box=None, pad_edge=False)
    table.add_column(Text(split.dimension), overflow="fold")
    for heading in (say("explain.searches"), e.metric.name, mix, say("explain.rate")):
        table.add_column(Text(heading), justify="right", overflow="fold")

    def add(label: str, of: Split, values: tuple[float | None, float | None] | None = None) -> None:
        searches = sum(p.searches_before for p in of.parts), sum(p.searches_after for p in of.parts)
        moved = " → ".join(say.amount(value, unit) for value in values or ())
        effects = (say.difference(effect, unit) for effect in (of.mix, of.rate))
        table.add_row(*map(Text, (label, "{:,.0f} → {:,.0f}".format(*searches), moved, *effects)))

    for part in split.parts[:top]:
        label = printable(part.group) if part.group else f"({wording.group(say, QUERY, part.group)})"
        add(label, Split(split.dimension, [part]), (part.before, part.after))
    if rest := split.parts[top:]:
        add(say("explain.more", n=len(rest)), Split(split.dimension, rest))
    add(say("explain.all"), split, (e.before, e.after))
    return table
