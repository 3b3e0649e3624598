"""Each kernel for spelling against a slow, obvious version, on small random lattices."""

import re
from itertools import groupby, product

import numpy as np
import pytest
from rapidfuzz.distance import Levenshtein

from earmark.lattice import POSTERIORS, Lattice
from earmark.matching.best_path import best_path
from earmark.matching.forward import find_exact, verify
from earmark.matching.frames import MAX_PAUSE_FRAMES, frames_of
from earmark.matching.near import find_near
from earmark.matching.overlap import winners
from earmark.query.graph import compile_term
from earmark.query.terms import Term
from earmark.spelling import NOTHING, letter_codes, letter_text, spell_pieces

PIECES = [" a", " ab", " b", "a", "b", "ba", "'s", ""]
BLANK = len(PIECES) - 1


def prepare(posteriors, pieces=PIECES):
    lattice = Lattice.prune(np.asarray(posteriors, np.float32))
    return lattice, frames_of(lattice, spell_pieces(pieces)), np.array([[0, len(lattice)]])


def random_lattice(random, frames=6):
    posteriors = np.zeros((frames, len(PIECES)))
    for row in posteriors:
        row[random.choice(len(PIECES), 3, replace=False)] = random.dirichlet([2, 2, 2])
    return prepare(posteriors)


def certain(*pieces):
    """A lattice with no doubt in it."""
    inventory = sorted({*pieces, ""})
    return prepare(np.eye(len(inventory))[[inventory.index(piece) for piece in pieces]], inventory)


def paths(lattice):
    """Every path: its probability, its text, and the frame that spells each letter."""
    for entries in product(*(range(a, b) for a, b in zip(lattice.offsets, lattice.offsets[1:], strict=False))):
        runs = [
            (piece, next(same)[0]) for piece, same in groupby(enumerate(lattice.symbols[list(entries)]), lambda x: x[1])
        ]
        text, frames = "".join(PIECES[p] for p, _ in runs), [frame for p, frame in runs for _ in PIECES[p]]
        yield POSTERIORS[lattice.costs[list(entries)]].prod(), text, frames


def query(*slots):
    return compile_term(Term("", tuple(slots)))


@pytest.mark.parametrize("slots", [[("ab",)], [("aba", "b")], [("a",), (" ", ""), ("b", "ba")], [("b b",)]])
def test_the_forward_sum_is_the_expected_number_of_occurrences(slots):
    random, expected_total = np.random.default_rng(0), 0
    forms = "|".join(Term("", tuple(slots)).forms(99))
    for _ in range(15):
        lattice, frames, runs = random_lattice(random)
        expected = sum(p * len(re.findall(f"(?= (?:{forms})(?:'s)?(?: |$))", text)) for p, text, _ in paths(lattice))
        assert find_exact(frames, runs, query(*slots).exact)[1].sum() == pytest.approx(expected, rel=0.03, abs=1e-8)
        expected_total += expected
    assert expected_total > 0.05


def test_a_graph_with_more_nodes_than_bits_loses_no_form():
    forms = ["".join(letters) for letters in product("ab", repeat=7)][::3]
    graph = query(tuple(forms), (" b",)).exact
    assert len(graph.final) > 100
    for letters in product("ab", repeat=7):
        _, frames, runs = certain(f" {letters[0]}", *(piece for letter in letters[1:] for piece in ("", letter)), " b")
        assert len(find_exact(frames, runs, graph)[1]) == ("".join(letters) in forms)


def edit_weight(graph, text):
    """The summed weight of every alignment of `text` with the graph, by recursion."""

    def rest(node, letters):
        total = graph.final[node] if not letters else graph.insert[node, letters[0]] * rest(node, letters[1:])
        for arc in np.flatnonzero(graph.sources == node):
            total += graph.replace[arc, NOTHING] * rest(graph.targets[arc], letters)
            if letters:
                total += graph.replace[arc, letters[0]] * rest(graph.targets[arc], letters[1:])
        return total

    return rest(0, letter_codes(text).tolist())


