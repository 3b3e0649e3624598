"""Reads the text files that commands take. `-` is standard input."""

import sys
from pathlib import Path

from earmark.errors import EarmarkError
from earmark.user_files import decode_text, read_file, read_stream

MAX_BYTES = 4 << 20


def read_text(path: Path) -> str:
    if str(path) != "-":
        return decode_text(read_file(path, MAX_BYTES), path)
    if sys.stdin is None:
        raise EarmarkError("-: standard input is closed; name a file")
    return decode_text(read_stream(sys.stdin.buffer, path, MAX_BYTES), path)


def read_entries(path: Path) -> list[tuple[int, str]]:
    """The lines of a list, with their numbers. Blank ones are left out, and comments, which begin with `# `."""
    lines = enumerate(read_text(path).splitlines(), 1)
    return [(number, line) for number, line in lines if line.split()[:1] not in ([], ["#"])]
