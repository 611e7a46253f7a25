"""The released commit, run from the repository's history, to make workspaces that today's code must open."""

import os
import subprocess
import sys
import tarfile
from io import BytesIO

from tests.support import REPOSITORY, missing

COMMIT = "14e32c5"


class Released:
    def __init__(self, folder):
        archive = subprocess.run(["git", "archive", COMMIT], cwd=REPOSITORY, capture_output=True, check=False)
        if archive.returncode:
            missing(f"a git history with the commit {COMMIT}")
        with tarfile.open(fileobj=BytesIO(archive.stdout)) as files:
            files.extractall(folder, filter="data")
        self.folder = folder

    def serpmart(self, *arguments):
        """The output of a command that must succeed."""
        done = subprocess.run(
            [sys.executable, "-m", "serpmart", *map(str, arguments)],
            env=os.environ | {"PYTHONPATH": str(self.folder / "include")},
            cwd=self.folder,
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout
