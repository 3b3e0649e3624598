"""Compares a term with its rival: what the best path has in a candidate's place.

A common word that the model is sure of is seldom a misspelling. A phrase is judged by the words in which the two
differ, so that "forty two thousand dollars" is no nearer to "forty three thousand dollars" than "two" is to "three".
"""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike
from rapidfuzz.distance import Levenshtein, Postfix, Prefix
from rapidfuzz.process import cdist, cpdist

from earmark.matching.frames import Floats
from earmark.query.lexicon import is_ordinary, zipf

# Longer terms are rare in training, and no less certain than terms of this length.
_LONG_TERM_LETTERS = 20
_NO_WORD_ZIPF = 8.0


def compare_spellings(forms: Sequence[str], rivals: Sequence[str], is_form: Callable[[str], bool]) -> dict[str, Floats]:
    """Evidence for each rival, against the spoken form that is nearest to it. `forms` are only the likeliest."""
    numbers = {text: number for number, text in enumerate(dict.fromkeys(rivals))}
    heard, typed = ([f"{text} ".replace("'s ", " ").split() for text in texts] for texts in (numbers, forms))
    nearest = cdist(_joined(heard), _joined(typed), scorer=Levenshtein.distance).argmin(axis=1).tolist()
    pairs = [
        _differing(words if is_form(text) else typed[form], words)
        for text, form, words in zip(numbers, nearest, heard, strict=True)
    ]
    typed_words, heard_words = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
    typed_texts, heard_texts = _joined(typed_words), _joined(heard_words)
    typed_letters, heard_letters = _lengths(typed_texts), _lengths(heard_texts)
    edits, prefix, suffix = (
        cpdist(typed_texts, heard_texts, scorer=scorer)
        for scorer in (Levenshtein.distance, Prefix.similarity, Postfix.similarity)
    )
    letters, shorter = len("".join(typed[0])), np.minimum(typed_letters, heard_letters).clip(1)
    evidence = {
        "phrase": np.full(len(pairs), float(len(typed[0]) > 1)),
        "log letters": np.full(len(pairs), np.log(min(letters, _LONG_TERM_LETTERS))),
        "log differing letters": np.log(typed_letters.clip(1, _LONG_TERM_LETTERS)),
        "term zipf": _least(typed_words, zipf, _NO_WORD_ZIPF),
        "rival zipf": _least(heard_words, zipf, _NO_WORD_ZIPF),
        "term is ordinary": _least(typed_words, is_ordinary, 1),
        "rival is ordinary": _least(heard_words, is_ordinary, 1),
        "extra words": (_lengths(heard_words) - _lengths(typed_words)).clip(-2, 2),
        "extra letters": (heard_letters - typed_letters).clip(-5, 5),
        "edits a letter": (edits / typed_letters.clip(1)).clip(max=2),
        "shared prefix": prefix / shorter,
        "shared suffix": suffix / shorter,
    }
    rows = [numbers[text] for text in rivals]
    return {name: values[rows] for name, values in evidence.items()}


def _differing(typed: list[str], heard: list[str]) -> tuple[list[str], list[str]]:
    """Both without the words that they share, unless they share all."""
    if len(typed) == 1 or typed == heard:
        return typed, heard
    changes = [change for change in Levenshtein.opcodes(typed, heard) if change.tag != "equal"]
    return (
        [word for change in changes for word in typed[change.src_start : change.src_end]],
        [word for change in changes for word in heard[change.dest_start : change.dest_end]],
    )


def _least(phrases: list[list[str]], measure: Callable[[list[str]], ArrayLike], if_empty: float) -> Floats:
    least = np.full(len(phrases), float(if_empty))
    owners = np.repeat(np.arange(len(phrases)), list(map(len, phrases)) or 0)
    np.minimum.at(least, owners, np.asarray(measure([word for words in phrases for word in words]), np.float64))
    return least


def _joined(phrases: list[list[str]]) -> list[str]:
    return ["".join(words) for words in phrases]


def _lengths(items: Sequence[Sequence[str]]) -> Floats:
    return np.array([len(item) for item in items], np.float64)
