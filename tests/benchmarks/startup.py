"""Each command, from the shell to its end, with warm caches."""

import os
import subprocess
import sys
import tempfile

from timing import median_seconds

COMMANDS = [
    "--help", "check dam_break", "check showcase", "plan dam_break", "nodes", "examples", "doctor",
    "render dam_break -o a.png", "render dam_break -o a.png --frame 60",
]  # fmt: skip

if __name__ == "__main__":
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory() as folder:
        for words in COMMANDS:
            command = [sys.executable, "-m", "passloom", *words.split()]
            took = median_seconds(
                lambda _, c=command: subprocess.run(c, cwd=folder, capture_output=True, check=True),
                3,
            )
            print(f"passloom {words}: {took:.2f} s")
