"""Turns a command of `slides.yaml` into the key presses that slide shows take, in the window that has the focus.

    earmark listen --grammar examples/slides.yaml --run "python examples/slides.py"

It needs X11 and xdotool. With `--print` it only prints the keys.
"""

import json
import os
import shutil
import subprocess
import sys


def keys_for(intent: str, slots: dict[str, int]) -> list[str]:
    match intent:
        case "forward":
            return ["Page_Down"] * slots["count"]
        case "back":
            return ["Page_Up"] * slots["count"]
        case "goTo":
            return [*str(slots["number"]), "Return"]
        case _:
            return {"first": ["Home"], "last": ["End"]}.get(intent, [])


def main() -> None:
    if "EARMARK_INTENT" not in os.environ:
        sys.exit(__doc__)
    keys = keys_for(os.environ["EARMARK_INTENT"], json.loads(os.environ["EARMARK_SLOTS"]))
    if "--print" in sys.argv:
        print(*keys)
    elif not shutil.which("xdotool"):
        sys.exit("slides.py: xdotool is missing; on Debian or Ubuntu run: apt install xdotool")
    elif keys:
        sys.exit(subprocess.run(["xdotool", "key", *keys], check=False).returncode)


if __name__ == "__main__":
    main()
