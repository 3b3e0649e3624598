"""Lays hits end to end on an editor's timeline, in whole frames of their own recordings."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from earmark.errors import MediaError
from earmark.export.labels import label, phrases
from earmark.export.text import plain
from earmark.export.timecode import Clock
from earmark.media.probe import Probe, probe, standard_rate, upright_size
from earmark.records import Entry, Hit, State, Status, Word

_RATE_WITHOUT_PICTURE = Fraction(25)
_USUAL_SIZE, _USUAL_SAMPLE_RATE, _USUAL_CHANNELS = (1920, 1080), 48_000, (2,)


@dataclass(frozen=True, eq=False)
class Media:
    """A recording as an editor counts it. What the index does not hold is assumed if the file is offline."""

    number: int
    file: Path
    clock: Clock
    first_frame: int
    """Its start timecode."""
    frames: int
    size: tuple[int, int] | None
    """None for sound alone."""
    channels: tuple[int, ...]
    """Of each audio track."""
    sample_rate: int
    delay: float
    """The seconds of sound before its first frame."""


class Marker(NamedTuple):
    start: int
    end: int
    name: str
    note: str


@dataclass(slots=True)
class Cut:
    """Its frames, and those of its markers, count from the first of `media`."""

    media: Media
    start: int
    end: int
    track: int
    markers: list[Marker]


@dataclass(frozen=True)
class Timeline:
    clock: Clock
    cuts: list[Cut] = field(default_factory=list)

    def placed(self) -> Iterator[tuple[int, Cut]]:
        """Each cut after the frame of the timeline that it starts at."""
        at = 0
        for cut in self.cuts:
            yield at, cut
            at += cut.end - cut.start

    @property
    def frames(self) -> int:
        return sum(cut.end - cut.start for cut in self.cuts)

    @property
    def media(self) -> list[Media]:
        return list(dict.fromkeys(cut.media for cut in self.cuts))

    @property
    def size(self) -> tuple[int, int]:
        """That of its first picture, the right way up."""
        first = next((cut.media for cut in self.cuts if cut.media.size), None)
        if first and first.size:
            with suppress(MediaError):
                return upright_size(first.file)
        return (first and first.size) or _USUAL_SIZE


def timelines(
    records: Iterable[Hit | Word], status: Status, pad: float, alike: Callable[[Clock], Hashable]
) -> list[Timeline]:
    """One for each group of clocks that are `alike`. Records keep their order, and those that touch share a cut."""
    lines = phrases(records)
    media = _media(lines, status)
    groups: dict[Hashable, Timeline] = {}
    settings = {
        file: (one, float(one.clock.rate), groups.setdefault(alike(one.clock), Timeline(one.clock)).cuts)
        for file, one in media.items()
    }
    for line in lines:
        one, rate, cuts = settings[line.file]
        begins = min(max(0, math.floor((line.start - one.delay) * rate + 1e-6)), one.frames - 1)
        ends = min(max(begins + 1, math.ceil((line.end - one.delay) * rate - 1e-6)), one.frames)
        note = plain(f"{line.score:.2f} {line.text}".strip()) if isinstance(line, Hit) else ""
        marker = Marker(begins, ends, label(line).text, note)
        start, end = max(0, begins - round(pad * rate)), min(one.frames, ends + round(pad * rate))
        last = cuts[-1] if cuts else None
        if last and last.media is one and last.track == line.track and last.start <= start <= last.end:
            last.end = max(last.end, end)
            last.markers.append(marker)
        else:
            cuts.append(Cut(one, start, end, line.track, [marker]))
    return list(groups.values())


def _media(records: Iterable[Hit | Word], status: Status) -> dict[Path, Media]:
    """Sound alone has no rate of its own, and takes the one that most of the videos have."""
    ends: dict[Path, float] = defaultdict(float)
    for record in records:
        ends[record.file] = max(ends[record.file], record.end)
    entries = {entry.file: entry for entry in status.entries}
    facts = {file: (entries.get(file) or Entry(file, State.PENDING), _probe(file)) for file in ends}
    clocks = {file: clock for file, known in facts.items() if (clock := _clock(*known))}
    usual = Counter(clocks.values()).most_common(1)[0][0] if clocks else Clock(_RATE_WITHOUT_PICTURE)
    media = {}
    for number, (file, (entry, seen)) in enumerate(facts.items(), 1):
        clock, picture = clocks.get(file, usual), seen and seen.picture
        timecode = entry.timecode or (seen.timecode if seen else None)
        seconds = (picture and picture.seconds) or (seen and seen.seconds) or max(entry.seconds, ends[file])
        media[file] = Media(
            number,
            file.absolute(),
            clock,
            clock.frame(timecode) or (round(seen.time_of_day * clock.rate) if seen else 0),
            max(1, math.floor(seconds * clock.rate + 0.05)),
            picture.size if picture else _USUAL_SIZE if file in clocks else None,
            seen.channels if seen else _USUAL_CHANNELS,
            seen.sample_rates[0] if seen else _USUAL_SAMPLE_RATE,
            picture.delay if picture else 0,
        )
    return media


def _probe(file: Path) -> Probe | None:
    with suppress(MediaError):
        return probe(file)
    return None


def _clock(entry: Entry, seen: Probe | None) -> Clock | None:
    if seen and seen.picture:
        return Clock.of(seen.picture.rate, seen.timecode)
    return Clock.of(standard_rate(Fraction(entry.frame_rate)), entry.timecode) if entry.frame_rate else None
