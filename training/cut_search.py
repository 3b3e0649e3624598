"""Searches for words cut from running speech and heard alone, and judges the hits."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from earmark.errors import QueryError
from earmark.indexing.clips import Hearing, hear_clips
from earmark.indexing.ear import load_ear
from earmark.indexing.options import IndexOptions
from earmark.media.windows import Window
from earmark.query.clip import Clip
from earmark.records import FRAME_SECONDS
from earmark.search.examples import cut_example
from earmark.search.scoring import LikeOptions
from earmark.search.searcher import Searcher
from earmark.store.catalogue import Catalogue
from training import cuts
from training.alignment import Aligned

OPTIONS = LikeOptions(top=100, min_score=0)


@dataclass(frozen=True)
class Judged:
    """One word's hits, best first. A word that is refused as too short has none."""

    scores: np.ndarray
    right: np.ndarray
    occurrences: int


def search_cuts(index: Path, chosen: list[cuts.Cut], aligned: list[Aligned], audio: Path) -> list[Judged]:
    """In the aligned files. A hit is right if it has the word's phones; the word's own occurrence does not count."""
    catalogue, timeline, files = Catalogue(index), cuts.Timeline(aligned), {one.clip.file for one in aligned}
    searcher = Searcher(catalogue.snapshot(lambda known: known.entry.file.name in files))

    def judge(cut: cuts.Cut, hearings: list[Hearing]) -> Judged:
        try:
            (hits,) = searcher.like_each([[cut_example(hearings)]], OPTIONS)
        except QueryError:
            hits = []
        ipa, scores, right = timeline.said(cut.file, cut.first, cut.last), [], []
        for hit in hits:
            first, last = hit.start / FRAME_SECONDS, hit.end / FRAME_SECONDS - 1
            if not (hit.file.name == cut.file and first <= cut.last and cut.first <= last):
                scores.append(hit.score)
                right.append(timeline.says(ipa, hit.file.name, first, last))
        return Judged(np.array(scores), np.array(right, bool), max(1, timeline.count(ipa) - 1, sum(right)))

    clips = [(Clip("", Path()), [Window(0, (sound[None],))]) for sound in cuts.audio_of(chosen, audio)]
    return list(map(judge, chosen, hear_clips(load_ear(IndexOptions(), catalogue.code_weights()), clips), strict=True))


def precision_and_recall(searches: list[Judged], threshold: float) -> tuple[float, float]:
    """Precision is over all accepted hits, and recall is the mean over words."""
    accepted = [one.right[one.scores >= threshold] for one in searches]
    recalls = [right.sum() / one.occurrences for right, one in zip(accepted, searches, strict=True)]
    return float(np.concatenate(accepted).mean()), float(np.mean(recalls))
