"""Keeps a user's text from becoming markup, a line of its own or a path."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from html import escape
from pathlib import Path

_BREAKS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+")
# Lone surrogates stand for the bytes of a file's name that are not UTF-8.
_NOT_TEXT = re.compile(r"[\ud800-\udfff\ufffe\uffff]")
_NOT_IN_NAMES = re.compile(r'[<>:"/\\|?*\u202a-\u202e\u2066-\u2069]')
_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)
_NAME_BYTES = 180


def plain(text: str) -> str:
    """One line that UTF-8 and XML can hold."""
    return text if text.isprintable() else _NOT_TEXT.sub("\ufffd", _BREAKS.sub(" ", text))


@lru_cache(maxsize=4096)
def xml(text: str) -> str:
    """For an element or an attribute."""
    return escape(plain(text))


def file_stem(text: str) -> str:
    """A name that Linux, macOS and Windows all take, and that is neither hidden nor an option."""
    stem = _NOT_IN_NAMES.sub("_", plain(text)).encode()[:_NAME_BYTES].decode(errors="ignore")
    stem = stem.lstrip(" .-").rstrip(" .") or "_"
    return f"_{stem}" if _DEVICES.match(stem) else stem


def stems_of(files: Iterable[Path]) -> dict[Path, str]:
    """Each file's own stem. Those that share one add their folder, and then a number."""
    stems = {file: file_stem(file.stem) for file in files}
    sharing = Counter(map(_folded, stems.values()))
    taken = {stem for stem, count in sharing.items() if count == 1}
    for file, stem in stems.items():
        if sharing[_folded(stem)] > 1:
            stems[file] = unused(file_stem(f"{file.parent.name}-{stem}"), taken)
    return stems


def unused(name: str, taken: set[str]) -> str:
    """`name`, or else `name-2` and so on. It is added to `taken`, where case and composition are folded."""
    choice, number = name, 1
    while _folded(choice) in taken:
        number += 1
        choice = f"{name}-{number}"
    taken.add(_folded(choice))
    return choice


def folded(names: Iterable[str]) -> set[str]:
    return set(map(_folded, names))


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
