"""Fits `weights/calibration.npz`: the network that gives each hit's probability, and the rule that accepts hits.

Only `train-english` and its spoiled copies are used, so no benchmark's speakers are. Needs PyTorch.
"""

from dataclasses import asdict, astuple
from itertools import product

import numpy as np
import torch

from earmark.records import WEIGHTS
from earmark.search.calibration import Acceptance, Network
from training import corpus, indexes
from training.trials import Reference, Trial, run_trials

HIDDEN = 32
EPOCHS = 12
WEIGHT_DECAY = 2e-6
FALSE_ALARM_COST = 999.9  # NIST's, against a miss
# The price of a false hit an hour for an absent term, in points of term-weighted value.
ABSENT_COST = 0.3
STRONG = 0.5


def fit_network(trials: list[Trial], seed: int = 0) -> Network:
    """By weighted likelihood: a very common word counts no more than one that is said ten times."""
    torch.manual_seed(seed)
    names = list(trials[0].evidence)
    inputs = np.stack([np.concatenate([trial.evidence[name] for trial in trials]) for name in names], axis=1)
    right = np.concatenate([trial.right for trial in trials])
    weights = np.concatenate([np.full(len(trial.right), min(1, 10 / max(1, trial.occurrences))) for trial in trials])
    centre, spread = inputs.mean(axis=0), inputs.std(axis=0)
    x, y, w = (torch.tensor(values, dtype=torch.float32) for values in ((inputs - centre) / spread, right, weights))

    hidden, output, direct = (
        torch.nn.Linear(len(names), HIDDEN),
        torch.nn.Linear(HIDDEN, 1),
        torch.nn.Linear(len(names), 1, False),
    )
    optimiser = torch.optim.Adam(torch.nn.ModuleList([hidden, output, direct]).parameters())
    steps = -(-len(x) // 2048)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.02, total_steps=EPOCHS * steps)
    for _ in range(EPOCHS):
        for batch in torch.randperm(len(x)).chunk(steps):
            odds = (output(hidden(x[batch]).tanh()) + direct(x[batch]))[:, 0]
            loss = torch.nn.functional.binary_cross_entropy_with_logits(odds, y[batch], w[batch])
            optimiser.zero_grad()
            (loss + WEIGHT_DECAY * (hidden.weight.square().sum() + output.weight.square().sum())).backward()
            optimiser.step()
            schedule.step()

    first, straight = (layer.weight.detach().double().numpy().T / spread[:, None] for layer in (hidden, direct))
    first_bias, last, last_bias = (
        part.detach().double().numpy() for part in (hidden.bias, output.weight[0], output.bias)
    )
    return Network(
        np.array(names), first, first_bias - centre @ first, last, straight[:, 0], last_bias - centre @ straight
    )


def measure(trials: list[Trial], scores: list[np.ndarray], acceptance: Acceptance) -> tuple[float, float]:
    """The term-weighted value of the spoken terms, and false hits an hour for each absent one."""
    values, false_rates = [], []
    for trial, score in zip(trials, scores, strict=True):
        right = trial.right[score >= acceptance.threshold(score)]
        found, false = int(right.sum()), int((~right).sum())
        if trial.occurrences:
            values.append(found / trial.occurrences - FALSE_ALARM_COST * false / (trial.seconds - trial.occurrences))
        elif trial.kind == "absent":
            false_rates.append(false / trial.seconds * 3600)
    return float(np.mean(values)), float(np.mean(false_rates))


def fit_acceptance(trials: list[Trial], scores: list[np.ndarray]) -> Acceptance:
    def worth(acceptance: Acceptance) -> float:
        value, false_rate = measure(trials, scores, acceptance)
        return value - ABSENT_COST * false_rate

    grid = product([0.01, 0.015, 0.02, 0.03, 0.05, 0.08], [0.04, 0.06, 0.1, 0.15, 0.2])
    return max((Acceptance(STRONG, weak, share) for weak, share in grid), key=worth)


def main() -> None:
    reference = Reference(corpus.clips("train-english"))
    terms = reference.draw_terms(np.random.default_rng(0))
    trials = [trial for indexed in indexes.english() for trial in run_trials(indexed, reference, terms)]
    network = fit_network(trials)
    scores = [network.probability(trial.evidence) for trial in trials]
    acceptance = fit_acceptance(trials, scores)
    print(acceptance, "value {:.3f}, false hits an hour {:.3f}".format(*measure(trials, scores, acceptance)))
    np.savez(WEIGHTS / "calibration.npz", **asdict(network), acceptance=astuple(acceptance))


if __name__ == "__main__":
    main()
