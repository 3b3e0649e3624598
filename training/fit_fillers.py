"""Learns `weights/fillers-dialogue.txt` and `fillers-lecture.txt` from the transcripts in `text/`.

Each corpus is checked against the other. Task words are names, numbers, and words that are far more frequent in the
corpus than in English at large, such as "flight" and "quarter".
"""

from collections import Counter

import numpy as np

from earmark.query import numbers
from earmark.query.fillers import Learning, learn_fillers
from earmark.query.lexicon import is_ordinary, zipf
from earmark.query.pronunciation import words_of
from earmark.records import WEIGHTS
from training import corpus

SOURCES = {"dialogue": "dialogue.txt", "lecture": "presentations.txt"}
COVERAGE = 0.0005
# A task word is this many powers of ten more frequent than usual, unless it is among the commonest words anyway.
EXCESS_ZIPF, COMMONEST_ZIPF = 0.9, 5.45


def task_words(sentences: list[str]) -> list[str]:
    counts = Counter(word for sentence in sentences for word in words_of(sentence) if word.isascii())
    words = list(counts)
    usual, own = zipf(words), np.log10(np.array(list(counts.values())) / counts.total()) + 9
    topical = (usual < COMMONEST_ZIPF) & ((own - usual > EXCESS_ZIPF) | ~is_ordinary(words))
    spared = {word for word in words if "'" in word} | {"uh", "um"}
    numerals = [reading(number)[0] for reading in (numbers.cardinal, numbers.ordinal) for number in range(100)]
    return [
        word for word, is_topical in zip(words, topical, strict=True) if is_topical and word not in spared
    ] + numerals


def main() -> None:
    texts = {style: (corpus.DATA / "text" / name).read_text("utf-8").splitlines() for style, name in SOURCES.items()}
    for style, other in zip(texts, reversed(texts), strict=True):
        # The dialogues are too few to judge the presentations by themselves.
        others = texts[other] + [clip.text for clip in corpus.clips("train-english")]
        phrases = learn_fillers(texts[style], Learning(task_words(texts[style]), others, COVERAGE))
        (WEIGHTS / f"fillers-{style}.txt").write_text("".join(f"{phrase}\n" for phrase in phrases), "utf-8")
        print(style, len(phrases))


if __name__ == "__main__":
    main()
