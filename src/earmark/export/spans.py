"""The stretches to cut, and reading them from JSON Lines as the commands print them."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from earmark.errors import EarmarkError

_MOST_PAD_SECONDS = 3600
# Files that were joined may each bring a byte order mark.
_NEXT_ROW = re.compile(r"[^\s\ufeff]")


@dataclass(frozen=True, slots=True)
class Span:
    """A stretch of a recording in seconds, on one of its audio tracks."""

    file: Path
    start: float
    end: float
    track: int = 0
    channel: int | None = None
    query: str = ""


def check_pad(seconds: float) -> None:
    if not 0 <= seconds <= _MOST_PAD_SECONDS:
        raise EarmarkError(f"the pad around a hit is from 0 to {_MOST_PAD_SECONDS} seconds, not {seconds}")


def read_spans(data: bytes, name: str) -> list[Span]:
    """A row needs `file`, `start` and `end`. It may take several lines, or be in an array, as `jq` prints them."""
    try:
        text = data.decode(json.detect_encoding(data), "surrogateescape")
    except UnicodeDecodeError as error:
        raise EarmarkError(f"{name}: not text; give what `earmark find --json` prints") from error
    spans: list[Span] = []
    decoder, at = json.JSONDecoder(), 0
    try:
        while row := _NEXT_ROW.search(text, at):
            at = row.start()
            value, end = decoder.raw_decode(text, at)
            spans += map(_span, value if isinstance(value, list) else [value])
            at = end
    except (ValueError, RecursionError) as error:
        cause = str(error) if type(error) is ValueError else "not JSON"
        line = text.count("\n", 0, at) + 1
        raise EarmarkError(f"{name}:{line}: {cause}; give what `earmark find --json` prints") from error
    return spans


def _span(row: Any) -> Span:
    if not isinstance(row, dict):
        raise ValueError("not a JSON object")
    if missing := [field for field in ("file", "start", "end") if row.get(field) is None]:
        raise ValueError(f"it has no {missing[0]!r}")
    file, start, end, track, channel = row["file"], row["start"], row["end"], row.get("track") or 0, row.get("channel")
    if not isinstance(file, str) or not file or "\0" in file:
        raise ValueError("its 'file' is not a path")
    for field, time in (("start", start), ("end", end)):
        if type(time) not in (int, float) or not 0 <= time < 1e8:
            raise ValueError(f"its {field!r} is not a number of seconds")
    if end < start:
        raise ValueError("it ends before it starts")
    # A table with empty cells in a column writes its whole numbers as 1.0.
    if any(type(number) not in (int, float) or number not in range(1000) for number in (track, channel or 0)):
        raise ValueError("its 'track' and 'channel' are not whole numbers from 0")
    query = row["query"] if isinstance(row.get("query"), str) else ""
    return Span(Path(file), start, end, int(track), None if channel is None else int(channel), query)
