"""Search by spoken example: detect on codes, then verify with the example's own phones."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from earmark.errors import QueryError
from earmark.matching.frames import Floats, Integers
from earmark.matching.overlap import unrivalled
from earmark.matching.warp import Codes, Rules, warp, weak_spots
from earmark.phones import BOUNDARY
from earmark.query.clip import LONGEST_SECONDS, Clip
from earmark.records import FRAME_SECONDS
from earmark.search.shelf import Candidates, Shelf, open_shelves
from earmark.search.sounds import sum_around
from earmark.search.speech import Speech
from earmark.store.segment import Extent, Segment

FEWEST_FRAMES = 4
SECTION_FRAMES = 9
_LONG_EXAMPLE_FRAMES = 30
# A candidate gains this many bits a frame, and more if it is short, since short matches come about by chance.
_LEAST_GAIN, _CHANCE_GAIN = -8, 50
LEAST_SECTION_GAIN = 14
ANY_GAIN = -999.0
_SLACK_FRAMES = 3
# A word sounds for this long before the frame of its first phone, and after that of its last.
_LEAD_FRAMES, _TAIL_FRAMES = 0, 1


@dataclass(frozen=True)
class Example:
    name: str
    speech: Speech
    shift: int
    """From the frames of `speech` to those of its recording."""
    stretched: tuple[Codes, ...] = ()
    """Its codes when it is played slower or faster."""

    def seconds(self, rows: Integers) -> Floats:
        """From (first row, end row) to a start and an end in the example's recording."""
        one_past = np.array([0, 1])
        return np.asarray((self.speech.frames[rows - one_past] + one_past + self.shift) * FRAME_SECONDS)


@dataclass(frozen=True)
class Matches:
    shelf: Shelf
    found: Candidates
    boxes: Integers
    """As `warp` gives them: (first row, end row) of the example, the same of the shelf's speech, and the gain."""

    def take(self, rows: Integers) -> Matches:
        return Matches(self.shelf, self.found.take(rows), self.boxes[rows])


def cut_example(hearings: Sequence[tuple[Clip, list[Segment]]]) -> Example:
    """From a clip as it is, and any stretched copies. Each takes the track or channel with most speech in its span."""
    best, *others = (
        max(
            (_cut(clip, shelf, extent) for shelf in open_shelves(segments) for extent in shelf.segment.extents),
            key=lambda example: len(example.speech.phones),
            default=None,
        )
        for clip, segments in hearings
    )
    clip, segments = hearings[0]
    phones = (best.speech.phones != BOUNDARY).sum() if best else 0
    frames = min(sum(len(segment.streams) for segment in segments), (clip.end - clip.start) / FRAME_SECONDS)
    if not best or (not phones and frames >= FEWEST_FRAMES):
        raise QueryError(f"{clip.name}: no speech was heard in this example" + "; check its times" * bool(clip.start))
    if len(best.speech.codes) < FEWEST_FRAMES or phones < 2:
        raise QueryError(f"{clip.name}: this example is too short; give at least a whole syllable, about 0.3 s")
    if len(best.speech.codes) * FRAME_SECONDS > LONGEST_SECONDS:
        raise clip.too_long()
    return replace(best, stretched=tuple(one.speech.codes for one in others if one and len(one.speech.codes)))


def _cut(clip: Clip, shelf: Shelf, extent: Extent) -> Example:
    shift = extent.start_frame - extent.first
    frames = (np.array([clip.start, clip.end]) / FRAME_SECONDS - shift - 0.5).clip(extent.first, extent.end)
    return Example(clip.name, shelf.speech.rows(*shelf.speech.frames.searchsorted(frames)), shift)


def least_gain(rows: int | Integers) -> Floats:
    """For a frame, if a whole example of so many frames is to have a candidate."""
    return np.asarray(_LEAST_GAIN + _CHANCE_GAIN / rows**0.5)


def find_example(shelf: Shelf, example: Example, *, partial: bool, at_least: int = 0) -> Matches:
    """One for each occurrence. The `at_least` nearest places are among them however far they are."""
    speech = _without_sureness(example) if partial else example.speech
    matches = _matches(shelf, speech, partial=partial, at_least=at_least)
    found = weigh_matches(shelf, speech, matches)
    if not partial:
        gains = [found.evidence["gain a frame"], *(gains_near(shelf, codes, matches) for codes in example.stretched)]
        found.evidence["gain, stretched too"] = np.mean(gains, axis=0)
        found.evidence["was stretched"] = np.full(len(matches), float(bool(example.stretched)))
        found.evidence["has sureness"] = np.full(len(matches), float(speech.codes.shape[1] > 4))
        found = replace(found, places=shelf.places_of(_without_margins(speech, matches[:, 2:4])))
    return Matches(shelf, found, matches)


