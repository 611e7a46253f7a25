"""Follow the guides as a reader would. `python -m tests.guides.following` writes the real output into them.

Each `sh` block is run, and the `text` block after it is its output. Without one, it must print nothing.
"""

import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

GUIDES = Path(__file__).parents[2] / "docs" / "guides"
PAGES = ["README", "first-logs", "morning", "ranker", "ab-test", "recommender"]
STEP = re.compile(r"^```sh\n(?P<commands>[^`]*)```\n(?:\n```text\n(?P<output>(?s:.*?))^```\n)?", re.MULTILINE)
_END_OF_STEP = "--- end of step ---\n"
_SECONDS = re.compile(r"\d[\d.,]* m?s\b")
_PROGRESS = re.compile(r"^ *[\d.]+ s  .*\n", re.MULTILINE)


def page(name, language="en"):
    return GUIDES / (f"{name}.md" if language == "en" else f"{name}.{language}.md")


def steps(file):
    return [(step["commands"], step["output"]) for step in STEP.finditer(file.read_text(encoding="utf-8"))]


def without_timings(output):
    return _SECONDS.sub("a while", output)


def practice_folder(parent):
    return shutil.copytree(GUIDES / "practice", parent.resolve() / "practice")


def follow(name, folder):
    """Run a page's commands in one shell, and return what each block printed."""
    script = "".join(f"{commands}printf -- '{_END_OF_STEP}'\n" for commands, _ in steps(page(name)))
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("SERPMART_")}
    environment = inherited | {"PATH": path, "COLUMNS": "120"}
    with tempfile.TemporaryFile("w+", encoding="utf-8") as log:
        command = ["bash", "-e", "-c", script]
        shell = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log, process_group=0)
        try:
            shell.wait()
        finally:
            with suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)  # The practice engine runs in the background.
        log.seek(0)
        printed = _PROGRESS.sub("", log.read()).replace(str(folder), "~/practice")
    assert shell.returncode == 0, f"{name}.md:\n{printed}"
    outputs = re.sub(r" +$", "", printed, flags=re.MULTILINE).split(_END_OF_STEP)[:-1]
    return [re.sub(r"\n+\Z", "\n", output) for output in outputs]


def write_outputs(file, outputs):
    remaining = iter(outputs)

    def with_output(step):
        output = next(remaining)
        return step[0] if step["output"] is None else f"```sh\n{step['commands']}```\n\n```text\n{output}```\n"

    file.write_text(STEP.sub(with_output, file.read_text(encoding="utf-8")), encoding="utf-8")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        practice = practice_folder(Path(scratch))
        for name in PAGES:
            printed = follow(name, practice)
            for language in ("en", "ja"):
                write_outputs(page(name, language), printed)
