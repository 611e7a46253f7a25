"""The `serpmart` command. A command's module imports heavy libraries only inside the command."""

import atexit
import gc
import sys
from importlib import import_module
from io import TextIOWrapper

import typer

from serpmart.base.errors import SerpmartError, is_damaged_file, is_full_disk

# Each is a module of this package with a function of the same name.
_COMMANDS = (
    "init",
    "check",
    "run",
    "status",
    "rejects",
    "verify",
    "report",
    "serve",
    "airflow",
    "dags",
    "step",
    "dbt",
    "demo",
    "sql",
    "explain",
    "synonyms",
    "judge",
    "evaluate",
    "queries",
    "replay",
    "qrels",
    "split",
    "power",
    "superset",
    "retract",
    "forget",
    "drop",
)

_HELP = "Daily search and recommendation quality marts from your own logs."

app = typer.Typer(help=_HELP, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for _name in _COMMANDS:
    app.command(_name, hidden=_name == "step")(getattr(import_module(f"serpmart.cli.{_name}"), _name))


def main() -> None:
    atexit.register(gc.freeze)  # or Python searches every loaded library for garbage as it exits
    # A query may have letters that the locale's encoding lacks.
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors=sys.stdout.errors)
    try:
        app(prog_name="serpmart")
    except SerpmartError as error:
        print(f"serpmart: {error}", file=sys.stderr)
        sys.exit(error.exit_code)
    except Exception as error:
        if is_damaged_file(error) and not is_full_disk(error):
            print(f"serpmart: A stored file can't be read. Run: serpmart verify\n{error}", file=sys.stderr)
            sys.exit(1)
        if not isinstance(error, OSError) and not is_full_disk(error):
            raise
        advice = "The disk is full, or failing. Free some space, then run the command again. " * is_full_disk(error)
        print(f"serpmart: {advice}{error}", file=sys.stderr)
        sys.exit(1)