def candidates_an_hour(shelves: Sequence[Shelf], example: Example) -> float:
    found = sum(len(_matches(shelf, example.speech, partial=False, at_least=0)) for shelf in shelves)
    return found and found * 3600 / (FRAME_SECONDS * sum(len(shelf.segment.streams) for shelf in shelves))


def _matches(shelf: Shelf, speech: Speech, *, partial: bool, at_least: int) -> Integers:
    rows = len(speech.codes)
    least = LEAST_SECTION_GAIN if partial else float(least_gain(rows))
    rules = Rules(ANY_GAIN if at_least else float(least), min(rows, SECTION_FRAMES) * partial)
    boxes = np.hstack([np.full_like(shelf.speech.stretches, [0, rows]), shelf.speech.stretches])
    matches = warp(speech.codes, shelf.speech.codes, boxes, rules)
    matches = matches[unrivalled(shelf.places_of(matches[:, 2:4]), matches[:, 4])]
    wanted = matches[:, 4] >= least * (matches[:, 1] - matches[:, 0])
    wanted[(-matches[:, 4]).argsort(kind="stable")[: 4 * at_least]] = True
    return np.asarray(matches[wanted])


def weigh_parts(sections: Matches, example: Example) -> tuple[Candidates, Integers]:
    """Each stretch of the shortest length within the sections, and the number of the section that it is in."""
    speech, shelf = _without_sureness(example), sections.shelf
    counts = (sections.boxes[:, 1] - sections.boxes[:, 0] - SECTION_FRAMES + 1).clip(0)
    owners = np.arange(len(counts)).repeat(counts)
    boxes = sections.boxes[owners, :4]
    boxes[:, 0] += np.arange(len(owners)) - (counts.cumsum() - counts)[owners]
    boxes[:, 1] = boxes[:, 0] + SECTION_FRAMES
    matches = warp(speech.codes, shelf.speech.codes, np.ascontiguousarray(boxes), Rules(ANY_GAIN, best_only=True))
    return weigh_matches(shelf, speech, matches), owners


def _without_sureness(example: Example) -> Speech:
    """Sections are calibrated together with repeats, whose codes come from the index and have no sureness."""
    return replace(example.speech, codes=example.speech.codes[:, :4].copy())


def _without_margins(example: Speech, columns: Integers) -> Integers:
    """What matches the quiet around an example's phones is no part of the hit."""
    rows = example.phone_rows[example.phones != BOUNDARY]
    margins = np.array([rows[0] - _LEAD_FRAMES, len(example.codes) - 1 - rows[-1] - _TAIL_FRAMES]).clip(0)
    return np.asarray(columns + np.minimum(margins, np.diff(columns) // 3) * [1, -1])


def gains_near(shelf: Shelf, codes: Codes, matches: Integers) -> Floats:
    """The best gain a frame of other codes, within a little of each match."""
    columns = (matches[:, 2:4] + [-_SLACK_FRAMES, _SLACK_FRAMES]).clip(0, len(shelf.speech.codes))
    boxes = np.hstack([np.full_like(columns, [0, len(codes)]), columns])
    return warp(codes, shelf.speech.codes, boxes, Rules(ANY_GAIN, best_only=True))[:, 4] / len(codes)


def weigh_matches(shelf: Shelf, example: Speech, matches: Integers) -> Candidates:
    """`matches` are as `warp` gives them, with columns in the shelf's speech."""
    places = shelf.places_of(matches[:, 2:4])
    rows, columns = matches[:, 1] - matches[:, 0], matches[:, 3] - matches[:, 2]
    parts = example.phone_rows.searchsorted(matches[:, :2]).clip(max=len(example.phones) - 1)
    parts[:, 1] = np.maximum(parts[:, 0] + 1, example.phone_rows.searchsorted(matches[:, 1]))
    # Its margins would only let the phones wander: a match on codes already includes them.
    inner = np.column_stack([places[:, 0], places[:, 1] + (columns > 2), places[:, 2] - 3 * (columns > 5)])
    log_phones, doubt = sum_around(shelf, inner, example.phones, parts).T
    phones = parts[:, 1] - parts[:, 0]
    evidence = {
        "gain a frame": matches[:, 4] / rows,
        "weak spot": weak_spots(example.codes, shelf.speech.codes, matches),
        "log frames": np.log(rows.clip(max=_LONG_EXAMPLE_FRAMES)),
        "warp": np.abs(np.log(columns / rows)),
        "log phones a phone": (log_phones / phones).clip(-4),
        "phones a frame": (phones / rows).clip(max=1.5),
        "log phone doubt": np.log(doubt + 0.003),
    }
    return Candidates(places, evidence)
