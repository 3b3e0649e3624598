"""Fits the small network that turns evidence into a probability, and the rule that accepts hits. Needs PyTorch."""

from dataclasses import asdict, astuple, dataclass
from itertools import product

import numpy as np
import torch

from earmark.records import WEIGHTS
from earmark.search.calibration import Acceptance, Network

STEPS = 5000
BATCH = 2048
WEIGHT_DECAY = 2e-6
FALSE_ALARM_COST = 999.9  # NIST's, against a miss
MOST_FALSE_AN_HOUR = 0.03  # for an absent term
STRONG = 0.5


@dataclass(frozen=True)
class Trial:
    """One query's candidates in one set."""

    query: str
    kind: str
    occurrences: int
    seconds: float
    evidence: dict[str, np.ndarray]
    right: np.ndarray
    counted: np.ndarray
    """False for the hits that a scorer calls neither right nor wrong."""


def fit_network(trials: list[Trial], hidden_units: int, seed: int = 0) -> Network:
    """By weighted likelihood: a very common word counts no more than one that is said ten times."""
    torch.manual_seed(seed)
    names = list(trials[0].evidence)
    inputs = np.stack([np.concatenate([trial.evidence[name] for trial in trials]) for name in names], axis=1)
    right = np.concatenate([trial.right for trial in trials])
    weights = np.concatenate([np.full(len(trial.right), min(1, 10 / max(1, trial.occurrences))) for trial in trials])
    centre, spread = inputs.mean(axis=0), inputs.std(axis=0) + 1e-6
    x, y = (torch.tensor(values, dtype=torch.float32) for values in ((inputs - centre) / spread, right))

    hidden, output = torch.nn.Linear(len(names), hidden_units), torch.nn.Linear(hidden_units, 1)
    direct = torch.nn.Linear(len(names), 1, False)
    optimiser = torch.optim.Adam(torch.nn.ModuleList([hidden, output, direct]).parameters(), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.02, total_steps=STEPS)

    def log_odds(rows: torch.Tensor) -> torch.Tensor:
        return (output(hidden(rows).tanh()) + direct(rows))[:, 0]

    for step in range(STEPS):
        # Most candidates are plainly wrong. Those are drawn seldom, and weigh more when they are.
        if step % (STEPS // 5) == 0:
            with torch.no_grad():
                keenness = (20 * (log_odds(x).sigmoid() + y)).clamp(0.01, 1)
            chances = weights * keenness.numpy()
            drawn = np.random.default_rng([seed, step]).choice(len(x), (STEPS // 5, BATCH), p=chances / chances.sum())
        batch = torch.from_numpy(drawn[step % len(drawn)])
        loss = torch.nn.functional.binary_cross_entropy_with_logits(log_odds(x[batch]), y[batch], 1 / keenness[batch])
        optimiser.zero_grad()
        decay = WEIGHT_DECAY * (hidden.weight.square().sum() + output.weight.square().sum())
        (loss + decay * len(x) / chances.sum()).backward()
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
    """The term-weighted value of the spoken queries, and false hits an hour for each absent one."""
    values, false_rates = [], [0.0]
    for trial, score in zip(trials, scores, strict=True):
        right = trial.right[(score >= acceptance.threshold(score, trial.seconds)) & trial.counted]
        found, false = int(right.sum()), int((~right).sum())
        if trial.occurrences:
            value = min(1, found / trial.occurrences) - FALSE_ALARM_COST * false / (trial.seconds - trial.occurrences)
            values.append(value)
        elif trial.kind == "absent":
            false_rates.append(false / trial.seconds * 3600)
    return float(np.mean(values)), float(np.mean(false_rates))


def fit_acceptance(trials: list[Trial], scores: list[np.ndarray]) -> Acceptance:
    def worth(acceptance: Acceptance) -> float:
        value, false_rate = measure(trials, scores, acceptance)
        return value - 100 * max(0, false_rate - MOST_FALSE_AN_HOUR)

    grid = product([0.01, 0.015, 0.02, 0.03, 0.04, 0.05, 0.06, 0.08], [0.02, 0.04, 0.06, 0.1, 0.15, 0.2])
    return max((Acceptance(STRONG, weak, share) for weak, share in grid), key=worth)


def save_network(search: str, network: Network, **more: tuple[float, ...]) -> None:
    np.savez(WEIGHTS / f"calibration-{search}.npz", **asdict(network), **more)


def calibrate(search: str, trials: list[Trial], hidden_units: int) -> None:
    """Fits and saves both the network and the rule for a typed search."""
    network = fit_network(trials, hidden_units)
    scores = [network.probability(trial.evidence) for trial in trials]
    acceptance = fit_acceptance(trials, scores)
    print(search, acceptance, "value {:.3f}, false an hour {:.3f}".format(*measure(trials, scores, acceptance)))
    save_network(search, network, acceptance=astuple(acceptance))
