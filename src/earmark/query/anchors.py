"""Picks a few words of a term, one reading of which the lattice must have wherever it spells the whole term."""

from dataclasses import dataclass
from itertools import islice, pairwise, product
from math import prod

from earmark.query.lexicon import zipf
from earmark.query.terms import Term

# More words are added only while there are this few ways to say them.
_FEW_READINGS, _MOST_READINGS = 48, 2000


@dataclass(frozen=True)
class Anchor:
    readings: list[list[str]]
    """The words of each. A prefix ends with `*`."""
    letters_before: int
    letters_after: int
    """How much of the term lies outside these words, at most."""


def anchor_of(term: Term) -> Anchor:
    """The rarest word, and as many of its neighbours as is cheap."""
    slots = [[text + "*" * (place in term.open_slots) for text in slot] for place, slot in enumerate(term.slots)]
    # Every other slot joins two tokens. The term can be cut there unless it may make one word of them.
    cuts = [-1, *(place for place in range(1, len(slots), 2) if "" not in slots[place]), len(slots)]
    likeliest = ["".join(slot[0] for slot in slots[first + 1 : end]) for first, end in pairwise(cuts)]
    first = min(range(len(likeliest)), key=lambda n: zipf(likeliest[n].split()).min()) if len(likeliest) > 1 else 0
    end = first + 1

    def is_cheap(first: int, end: int) -> bool:
        return first >= 0 and end < len(cuts) and prod(map(len, slots[cuts[first] + 1 : cuts[end]])) <= _FEW_READINGS

    while is_cheap(first, end + 1) or is_cheap(first - 1, end):
        first, end = (first, end + 1) if is_cheap(first, end + 1) else (first - 1, end)
    low, high = cuts[first] + 1, cuts[end]
    readings = ["".join(parts).split() for parts in islice(product(*slots[low:high]), _MOST_READINGS)]
    before, after = (sum(max(map(len, slot)) for slot in rest) for rest in (slots[:low], slots[high:]))
    return Anchor(readings, before, after)
