"""Time `serpmart check` on a folder of logs, such as one that make_inputs.py wrote: python benchmarks/check.py LOGS"""

import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

logs = Path(sys.argv[1]).resolve()
with TemporaryDirectory() as workspace:
    Path(workspace, "serpmart.yml").write_text(f"inputs:\n  inbox: {logs}\n")
    seconds = []
    for _ in range(3):
        start = time.perf_counter()
        command = [sys.executable, "-m", "serpmart", "check", "-w", workspace]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        seconds.append(time.perf_counter() - start)
print(done.stdout, done.stderr)
size = sum(file.stat().st_size for file in logs.rglob("*") if file.is_file())
print(f"{size / 1e6:,.0f} MB: {', '.join(f'{one:.2f}' for one in seconds)} s")
