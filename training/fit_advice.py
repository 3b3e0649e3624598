"""Writes the general background of advice, and fits the distribution of each part's score. Needs PyTorch.

The network is fitted to counts alone: of each term's false alarms and of its occurrences that are found, in each band
of scores and at each level of speech. No benchmark's speakers are used.
"""

import pickle
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch

import earmark
from earmark.advice.background import LEVEL_DOUBTS, general, sound_of
from earmark.advice.parts import CHAIN_PARTS, RIVALS, parts_of
from earmark.query.graph import compile_term
from earmark.query.lexicon import starting_with, zipf
from earmark.query.pronunciation import words_of
from earmark.query.terms import parse_term
from earmark.records import WEIGHTS
from earmark.search.habits import doubts
from earmark.search.searcher import Searcher
from earmark.store.catalogue import Catalogue
from training import corpus
from training.indexes import half_spoiled
from training.reference import Reference
from training.trials import draw_terms

WORDS, PAIRS, WORDS_AN_HOUR = 16_000, 6000, 9500
LEVELS = (0.6, 0.3, 0.1)
BANDS = np.array([0.002, 0.01, 0.03, 0.1, 0.3, 0.6, 0.9, 0.99])
COMMON_TERMS = 3500
FACTOR_BAND, SHRINKAGE = 2, 6
HIDDEN_UNITS, STEPS, BATCH = 24, 4000, 128


class Counts(NamedTuple):
    terms: list[str]
    false: np.ndarray
    """`[term, level, band]`. Band 0 is below the first of `BANDS`, and has the occurrences that were missed."""
    said: np.ndarray
    hours: np.ndarray


def write_background() -> None:
    """Words are as common as in the lexicon. Pairs of them are counted in audiobooks and in talks."""
    listed = np.array([word for word in starting_with("") if word[-1] != "'"])
    words = listed[np.argsort(-zipf(listed), kind="stable")[:WORDS]].tolist()
    rates, pairs = dict(zip(words, WORDS_AN_HOUR * 10 ** (zipf(words) - 9), strict=True)), Counter()
    talks = (corpus.DATA / "text" / "presentations.txt").read_text().splitlines()
    for lines in ([clip.text for clip in corpus.clips("train-english")], talks):
        sentences = list(map(words_of, lines))
        counts = Counter(pair for sentence in sentences for pair in pairwise(sentence) if rates.keys() >= set(pair))
        each = WORDS_AN_HOUR / 2 / sum(map(len, sentences))
        pairs.update({" ".join(pair): count * each for pair, count in counts.items() if count > 1})
    rates |= pairs.most_common(PAIRS)
    texts = {"phrases": map(str.encode, rates), "sounds": map(sound_of, rates)}
    np.savez_compressed(
        WEIGHTS / "background.npz",
        **{name: np.frombuffer(b"\xff".join(strings), np.uint8) for name, strings in texts.items()},
        log_rates=np.log(list(rates.values())).astype(np.float16),
        levels=LEVELS,
    )


def common_words() -> list[str]:
    return [phrase for phrase in general().phrases[:COMMON_TERMS] if len(phrase) > 1]


def count() -> Counts:
    reference, archive = Reference(corpus.clips("train-english")), earmark.Archive(half_spoiled())
    drawn = [one.typed for one in draw_terms(reference, np.random.default_rng(0))[::3] if one.typed == one.said]
    terms, catalogue, levels = list(dict.fromkeys(common_words() + drawn)), Catalogue(archive.index), {}
    hours = np.zeros(len(LEVELS))
    for known in catalogue.files():
        doubt, seconds = doubts(Searcher(catalogue.snapshot(lambda other, known=known: other is known)).shelves)
        levels[known.entry.file.name] = level = np.searchsorted(LEVEL_DOUBTS, np.average(doubt, weights=seconds))
        hours[level] += known.entry.seconds / 3600
    false, said = np.zeros((2, len(terms), len(LEVELS), len(BANDS) + 1))
    for number, (term, hits) in enumerate(zip(terms, archive.search(terms), strict=True)):
        scores = np.array([hit.score for hit in hits])
        verdicts = reference.judge(term, [(hit.file.name, (hit.start + hit.end) / 2) for hit in hits], scores)
        for (file, _), times in reference.places.get(term, {}).items():
            said[number, levels[file], 0] += times
        for hit, verdict, band in zip(hits, verdicts, BANDS.searchsorted(scores, "right"), strict=True):
            false[number, levels[hit.file.name], band] += verdict == 0
            said[number, levels[hit.file.name], 0] -= verdict == 1
            said[number, levels[hit.file.name], band] += verdict == 1
    return Counts(terms, false, said, hours)


