"""One segment, opened for searching: its streams as the kernels take them, and the places that a search finds there."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from earmark.matching.best_path import BestPath, best_path, uncertainty
from earmark.matching.frames import Floats, Frames, Integers, frames_of
from earmark.matching.phone_path import PhonePath, phone_path
from earmark.phones import BOUNDARY, SLOTS_PER_FRAME
from earmark.search.speech import Speech, speech_of
from earmark.spelling import Spellings, letter_text, spell_pieces
from earmark.store.segment import Segment

_NEIGHBOURHOOD_FRAMES = 25
# Where the model expects fewer pieces than this in the neighbourhood, it takes the sound for music or noise.
_LEAST_PIECES_AROUND = 0.5
# Music can add up to that much from many faint pieces, but it gives no word and hardly a phone.
_FEWEST_PHONES_AROUND = 2


@dataclass(frozen=True)
class Shelf:
    """A place on a shelf is a row of (run, first frame, last frame), in frames of the whole segment."""

    segment: Segment
    spellings: Spellings
    runs: Integers
    """A row of (first frame, end frame) for each extent."""
    inner: Integers | None = None
    """If the extents are excerpts, the part of each that is far enough from a cut to be searched."""

    def holds(self, places: Integers, slack: int = 0) -> NDArray[np.bool_]:
        bounds = (self.runs if self.inner is None else self.inner)[places[:, 0]]
        return np.asarray((bounds[:, 0] - slack <= places[:, 1]) & (places[:, 2] < bounds[:, 1] + slack))

    @cached_property
    def frames(self) -> Frames:
        return frames_of(self.segment.streams.pieces, self.spellings)

    @cached_property
    def path(self) -> BestPath:
        return best_path(self.frames, self.runs)

    @cached_property
    def text(self) -> str:
        """The best path, indexed by `path.starts`."""
        return letter_text(self.path.letters).decode()

    @cached_property
    def phones(self) -> PhonePath:
        return phone_path(self.segment.streams.phones, self.runs)

    @cached_property
    def speech(self) -> Speech:
        return speech_of(self.segment.streams, self.runs, self.phones)

    def stretches(self, frames: int) -> Integers:
        """Places of at most so many frames, which cover the runs."""
        runs = enumerate(self.runs.tolist())
        places = [
            (run, at, min(end, at + frames) - 1) for run, (first, end) in runs for at in range(first, end, frames)
        ]
        return np.array(places, np.int64)

    def places_of(self, rows: Integers) -> Integers:
        """From (first row, end row) of `speech`."""
        firsts, lasts = self.speech.frames[rows[:, 0]], self.speech.frames[rows[:, 1] - 1]
        return np.column_stack([self.runs[:, 0].searchsorted(firsts, "right") - 1, firsts, lasts])

    @cached_property
    def _word_frames(self) -> tuple[Integers, Integers]:
        return self.path.places[:, 1].copy(), self.path.places[:, 2].copy()

    def words_between(self, first_frames: Integers, last_frames: Integers) -> tuple[Integers, Integers]:
        """For each span of frames, the range of words that have a piece in it or around it."""
        firsts, lasts = self._word_frames
        return np.searchsorted(lasts, first_frames), np.searchsorted(firsts, last_frames, "right")

    @cached_property
    def _phone_frames(self) -> Integers:
        return np.asarray(self.phones.slots[self.phones.phones != BOUNDARY] // SLOTS_PER_FRAME, np.int64)

    def is_spoken_around(self, places: Integers) -> NDArray[np.bool_]:
        """Whether the best path has a word or a few phones in the neighbourhood of each place."""
        runs = self.runs[places[:, 0]]
        first = np.maximum(places[:, 1] - _NEIGHBOURHOOD_FRAMES, runs[:, 0])
        last = np.minimum(places[:, 2] + _NEIGHBOURHOOD_FRAMES, runs[:, 1] - 1)
        first_word, end_word = self.words_between(first, last)
        phones = self._phone_frames.searchsorted(last, "right") - self._phone_frames.searchsorted(first)
        return (first_word < end_word) | (phones >= _FEWEST_PHONES_AROUND)

    def as_words(self, places: Integers) -> Integers:
        """Places that run from phone to phone, moved to the words of the best path that fill them, if any do."""
        firsts, lasts = self._word_frames
        first, end = firsts.searchsorted(places[:, 1] - 1.5), firsts.searchsorted(places[:, 2] - 0.5)
        end = np.maximum(end, np.minimum(first + 1, firsts.searchsorted(places[:, 2], "right")))
        filled = np.flatnonzero(first < end)
        filled = filled[self.path.places[first[filled], 0] == places[filled, 0]]
        moved = places.copy()
        moved[filled, 1], moved[filled, 2] = firsts[first[filled]], lasts[end[filled] - 1]
        return moved

    def spell(self, first_words: Integers, end_words: Integers) -> list[str]:
        text, starts = self.text, self.path.starts
        return [text[a + 1 : b] for a, b in zip(starts[first_words].tolist(), starts[end_words].tolist(), strict=True)]


@dataclass(frozen=True)
class Candidates:
    places: Integers
    evidence: dict[str, Floats]
    """It depends on the query and the audio near each place, and on nothing else."""

    def take(self, rows: Integers) -> Candidates:
        return Candidates(self.places[rows], {name: values[rows] for name, values in self.evidence.items()})

    def in_speech(self, shelf: Shelf) -> Candidates:
        """Those that are not in music or noise, with how unsure the model is around each."""
        _, rivals, pieces = uncertainty(shelf.frames, shelf.runs, self.places, _NEIGHBOURHOOD_FRAMES).T
        around = {"log rivals around": np.log((rivals + 0.01) / (pieces + 1))}
        spoken = (pieces >= _LEAST_PIECES_AROUND) & shelf.is_spoken_around(self.places)
        return Candidates(self.places, self.evidence | around).take(np.flatnonzero(spoken))


def open_shelves(segments: list[Segment], pieces: Sequence[str] = ()) -> list[Shelf]:
    """Without the inventory of pieces, only their phones and codes can be read."""
    spellings = spell_pieces(pieces)
    return [
        Shelf(segment, spellings, np.array([(extent.first, extent.end) for extent in segment.extents], np.int64))
        for segment in segments
    ]
