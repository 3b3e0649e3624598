"""Decides which index a command means."""

import hashlib
import os
from pathlib import Path

from platformdirs import user_data_path

_NAME = ".earmark"


def default_index() -> Path:
    """`EARMARK_INDEX`, else the nearest index upward, else a new one here.

    A folder that cannot be written to has its index in the user's data folder instead.
    """
    if chosen := os.environ.get("EARMARK_INDEX"):
        return Path(chosen)
    here = Path.cwd()
    for folder in (here, *here.parents):
        for index in (folder / _NAME, _stand_in(folder)):
            if index.is_dir():
                return index
    return here / _NAME if os.access(here, os.W_OK) else _stand_in(here)


def _stand_in(folder: Path) -> Path:
    digest = hashlib.sha256(os.fsencode(folder)).hexdigest()[:12]
    return user_data_path("earmark", appauthor=False) / f"{folder.name[:40]}-{digest}"
