from collections import defaultdict
from itertools import groupby, product

import numpy as np
import pytest

from earmark.lattice import POSTERIORS, Lattice
from earmark.matching.forward import span_sums
from earmark.matching.frames import frames_of
from earmark.query.graph import compile_term
from earmark.query.terms import Term
from earmark.spelling import spell_pieces

PIECES = [" a", " ab", "b", "a", ""]


@pytest.mark.parametrize("seed", range(10))
def test_a_span_has_the_mass_of_the_paths_that_spell_the_word_from_its_first_frame(seed):
    lattice = Lattice.prune(np.random.default_rng(seed).dirichlet([3] * len(PIECES), 5).astype(np.float32))
    posteriors = np.zeros((5, len(PIECES)))
    posteriors[np.arange(5).repeat(lattice.counts), lattice.symbols] = POSTERIORS[lattice.costs]
    spans, expected = np.array([[0, 1], [0, 4], [1, 4], [2, 5]]), defaultdict(float)
    for first, end in spans.tolist():
        for path in product(range(len(PIECES)), repeat=end - first):
            if PIECES[path[0]] and "".join(PIECES[piece] for piece, _ in groupby(path)) == " ab":
                fresh = 1 - posteriors[first - 1, path[0]] if first else 1
                expected[first, end] += fresh * posteriors[range(first, end), path].prod()
    sums = span_sums(frames_of(lattice, spell_pieces(PIECES)), compile_term(Term("ab", (("ab",),))).exact, spans)
    assert sums == pytest.approx(list(expected.values()), rel=1e-6)
