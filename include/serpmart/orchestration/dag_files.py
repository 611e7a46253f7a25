"""Writing DAG files for an Airflow that has no serpmart."""

import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from serpmart.base.errors import UsageError
from serpmart.config import Settings
from serpmart.orchestration.deployment import mart_names
from serpmart.workspace import Workspace

_PACKAGE = "serpmart_tasks"
_COPIED = ("__init__.py", "calls.py", "tasks.py", "tries.py", "wiring.py")
_HEADER = (
    '"""Airflow DAGs that `serpmart dags` wrote. Run it again after you change the schedule or upgrade serpmart."""'
)
_DAG_FILE = """{header}

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))  # Airflow finds packages only at the top of its DAG folder

from {package} import calls, wiring

command = calls.Command(
    words={words!a},
    workspace={workspace!a},
    schedule={schedule!a},
)
marts = {marts!a}
daily, backfill = wiring.through_command({name!a}, command, marts)
"""


def schedule_text(settings: Settings) -> str:
    return f"{settings.schedule.at:%H:%M} {settings.timezone}"


def write_dags(folder: Path, command: str, workspaces: Sequence[Workspace], names: Sequence[str]) -> list[Path]:
    """Write a file for each workspace, and the package that they share. Returns the workspaces' files."""
    if names and len(names) != len(workspaces):
        raise UsageError("Give --name once for each --workspace, in the same order, or not at all.")
    words, texts = _split(command), dict[Path, str]()
    for number, workspace in enumerate(workspaces):
        name = names[number] if names else re.sub(r"[^a-z0-9]+", "_", workspace.root.name.lower()).strip("_")
        if not re.fullmatch(r"[a-z0-9_]{1,100}", name):
            raise UsageError(f"Name the DAGs of {workspace.root} with --name, in small letters, digits and _.")
        file = folder / f"serpmart_{name}_dags.py"
        if file in texts:
            raise UsageError(f"Two workspaces would have the name {name}. Give each its own with --name.")
        _refuse_another_file(file, workspace)
        texts[file] = _DAG_FILE.format(
            header=_HEADER,
            package=_PACKAGE,
            words=words,
            workspace=str(workspace.root),
            schedule=schedule_text(workspace.settings),
            marts=mart_names(workspace.settings),
            name=name,
        )
    (folder / _PACKAGE).mkdir(parents=True, exist_ok=True)
    (folder / _PACKAGE / ".airflowignore").write_text("".join(f"{name}\n" for name in _COPIED))
    for name in _COPIED:
        (folder / _PACKAGE / name).write_bytes(Path(__file__).with_name(name).read_bytes())
    for file, text in texts.items():
        file.write_text(text)
    return list(texts)


def _split(command: str) -> list[str]:
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise UsageError(f"--command: {error}.") from None
    if not any("serpmart" in word for word in words):
        raise UsageError('--command must end by running serpmart, as in "ssh HOST /opt/venv/bin/serpmart".')
    is_in_container = Path(words[0]).name in ("docker", "podman", "kubectl") and "compose" not in words
    if is_in_container and not any(re.fullmatch(r"-t?it?|--interactive|--stdin(=true)?", word) for word in words):
        raise UsageError(f"--command: add -i after `{words[0]} exec`, as serpmart reads each request on its input.")
    return words


def _refuse_another_file(file: Path, workspace: Workspace) -> None:
    if file.exists() and f"workspace={str(workspace.root)!a}," not in file.read_text(errors="replace"):
        raise UsageError(f"{file} is not of {workspace.root}. Delete it, or choose another name with --name.")
