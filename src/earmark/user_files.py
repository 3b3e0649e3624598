"""Reads a user's file whole, up to a size: a list, a reference or annotations."""

from pathlib import Path
from typing import BinaryIO

from earmark.errors import EarmarkError


def read_file(path: Path, most_bytes: int) -> bytes:
    try:
        with path.open("rb") as file:
            return read_stream(file, path, most_bytes)
    except OSError as error:
        raise EarmarkError(f"{path}: cannot be read: {error.strerror}") from error


def read_stream(file: BinaryIO, name: Path, most_bytes: int) -> bytes:
    if len(data := file.read(most_bytes + 1)) > most_bytes:
        raise EarmarkError(f"{name}: it may be {most_bytes >> 20} MB at most; split it")
    return data


def decode_text(data: bytes, name: Path) -> str:
    refusal = EarmarkError(f"{name}: not UTF-8 text; save it as plain text in UTF-8")
    if b"\0" in data:  # UTF-16 with no byte order mark is often valid UTF-8
        raise refusal
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise refusal from error
