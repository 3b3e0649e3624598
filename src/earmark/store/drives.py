"""Tells a file that was deleted from one whose drive is away.

No system gives a drive a name that lasts and is its own: two cards take turns at one mount point, with one device
number. So the index numbers drives itself, and knows that one is here when some file that it saw there still is.
"""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from earmark.store.catalogue import Stamp

_INTEGERS = 1 << 63  # that SQLite can hold
_OWN_DRIVE = 0
"""The one that the index is on."""


class Place(NamedTuple):
    drive: int
    device: int
    inode: int
    changed_ns: int
    """Of the inode. Unlike the time of modification, no copy can keep it."""

    def is_same_file(self, other: Place) -> bool:
        """Inodes alone prove nothing, since two drives that are filled alike number their files alike."""
        same_drive = self.drive == other.drive or self.device == other.device
        return self.inode == other.inode != 0 and (same_drive or self.changed_ns == other.changed_ns)


class Drives:
    """For one run: it remembers which drives it has found."""

    def __init__(self, index: Path, stamps: Mapping[Path, Stamp], places: Mapping[Path, Place]) -> None:
        self._stamps, self._places = stamps, places
        self._files: dict[int, list[Path]] = defaultdict(list)
        for file, place in places.items():
            self._files[place.drive].append(file)
        self._numbers = {index.stat().st_dev: _OWN_DRIVE}

    def place_of(self, file: Path) -> Place | None:
        """Of a file's name, though it be a link to elsewhere. None if it has gone."""
        try:
            device, status = file.parent.stat().st_dev, file.lstat()
        except OSError:
            return None
        if device not in self._numbers:
            # Only files within this mount are asked: another may be a server that does not answer.
            *_, top = file.parent, *takewhile(lambda folder: _device(folder) == device, file.parents)
            known = (number for number, files in self._files.items() if self._witness(_under(top, files), device))
            self._numbers[device] = next(known, max([*self._files, *self._numbers.values()]) + 1)
        return Place(self._numbers[device], device % _INTEGERS, status.st_ino % _INTEGERS, status.st_ctime_ns)

    def was_renamed(self, old: Path, names: Iterable[Path]) -> bool:
        """Whether one of `names`, with the same content, is that very file, perhaps on a drive mounted elsewhere."""
        if not (before := self._places.get(old)) or not _is_missing(old):
            return False
        return any(now and now.is_same_file(before) for now in map(self.place_of, names))

    def sort_missing(self, files: Iterable[Path], also_here: Collection[Path] = ()) -> tuple[list[Path], list[Path]]:
        """Of the files that cannot be found: those that were deleted, and those that may be only away."""
        groups = defaultdict(list)
        for file in files:
            if not os.path.exists(file):
                place = self._places.get(file)
                groups[nearest_present(file), place and place.drive].append(file)
        deleted, away = list[Path](), list[Path]()
        for (folder, drive), group in groups.items():
            is_here = self._is_here(folder, drive, also_here)
            # Each is looked for again, in case its drive has just come back.
            for file in group:
                (deleted if is_here and _is_missing(file) else away).append(file)
        return deleted, away

    def _is_here(self, folder: Path, drive: int | None, also_here: Collection[Path]) -> bool:
        """Whether the folder that is left of a missing file's path is on that file's drive."""
        try:
            device = folder.stat().st_dev
            with os.scandir(folder) as entries:
                if not any(entries):  # so is a mount point, even of a folder from the same drive
                    return False
        except OSError:  # a link to nowhere, or a server that is down
            return False
        if drive is None:  # noted by format 1
            arrived = (_device(file) == device for file in _under(folder, also_here))
            return any(arrived) or self._witness(_under(folder, self._stamps), device)
        return self._numbers.get(device) == drive or self._witness(self._files[drive], device)

    def _witness(self, files: Iterable[Path], device: int) -> bool:
        """Whether one of these is on the device now, unchanged."""
        for file in files:
            try:
                if Stamp.of(file.stat()) == self._stamps.get(file) and _device(file.parent) == device:
                    return True
            except OSError:
                continue
        return False


def nearest_present(file: Path) -> Path:
    return next((path for path in (file, *file.parents) if os.path.lexists(path)), Path(file.anchor))


def _under(folder: Path, files: Iterable[Path]) -> Iterator[Path]:
    prefix = os.path.join(folder, "")
    return (file for file in files if os.fspath(file).startswith(prefix))


def _is_missing(file: Path) -> bool:
    """For certain: a file that cannot be reached may well be there."""
    try:
        file.lstat()
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False


def _device(path: Path) -> int | None:
    try:
        return path.stat().st_dev
    except OSError:
        return None
