"""Fits the calibrations of search by spoken example: for a whole example, and for a section of one.

The examples are cut from the training speech, clean or spoiled, and heard alone. Long phrases seldom recur there, so
some are synthesised, to show how another voice saying one compares.
"""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from earmark.errors import QueryError
from earmark.indexing.clips import hear_clips
from earmark.indexing.ear import load_ear
from earmark.indexing.options import IndexOptions
from earmark.media.windows import Window
from earmark.query.clip import Clip
from earmark.records import FRAME_SAMPLES, FRAME_SECONDS, WEIGHTS
from earmark.search.examples import Example, cut_example, find_example
from examples.synthesise import VOICES, speak
from training import cuts, indexes, splits
from training.alignment import align
from training.network import Trial, calibrate

# How many phrases of each number of words.
REPEATED = {"train-english": {1: 400, 2: 200, 3: 150, 4: 80}, "train-languages": {1: 600, 2: 80}}
SYNTHESISED = {4: 30, 6: 40, 9: 30}
PASSAGES, PASSAGE_WORDS = 150, 8


@dataclass(frozen=True)
class Asked:
    cut: cuts.Cut
    version: int | None
    """The copy of the set that it was cut from, or None if it was synthesised."""
    example: Example


def hear(name: str, chosen: list[cuts.Cut], version: int | None) -> list[Asked]:
    if version is None:
        sounds = [speak(cut.text, VOICES[number % len(VOICES)]) for number, cut in enumerate(chosen)]
    else:
        sounds = cuts.audio_of(chosen, splits.versions(name)[version])
    asked = []
    for fold in splits.FOLDS:
        rows = [(cut, sound) for cut, sound in zip(chosen, sounds, strict=True) if splits.folds(name)[cut.file] == fold]
        windows = [Window(0, (np.pad(sound, (0, -len(sound) % FRAME_SAMPLES))[None],)) for _, sound in rows]
        ear = load_ear(IndexOptions(phone_head=splits.phone_head(fold)), (WEIGHTS / "code.npz").read_bytes())
        heard = hear_clips(ear, [(Clip("", Path()), [window]) for window in windows])
        for number, ((cut, _), hearings) in enumerate(zip(rows, heard, strict=True)):
            with suppress(QueryError):
                # Some are not stretched, like an example that is longer than a window.
                asked.append(Asked(cut, version, cut_example(hearings if number % 6 else hearings[:1])))
    return asked


def from_index(name: str, chosen: list[cuts.Cut]) -> list[Asked]:
    """As a span of an indexed recording is taken."""
    asked = []
    for cut in chosen:
        clip = Clip("", Path(), cut.start_frame * FRAME_SECONDS, (cut.last + cuts.TAIL_FRAMES) * FRAME_SECONDS)
        with suppress(QueryError):
            example = cut_example([(clip, indexes.of(name)[0].segments_of(cut.file))])
            asked.append(Asked(cut, 0, replace(example, shift=example.shift - cut.start_frame)))
    return asked


def ask(name: str) -> tuple[list[Asked], list[Asked]]:
    """Examples to match whole, and passages to match in part."""
    random = np.random.default_rng(0)
    aligned = [one for one in align(name) if one.clip.file in splits.folds(name)]

    def any_of(size: int, count: int) -> list[cuts.Cut]:
        everything = list(cuts.phrases(aligned, size))
        return [everything[number] for number in random.choice(len(everything), count, replace=False)]

    short = [cut for size, most in REPEATED[name].items() for cut in cuts.draw_repeated(aligned, size, most, random)]
    passages = any_of(PASSAGE_WORDS, PASSAGES)
    asked = hear(name, short[::5] + short[1::5] + passages[::5], 0) + hear(name, short[2::5], 1)
    asked += from_index(name, short[3::5] + short[4::5] + [cut for n, cut in enumerate(passages) if n % 5])
    if name == "train-english":
        asked += hear(name, [cut for size, count in SYNTHESISED.items() for cut in any_of(size, count)], None)
    return [one for one in asked if one.cut not in passages], [one for one in asked if one.cut in passages]


def run_trials(name: str, queries: list[Asked], *, partial: bool) -> list[Trial]:
    timeline = cuts.Timeline(align(name))

    def run(asked: Asked, version: int) -> Trial:
        indexed, cut, speech = indexes.of(name)[version], asked.cut, asked.example.speech
        ipa, rows = timeline.said(cut.file, cut.first, cut.last), []
        for shelf in indexed.shelves:
            found, sections = find_example(shelf, asked.example, partial=partial)
            right, kept = [], []
            for place, (first_row, end_row) in zip(found.places.tolist(), sections.tolist(), strict=True):
                file, first, last = indexed.frames(shelf, place)
                section = cut.start_frame + asked.example.shift + speech.frames[[first_row, end_row - 1]]
                right.append(timeline.says(timeline.said(cut.file, *section) if partial else ipa, file, first, last))
                # The very take that was cut would be too easy, unless it is a passage that has been spoiled.
                own = asked.version is not None and file == cut.file and first <= cut.last and cut.first <= last
                kept.append(not own or (partial and version != asked.version))
            rows.append((found.take(np.flatnonzero(kept)).evidence, np.array(right, bool)[kept]))
        evidence = {key: np.concatenate([row[0][key] for row in rows]) for key in rows[0][0]}
        right = np.concatenate([row[1] for row in rows])
        occurrences = max(int(right.sum()), 0 if partial else timeline.count(ipa) - (asked.version is not None))
        return Trial(cut.text, name, occurrences, indexed.seconds, evidence, right, np.ones(len(right), bool))

    with ThreadPoolExecutor(2) as pool:
        return [trial for version in range(2) for trial in pool.map(run, queries, [version] * len(queries))]


def main() -> None:
    asked = {name: ask(name) for name in splits.SETS}
    for number, search in enumerate(("example", "section")):
        trials = [trial for name in asked for trial in run_trials(name, asked[name][number], partial=bool(number))]
        calibrate(search, trials, hidden_units=4)


if __name__ == "__main__":
    main()