def test_verify_sums_the_misspellings_that_cover_a_place():
    random, graph, middle = np.random.default_rng(1), query(("bab",)).loose, 1
    for _ in range(6):
        lattice, frames, runs = random_lattice(random, frames=3)
        expected = 0
        for p, text, at in paths(lattice):
            edges = [place for place, letter in enumerate(text) if letter == " "]
            for first, end in product(edges, [*edges, len(text)]):
                if first < end and at[first] <= middle and (end == len(text) or at[end] > middle):
                    expected += p * edit_weight(graph, text[first:end])
        assert verify(frames, runs, graph, np.array([[0, middle, middle]]), False)[0] == pytest.approx(
            expected, rel=0.03
        )


def test_a_planted_term_is_found_at_its_frames_in_every_split():
    _, frames, runs = certain("", " ro", "am", "", " roam", "ing", " r", "o", "o", "", "am", "'s", " no", "", " no")
    places, masses = find_exact(frames, runs, query(("roam",)).exact)
    assert (places.tolist(), masses.tolist()) == ([[0, 1, 2], [0, 6, 11]], [1, 1])
    assert find_exact(frames, runs, query(("no",)).exact)[0].tolist() == [[0, 12, 12], [0, 14, 14]]


def test_a_phrase_does_not_span_a_long_pause_or_two_runs():
    graph = query(("a b",)).exact
    for pause, found in ((MAX_PAUSE_FRAMES - 1, 1), (MAX_PAUSE_FRAMES + 2, 0)):
        _, frames, runs = certain(" a", *[""] * pause, " b")
        assert len(find_exact(frames, runs, graph)[1]) == found
    _, frames, _ = certain(" a", "", " b")
    assert len(find_exact(frames, np.array([[0, 2], [2, 3]]), graph)[1]) == 0


def test_the_best_path_is_the_likeliest_path():
    random = np.random.default_rng(2)
    for _ in range(20):
        lattice, frames, runs = random_lattice(random, frames=5)
        text = "".join(PIECES[piece] for piece, _ in groupby(lattice.best))
        assert letter_text(best_path(frames, runs).letters).decode().split() == text.split()


def test_near_finds_the_word_runs_within_the_edit_limit():
    random, letters, total = np.random.default_rng(3), list("ahlr"), 0  # no two of these count as alike
    for _ in range(40):
        words = ["".join(random.choice(letters, random.integers(1, 5))) for _ in range(60)]
        term = "".join(random.choice(letters, random.integers(3, 10)))
        _, frames, runs = certain(*(piece for word in words for piece in (f" {word}", "")))
        expected = []
        for first in range(len(words)):
            distances = [
                Levenshtein.distance(term, "".join(words[first : last + 1])) for last in range(first, len(words))
            ]
            if min(distances) <= len(term) // 4:
                expected.append([0, 2 * first, 2 * (first + int(np.argmin(distances)))])
        assert find_near(best_path(frames, runs), term).tolist() == expected
        total += len(expected)
    assert total > 20


def test_near_takes_a_term_longer_than_a_machine_word():
    sentence = "all happy families are alike each unhappy family is unhappy in its own way and so was this one too"
    words = sentence.split()
    _, frames, runs = certain(" but", *(f" {word}" for word in words), " then")
    assert [0, 1, len(words)] in find_near(best_path(frames, runs), sentence.replace("each", "every")).tolist()


def test_winners_is_greedy_suppression():
    random = np.random.default_rng(4)
    for _ in range(30):
        firsts = np.sort(random.integers(0, 60, 25))
        lasts, order = firsts + random.integers(0, 7, 25), random.permutation(25)
        expected = {}
        for span in order:
            kept = (other for other, by in expected.items() if other == by)
            expected[span] = next((k for k in kept if firsts[k] <= lasts[span] and firsts[span] <= lasts[k]), span)
        assert winners(firsts, lasts, order).tolist() == [expected[span] for span in range(25)]
