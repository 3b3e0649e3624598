"""Lists the files under the paths that a user names, and recognises a file by its content."""

import hashlib
import os
import stat
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from earmark.errors import MediaError
from earmark.store.catalogue import Stamp

_HASH_WHOLE_BYTES = 256 << 20
_SAMPLES = 64
_SAMPLE_BYTES = 1 << 16


class Found(NamedTuple):
    file: Path
    stamp: Stamp
    problem: str | None = None


def absolute(path: Path) -> Path:
    """The name that the index knows a path by. A link to a file keeps its own name."""
    return path.resolve() if os.path.isdir(path) else path.parent.resolve() / path.name


def discover(roots: Sequence[Path], index: Path) -> list[Found]:
    """Hidden files and folders are left out unless they are named. Links are followed, to each folder once."""
    visited = {index}

    def walk(path: Path) -> Iterator[Found]:
        try:
            status = path.stat()
            if stat.S_ISREG(status.st_mode):
                yield Found(path, Stamp(status.st_size, status.st_mtime_ns))
            elif not stat.S_ISDIR(status.st_mode):
                if path in roots:
                    yield Found(path, Stamp(0, 0), "not a regular file; save it to one first")
            elif (real := path.resolve()) not in visited:
                visited.add(real)
                # Links come last, so that a folder which is also linked to is known by its own name.
                for entry in sorted(os.scandir(path), key=lambda entry: (entry.is_symlink(), entry.name)):
                    if not entry.name.startswith("."):
                        yield from walk(path / entry.name)
        except OSError as error:
            yield Found(path, Stamp(0, 0), f"cannot be read: {error.strerror}")

    return list({found.file: found for root in roots for found in walk(root)}.values())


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
