"""Write the `.env` that docker-compose.yml reads, with passwords that no other install has."""

import os
import secrets
import sys
from pathlib import Path

PASSWORDS = ("AIRFLOW_DB_PASSWORD", "MARTS_DB_PASSWORD", "MARTS_READER_PASSWORD")

lines = [f"{name}={secrets.token_hex(20)}" for name in PASSWORDS]
lines += [f"HOST_UID={os.getuid()}", f"HOST_GID={os.getgid()}"]
path = Path(sys.argv[1])
path.touch(mode=0o600, exist_ok=False)  # the databases keep the passwords that they first saw
path.write_text("\n".join(lines) + "\n")
