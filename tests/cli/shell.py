"""Running the command in a process of its own, as a shell does."""

import subprocess
import sys


def crowdhawkes(*arguments):
    command = [sys.executable, "-m", "crowdhawkes", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