def fit(counts: Counts) -> None:
    """By a negative binomial for the false alarms, since they come in bursts, and a multinomial for the occurrences."""
    torch.manual_seed(0)
    every = [parts_of(compile_term(parse_term(term)), general()) for term in counts.terms]
    assert {len(parts.rates) for parts in every} == {RIVALS + CHAIN_PARTS + 1}
    inputs = np.stack([parts.evidence for parts in every])
    centre, spread = inputs.mean(axis=(0, 1)), inputs.std(axis=(0, 1))
    x, rates, false, said, hours, lines = (
        torch.tensor(np.asarray(array), dtype=torch.float32)
        for array in (
            (inputs - centre) / spread,
            [one.rates for one in every],
            *counts[1:],
            np.log(BANDS / (1 - BANDS)),
        )
    )
    width, outputs = inputs.shape[2], len(LEVELS) + 1
    hidden, output = torch.nn.Linear(width, HIDDEN_UNITS), torch.nn.Linear(HIDDEN_UNITS, outputs)
    direct, shape = torch.nn.Linear(width, outputs, False), torch.nn.Parameter(torch.zeros(()))
    output.bias.data = torch.tensor([-12.0] * len(LEVELS) + [0])
    # The keyword itself, which the last of a part's own features marks, starts out as found.
    marker = (inputs[0, -1] != inputs[0, -2]).nonzero()[0][-1]
    direct.weight.data[:-1, marker] = 20 * float(spread[marker])
    parameters = [*hidden.parameters(), *output.parameters(), *direct.parameters(), shape]
    optimiser = torch.optim.Adam(parameters)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.03, total_steps=STEPS)

    def forward(rows: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """The chance that each part passes each line, and the false alarms above each: expected and seen."""
        out = output(hidden(x[rows]).tanh()) + direct(x[rows])
        scales = 0.5 + torch.nn.functional.softplus(out[..., -1:])
        passing = ((out[..., :-1, None] - lines) / scales[..., None]).sigmoid()
        expected = torch.einsum("tplb,tp,l->tlb", passing, rates[rows], hours) + 1e-6
        return passing, expected, false[rows].flip(2).cumsum(2).flip(2)[..., 1:]

    for rows in torch.randint(len(x), (STEPS, BATCH)):
        passing, expected, seen = forward(rows)
        chance = torch.distributions.NegativeBinomial(shape.exp(), logits=expected.log() - shape).log_prob(seen)
        own = torch.nn.functional.pad(passing[:, -1], (1, 1))
        own[..., 0] = 1
        shares = said[rows] * (5 / said[rows].sum((1, 2), keepdim=True).clamp(min=5))
        loss = -chance.sum() / 3 - (shares * (1e-6 - own.diff()).log()).sum()
        optimiser.zero_grad()
        (loss / BATCH + 3e-4 * (hidden.weight.square().sum() + output.weight.square().sum())).backward()
        optimiser.step()
        schedule.step()

    # What the network leaves unexplained about a common word is kept as a factor, shrunk towards 1.
    common = common_words()
    _, expected, seen = (part.detach()[..., FACTOR_BAND].sum(1) for part in forward(torch.arange(len(common))))
    factors = ((SHRINKAGE + seen) / (SHRINKAGE + expected)).numpy().astype(np.float16)
    first, straight = (layer.weight.detach().double().numpy().T / spread[:, None] for layer in (hidden, direct))
    first_bias, last, last_bias = (
        part.detach().double().numpy() for part in (hidden.bias, output.weight.T, output.bias)
    )
    np.savez_compressed(
        WEIGHTS / "advice.npz",
        words=np.array(common, bytes),
        factors=factors,
        hidden=first,
        hidden_bias=first_bias - centre @ first,
        output=last,
        direct=straight,
        bias=last_bias - centre @ straight,
    )


def main() -> None:
    write_background()
    if not (kept := corpus.WORK / "index-half-spoiled-counts").exists():
        kept.write_bytes(pickle.dumps(tuple(count())))
    fit(Counts(*pickle.loads(kept.read_bytes())))


if __name__ == "__main__":
    main()
