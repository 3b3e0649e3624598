"""Lists the files under the paths that a user names, and recognises a file by its content."""

import hashlib
import os
import stat
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from earmark.errors import MediaError
from earmark.store.catalogue import Stamp

_HASH_WHOLE_BYTES = 256 << 20
_SAMPLES = 64
_SAMPLE_BYTES = 1 << 16

Sight = tuple[int, int] | str
"""A file's stamp, or why it has none."""


class Found(NamedTuple):
    file: Path
    stamp: Stamp
    problem: str | None = None


def absolute(path: Path) -> Path:
    """The name that the index knows a path by. A link to a file keeps its own name."""
    return path.resolve() if os.path.isdir(path) else path.parent.resolve() / path.name


def discover(roots: Sequence[Path], index: Path) -> list[Found]:
    return [found(name, sight) for name, sight in scan(roots, index).items()]


def found(name: str, sight: Sight) -> Found:
    return Found(Path(name), Stamp(0, 0), sight) if isinstance(sight, str) else Found(Path(name), Stamp(*sight))


def scan(roots: Sequence[Path], index: Path) -> dict[str, Sight]:
    """Hidden files and folders are left out unless they are named. Links are followed, to each folder once.

    It makes no `Path`, which would cost more than asking the system about the file.
    """
    visited, named = {os.fspath(index)}, set(map(os.fspath, roots))
    sights: dict[str, Sight] = {}
    waiting = list(map(os.fspath, reversed(roots)))
    while waiting:
        name = waiting.pop()
        try:
            status = os.stat(name)
            if stat.S_ISREG(status.st_mode):
                sights[name] = status.st_size, status.st_mtime_ns
            elif not stat.S_ISDIR(status.st_mode):
                if name in named:
                    sights[name] = "not a regular file; save it to one first"
            elif (real := os.path.realpath(name)) not in visited:
                visited.add(real)
                # Links come last, so that a folder which is also linked to is known by its own name.
                entries = [(entry.is_symlink(), entry.path) for entry in os.scandir(name) if entry.name[0] != "."]
                waiting += [path for _, path in sorted(entries, reverse=True)]
        except OSError as error:
            sights[name] = f"cannot be read: {error.strerror}"
    return sights


def fingerprint(path: Path, stamp: Stamp) -> str:
    """Equal for a file and its copies.

    A large file is only sampled, and samples would miss a bleeped word, so there the time of the last change counts
    too. It survives a move; the two-second step is that of FAT.
    """
    try:
        with path.open("rb") as file:
            if stamp.size <= _HASH_WHOLE_BYTES:
                digest = hashlib.file_digest(file, "sha256")
            else:
                digest = hashlib.sha256(str(stamp.modified_ns // 2_000_000_000).encode())
                for number in range(_SAMPLES):
                    file.seek(number * (stamp.size - _SAMPLE_BYTES) // (_SAMPLES - 1))
                    digest.update(file.read(_SAMPLE_BYTES))
    except OSError as error:
        raise MediaError(f"cannot be read: {error.strerror}") from error
    return f"{stamp.size}-{digest.hexdigest()[:24]}"


def size_in(recording: str) -> str:
    """The part of a fingerprint that is known without reading the file."""
    return recording.partition("-")[0]
