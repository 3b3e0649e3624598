"""The forms of an English word: those that have the same Snowball stem."""

import numpy as np
from Stemmer import Stemmer

from earmark.query.lexicon import starting_with, zipf

_MOST_FORMS = 16


def stem(word: str) -> str:
    """Of a word in lower case."""
    return str(Stemmer("english", 0).stemWord(word))  # one each time, because threads cannot share a stemmer


def other_forms(word: str) -> list[str]:
    """The commonest first. A word that is not listed, such as a name, has only its plural or singular."""
    root = stem(word)
    # A stem may differ from its words in its last two letters: "dying" has the stem "die".
    listed = starting_with(root[: max(1, len(root) - 2)])
    stems = Stemmer("english", 0).stemWords(listed)
    forms = [form for form, its in zip(listed, stems, strict=True) if its == root and form != word and "'" not in form]
    if not zipf([word])[0]:
        forms += [form for form in (f"{word}s", word.removesuffix("s")) if form != word and stem(form) == root]
    return [forms[place] for place in np.argsort(-zipf(forms), kind="stable")[:_MOST_FORMS]]
