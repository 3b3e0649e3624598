"""Makes one hit of an utterance that is heard on several tracks or channels, or in two parts that overlap."""

from typing import Any, NamedTuple

from earmark.store.segment import Extent

# Among copies that score nearly alike, the loudest is from the speaker's own microphone.
_SCORE_SLACK = 0.1


class Sighting(NamedTuple):
    """A stretch of one source of a recording, before it is given to the files that hold the recording."""

    extent: Extent
    start: float
    end: float
    score: float
    level: int
    details: tuple[Any, ...]
    """The last fields of its record: the text, the highlight and any more."""


def drop_echoes(sightings: list[Sighting]) -> list[Sighting]:
    groups: list[list[Sighting]] = []
    for seen in sorted(sightings, key=lambda seen: (seen.extent.recording, seen.start)):
        if groups and seen.extent is not groups[-1][-1].extent and all(_is_echo(other, seen) for other in groups[-1]):
            groups[-1].append(seen)
        else:
            groups.append([seen])
    return [group[0] if len(group) == 1 else _best(group) for group in groups]


def _is_echo(earlier: Sighting, later: Sighting) -> bool:
    shared = min(earlier.end, later.end) - later.start
    shortest = min(earlier.end - earlier.start, later.end - later.start)
    sibling = earlier.extent.recording == later.extent.recording and earlier.extent != later.extent
    return sibling and shared >= shortest / 3


def _best(group: list[Sighting]) -> Sighting:
    top = max(seen.score for seen in group)
    loudest = max((seen for seen in group if seen.score >= top - _SCORE_SLACK), key=lambda seen: seen.level)
    return loudest._replace(score=top)
