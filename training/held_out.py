"""The four languages that no head or network is fitted on."""

from pathlib import Path

import earmark
from training import corpus, splits
from training.alignment import Aligned, align

SET = "train-languages"
FILES = tuple(f"{language}.opus" for language in splits.HELD_OUT)


def held_out_index() -> Path:
    archive = earmark.Archive(corpus.WORK / "index-held-out")
    archive.add(*(path for path in corpus.recordings(SET) if path.name in FILES))
    return archive.index


def held_out_speech() -> list[Aligned]:
    return align(SET, FILES)
