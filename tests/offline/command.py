"""Running a command in the test's own process, which is quicker than starting one."""

import io
import sys
from contextlib import redirect_stderr, redirect_stdout
from subprocess import CompletedProcess
from unittest.mock import patch

import pytest

from serpmart.cli import main


def command(*arguments):
    out, errors = io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True), io.StringIO()
    words = ["serpmart", *map(str, arguments)]
    with (
        patch.object(sys, "argv", words),
        redirect_stdout(out),
        redirect_stderr(errors),
        pytest.raises(SystemExit) as end,
    ):
        main()
    return CompletedProcess(words, end.value.code, out.buffer.getvalue().decode(), errors.getvalue())
