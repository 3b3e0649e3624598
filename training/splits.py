"""Which training speech is used for what.

Four languages are kept out of all fitting. The rest is cut into two folds, by speaker and by language. A phone head is
trained without each, so that whatever is fitted on phones sees them as they are on new speech.
"""

from functools import cache
from pathlib import Path

from earmark.query.espeak import ENGLISH
from earmark.records import WEIGHTS
from training import corpus, derived

SETS = ("train-english", "train-languages")
HELD_OUT = ("de", "es", "ru", "tr")
FOLDS = (0, 1)


def versions(name: str) -> list[Path]:
    """The folders of a training set: the clean one, then the spoiled."""
    spoiled = derived.spoiled_english(1) if name == "train-english" else derived.spoiled_languages()
    return [corpus.DATA / "speech" / name / "audio", spoiled]


@cache
def folds(name: str) -> dict[str, int]:
    """The fold of each file that may be fitted on."""
    speakers = {path.name: corpus.speaker(path) for path in corpus.recordings(name) if path.stem not in HELD_OUT}
    order = sorted(set(speakers.values()))
    return {file: order.index(speaker) % len(FOLDS) for file, speaker in speakers.items()}


def phone_head(without_fold: int | None) -> Path:
    return WEIGHTS / "phones.npz" if without_fold is None else corpus.WORK / f"phones-without-{without_fold}.npz"


def language(clip: corpus.Clip) -> str:
    return clip.label or ENGLISH
