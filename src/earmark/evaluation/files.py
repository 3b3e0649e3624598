"""Reads what every input of an evaluation is made of: text, XML elements, numbers and times."""

import math
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from xml.parsers import expat

from earmark.errors import EarmarkError
from earmark.user_files import decode_text, read_file

MAX_BYTES = 256 << 20
_CLOCK = re.compile(r"(?:(\d{1,4}):)?(\d{1,4}):(\d\d?(?:[.,]\d+)?)")


class Fields(dict[str, str]):
    """An element's attributes."""

    def __missing__(self, name: str) -> str:
        raise ValueError(f"the attribute {name!r} is missing")


def read_bytes(path: Path) -> bytes:
    return read_file(path, MAX_BYTES)


def read_lines(path: Path) -> list[str]:
    return re.split(r"\r*\n|\r", decode_text(read_bytes(path), path))


@contextmanager
def at_line(path: Path, line: Callable[[], int]) -> Iterator[None]:
    """Turns a `ValueError` into the user's error at the line that was being read."""
    try:
        yield
    except ValueError as error:
        raise EarmarkError(f"{path}:{line()}: {error}") from error


def read_xml(path: Path, data: bytes | str, root: str, visit: Callable[[str, Fields, str], None]) -> None:
    """Visits each element as it closes, with its text, and with its ancestors' attributes under its own.

    Entities are refused, so that a file can neither expand without bound nor include another.
    """
    parser = expat.ParserCreate()
    opened: list[tuple[Fields, list[str]]] = []

    def start(name: str, attributes: dict[str, str]) -> None:
        if not opened and name != root:
            raise ValueError(f"<{root}> was expected, not <{name}>; give NIST's {root} file here")
        opened.append((Fields((opened[-1][0] if opened else {}) | attributes), []))

    def end(name: str) -> None:
        fields, text = opened.pop()
        visit(name, fields, "".join(text))

    def characters(text: str) -> None:
        opened[-1][1].append(text)

    def refuse(*_: object) -> None:
        raise ValueError("entities are not read; remove the DOCTYPE")

    parser.StartElementHandler, parser.EndElementHandler, parser.EntityDeclHandler = start, end, refuse
    parser.CharacterDataHandler = characters
    try:
        with at_line(path, lambda: parser.CurrentLineNumber):
            parser.Parse(data.lstrip(), True)
    except (expat.ExpatError, LookupError) as error:
        raise EarmarkError(f"{path}: not well-formed XML in UTF-8: {error}") from error


def number(text: str) -> float:
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise ValueError(f"{text[:40]!r} is not a number")
    return value


def seconds(text: str) -> float:
    """From `62.5`, `62,5` or `0:01:02.5`."""
    if ":" in text and (clock := _CLOCK.fullmatch(text)):
        return int(clock[1] or 0) * 3600 + int(clock[2]) * 60 + number(clock[3])
    if not 0 <= (value := number(text)) < 1e9:
        raise ValueError(f"{text[:40]!r} is not a time in seconds from the start")
    return value
