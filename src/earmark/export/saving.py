"""Creates files without ever replacing one."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from earmark.errors import EarmarkError


def save(documents: Mapping[str, bytes], folder: str | os.PathLike[str]) -> list[Path]:
    """Writes each into `folder`, and returns the paths. A name that is taken gets a number."""
    paths = []
    for name, content in documents.items():
        with new_file(Path(folder, name), renumber=True) as path:
            path.write_bytes(content)
        paths.append(path)
    return paths


@contextmanager
def new_file(wanted: Path, *, renumber: bool) -> Iterator[Path]:
    """An empty file that nothing else had, which is removed again if filling it fails."""
    try:
        path = _claim(wanted, renumber)
        try:
            yield path
        except BaseException:
            path.unlink(missing_ok=True)
            raise
    except OSError as error:
        raise EarmarkError(f"{wanted}: cannot be written: {error.strerror}") from error


def _claim(wanted: Path, renumber: bool) -> Path:
    if wanted.parent.exists() and not wanted.parent.is_dir():
        raise EarmarkError(f"{wanted.parent}: this is a file; name a folder to write into")
    wanted.parent.mkdir(parents=True, exist_ok=True)
    path, numbers = wanted, count(2)
    while True:
        try:
            path.touch(exist_ok=False)
        except FileExistsError:
            if not renumber:
                raise EarmarkError(f"{wanted}: it exists, and is never replaced; choose another name") from None
            path = wanted.with_stem(f"{wanted.stem}-{next(numbers)}")
        else:
            return path
