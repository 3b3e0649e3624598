"""Runs the real command in a process of its own."""

import json
import os
import subprocess
import sys

EARMARK = [sys.executable, "-m", "earmark"]
# Root ignores permissions unless it gives up these capabilities.
UNPRIVILEGED = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] * (os.geteuid() == 0)


def run(folder, *arguments, prefix=(), **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
    return subprocess.run([*prefix, *EARMARK, *map(str, arguments)], cwd=folder, check=False, **options)


def rows(output):
    return [json.loads(line) for line in output.splitlines()]
