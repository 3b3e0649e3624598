"""Names a spoken example: a file, or a span of one, as in `talk.mp4@1:02.5-1:04`."""

import math
import os
import re
from dataclasses import dataclass
from pathlib import Path

from earmark.errors import QueryError

LONGEST_SECONDS = 60
MOST_CLIPS = 5000
_TIME = r"(?:\d{1,4}:){0,2}\d{1,7}(?:\.\d+)?"
_SPAN = re.compile(rf"(.+)@({_TIME})-({_TIME})", re.DOTALL)


@dataclass(frozen=True)
class Clip:
    name: str
    """As it was typed."""
    file: Path
    start: float = 0
    end: float = math.inf

    def too_long(self) -> QueryError:
        return QueryError(f"{self.name}: too long, over {LONGEST_SECONDS} s of speech; give a span, as FILE@1:02-1:04")


def check_clips(count: int) -> None:
    if not count:
        raise QueryError("no example was given; name a recording, or a span such as talk.mp4@1:02.5-1:04")
    if count > MOST_CLIPS:
        raise QueryError(f"one search may have {MOST_CLIPS:,} examples; split them into several")


def parse_clip(text: str | os.PathLike[str]) -> Clip:
    """A file whose own name ends like a span is taken whole."""
    name = os.fspath(text)
    if "\0" in name:
        raise QueryError(f"{name!r}: no file's name has a null character; check it")
    if os.path.exists(name):
        return Clip(name, Path(name))
    if span := _SPAN.fullmatch(name):
        clip = Clip(name, Path(span[1]), _seconds(span[2]), _seconds(span[3]))
        if clip.end <= clip.start:
            raise QueryError(f"{name}: the span must end after it starts")
        return clip
    if os.path.exists(file := name.rpartition("@")[0]):
        raise QueryError(f"{name}: not a span; write it as {file}@1:02.5-1:04")
    return Clip(name, Path(name))


def _seconds(time: str) -> float:
    return float(sum(float(part) * 60**power for power, part in enumerate(reversed(time.split(":")))))
