"""Inputs and workspaces for the pipeline's benchmarks, and the command line that they share."""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from processes import Usage, measure

HERE = Path(__file__).parent
FIRST_DAY = date(2026, 12, 1)
SHOP_SETTINGS = "segments: [device]"


@dataclass(frozen=True)
class Bench:
    inputs: Path
    scratch: Path
    scale: float

    def days(self, searches: int, days: int = 1, first: date = FIRST_DAY, kind: str = "day") -> Path:
        """An inbox of make_inputs.py's `day` or `shop` logs."""
        searches = round(searches * self.scale)
        return self._made(f"{kind} {first}+{days}x{searches}", kind, first, days, searches)

    def reshaped(self, shape: str, source: Path) -> Path:
        return self._made(f"{source.name} {shape}", shape, source)

    def workspace(self, *inboxes: Path, settings: str = "") -> Path:
        """A new workspace, which replaces the last one."""
        root = self.scratch / "workspace"
        shutil.rmtree(root, ignore_errors=True)
        root.mkdir()
        (root / "serpmart.yml").write_text(settings)
        for inbox in inboxes:
            deliver(inbox, root)
        return root

    def _made(self, name: str, kind: str, *more: object) -> Path:
        if not (inbox := self.inputs / name).exists():
            command = [sys.executable, HERE / "pipeline_inputs.py", kind, self.inputs / "partial", *more]
            shutil.rmtree(self.inputs / "partial", ignore_errors=True)
            subprocess.run(list(map(str, command)), check=True)
            (self.inputs / "partial").rename(inbox)
        return inbox


def deliver(inbox: Path, root: Path) -> None:
    for file in inbox.rglob("*.*"):
        if not (target := root / "inbox" / file.relative_to(inbox)).exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            target.hardlink_to(file)


def serpmart(*arguments: str | Path) -> Usage:
    return measure([sys.executable, "-m", "serpmart", *arguments])


def show(work: str, usage: Usage) -> None:
    print(f"| {work} | {usage.seconds:.2f} | {usage.cpu_seconds:.1f} | {usage.megabytes:,.0f} |", flush=True)


def main(description: str | None, cases: Sequence[Callable[[Bench], None]]) -> None:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", default="", help=f"a pattern: {'|'.join(case.__name__ for case in cases)}")
    parser.add_argument("--scale", type=float, default=1, help="the share of each case's searches to make")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the inputs for the next time")
    arguments = parser.parse_args()
    if arguments.keep:
        arguments.keep.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=arguments.keep) as scratch:
        bench = Bench(arguments.keep or Path(scratch), Path(scratch), arguments.scale)
        # Not timed: it fills dbt's parse cache, as any earlier night would have.
        serpmart("run", "-w", bench.workspace(bench.days(2_000)))
        print("| Work | Seconds | CPU seconds | Peak MB |\n|---|--:|--:|--:|")
        for case in cases:
            if re.search(arguments.only, case.__name__):
                case(bench)
