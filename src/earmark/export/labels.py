"""Reduces hits and words to labelled stretches, and lays those out in lines and tiers."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from earmark.export.text import folded, plain, unused
from earmark.records import Hit, Word

Records = Sequence[Hit] | Sequence[Word]

_LINE_PAUSE_SECONDS = 0.4
# Two rows of a subtitle, for as long as one is usually left up.
_CUE_LETTERS, _CUE_SECONDS = 80, 7


class Label(NamedTuple):
    start_ms: int
    end_ms: int
    text: str


class Tier(NamedTuple):
    name: str
    labels: list[Label]
    """By time, and none overlaps another."""


def label(record: Hit | Word) -> Label:
    """A hit is labelled with its query, and with a `?` if it was not accepted."""
    start = max(0, round(record.start * 1000))
    text = record.text if isinstance(record, Word) else record.query if record.accepted else f"{record.query}?"
    return Label(start, max(start + 1, round(record.end * 1000)), plain(text))


def by_file[Record: Hit | Word](records: Iterable[Record]) -> dict[Path, list[Record]]:
    files = defaultdict(list)
    for record in records:
        files[record.file].append(record)
    return files


def phrases(records: Iterable[Hit | Word]) -> list[Hit | Word]:
    """Hits as they are, and words joined into lines that end at a pause or when a subtitle is full."""
    lines: list[list[Word] | Hit] = []
    open_lines: dict[tuple[Path, int, int | None], list[Word]] = {}
    for record in records:
        if isinstance(record, Hit):
            lines.append(record)
            continue
        source = (record.file, record.track, record.channel)
        if (line := open_lines.get(source)) and _continues(line, record):
            line.append(record)
        else:
            open_lines[source] = [record]
            lines.append(open_lines[source])
    return [line if isinstance(line, Hit) else _joined(line) for line in lines]


def _continues(line: list[Word], word: Word) -> bool:
    return (
        line[-1].start <= word.start <= line[-1].end + _LINE_PAUSE_SECONDS
        and word.end - line[0].start <= _CUE_SECONDS
        and sum(len(other.text) + 1 for other in line) + len(word.text) <= _CUE_LETTERS
    )


def _joined(line: list[Word]) -> Word:
    first, text, confidence = line[0], " ".join(word.text for word in line), min(word.confidence for word in line)
    return Word(text, first.file, first.track, first.channel, first.start, line[-1].end, confidence)


def tiers(records: Iterable[Hit | Word], existing: Iterable[str] = ()) -> list[Tier]:
    """One for each track and channel, and more where hits overlap. No name is among the `existing` ones."""
    sources = defaultdict(list)
    for record in records:
        sources[record.track, -1 if record.channel is None else record.channel].append(label(record))
    taken, result = folded(existing), []
    for (track, channel), labels in sorted(sources.items()):
        where = f" track {track}" * bool(track) + f" channel {channel}" * (channel >= 0)
        name = f"earmark{where}" if len(sources) > 1 else "earmark"
        lanes: list[list[Label]] = []
        for one in sorted(labels):
            if lane := next((lane for lane in lanes if lane[-1].end_ms <= one.start_ms), None):
                lane.append(one)
            else:
                lanes.append([one])
        result += [Tier(unused(name, taken), lane) for lane in lanes]
    return result
