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
from earmark.search.examples import Example, Matches, cut_example, find_example
from earmark.search.feedback import with_feedback
from examples.synthesise import VOICES, speak
from training import cuts, indexes, splits
from training.alignment import align
from training.network import Trial, fit_network, save_network

# How many phrases of each number of words.
REPEATED = {"train-english": {1: 400, 2: 200, 3: 150, 4: 80}, "train-languages": {1: 600, 2: 80}}
SYNTHESISED = {4: 30, 6: 40, 9: 30}
SPLICED = {2: 30, 3: 30, 5: 30}
PASSAGES, PASSAGE_WORDS = 150, 8
SMALLEST_SHARE = 0.004


@dataclass(frozen=True)
class Asked:
    cut: cuts.Cut
    version: int | None
    """The copy of the set that it was cut from, or None if it was synthesised."""
    example: Example
    spliced: bool = False
    """It goes on with another phrase, so nothing says all of it."""
    with_own: bool = False
    """The take that it was cut from counts among the candidates."""


def hear(name: str, chosen: list[cuts.Cut], version: int | None, *, spliced: bool = False) -> list[Asked]:
    if version is None:
        sounds = [speak(cut.text, VOICES[number % len(VOICES)]) for number, cut in enumerate(chosen)]
    else:
        sounds = cuts.audio_of(chosen, splits.versions(name)[version])
    if spliced:
        sounds = [np.append(sound, sounds[number - 1]) for number, sound in enumerate(sounds)]
    asked = []
    for fold in splits.FOLDS:
        rows = [(cut, sound) for cut, sound in zip(chosen, sounds, strict=True) if splits.folds(name)[cut.file] == fold]
        windows = [Window(0, (np.pad(sound, (0, -len(sound) % FRAME_SAMPLES))[None],)) for _, sound in rows]
        ear = load_ear(IndexOptions(phone_head=splits.phone_head(fold)), (WEIGHTS / "code.npz").read_bytes())
        heard = hear_clips(ear, [(Clip("", Path()), [window]) for window in windows])
        for number, ((cut, _), hearings) in enumerate(zip(rows, heard, strict=True)):
            with suppress(QueryError):
                # Some are not stretched, like an example that is longer than a window.
                example = cut_example(hearings if number % 6 else hearings[:1])
                asked.append(Asked(cut, version, example, spliced, with_own=spliced))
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
    whole = [replace(one, with_own=n % 8 == 0) for n, one in enumerate(asked) if one.cut not in passages]
    whole += hear(name, [cut for size, count in SPLICED.items() for cut in any_of(size, count)], 0, spliced=True)
    return whole, [one for one in asked if one.cut in passages]


def run_trials(name: str, queries: list[Asked], *, partial: bool) -> list[Trial]:
    timeline = cuts.Timeline(align(name))

    def judge(asked: Asked, version: int, some: Matches) -> tuple[Matches, np.ndarray]:
        indexed, cut, right, kept = indexes.of(name)[version], asked.cut, [], []
        ipa = timeline.said(cut.file, cut.first, cut.last)
        sections = cut.start_frame + asked.example.shift + asked.example.speech.frames[some.boxes[:, :2] - [0, 1]]
        for place, section in zip(some.found.places.tolist(), sections.tolist(), strict=True):
            file, first, last = indexed.frames(some.shelf, place)
            right.append(timeline.says(timeline.said(cut.file, *section) if partial else ipa, file, first, last))
            # The very take that was cut would be too easy, unless it is a passage that has been spoiled.
            own = asked.version is not None and file == cut.file and first <= cut.last and cut.first <= last
            kept.append(not own or asked.with_own or (partial and version != asked.version))
        return some.take(np.flatnonzero(kept)), np.array(right, bool)[kept] & (not asked.spliced)

    def run(number: int, version: int) -> list[Trial]:
        asked, indexed, random = queries[number], indexes.of(name)[version], np.random.default_rng([number, version])
        judged = [judge(asked, version, find_example(one, asked.example, partial=partial)) for one in indexed.shelves]
        spoken = timeline.count(timeline.said(asked.cut.file, asked.cut.first, asked.cut.last))
        spoken = 0 if partial or asked.spliced else spoken - (asked.version is not None)
        trials = []
        # A smaller archive has fewer chances to mislead, and its user asks for what is likely to be there.
        for share in (1, SMALLEST_SHARE ** random.random())[: 2 - partial]:
            kept = [np.flatnonzero(random.random(len(right)) < share ** (1 - right * 0.8)) for _, right in judged]
            matched = [some.take(rows) for (some, _), rows in zip(judged, kept, strict=True)]
            right = np.concatenate([right[rows] for (_, right), rows in zip(judged, kept, strict=True)])
            seconds = indexed.seconds * share
            parts = [some.found.evidence for some in matched] if partial else with_feedback(matched, seconds / 3600)
            evidence = {key: np.concatenate([part[key] for part in parts], dtype="f4") for key in parts[0]}
            occurrences = max(int(right.sum()), round(spoken * share**0.2))
            trials.append(Trial(asked.cut.text, name, occurrences, seconds, evidence, right, np.ones(len(right), bool)))
        return trials

    with ThreadPoolExecutor(2) as pool:
        jobs = [pool.submit(run, number, version) for version in range(2) for number in range(len(queries))]
        return [trial for job in jobs for trial in job.result()]


def main() -> None:
    asked = {name: ask(name) for name in splits.SETS}
    for number, search in enumerate(("example", "section")):
        trials = [trial for name in asked for trial in run_trials(name, asked[name][number], partial=bool(number))]
        save_network(search, fit_network(trials, hidden_units=4 if number else 8))


if __name__ == "__main__":
    main()
