"""Every timing, each in a process of its own: ``python -m benchmarks``."""

import subprocess
import sys

TIMINGS = (
    "online",
    "topics",
    "offline",
    "backtest",
    "sampler",
    "reading",
    "portals",
    "briefing",
    "live",
    "commands",
    "dashboard",
)

for name in sys.argv[1:] or TIMINGS:
    print(f"\n{name}", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
