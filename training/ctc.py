"""CTC's forward-backward pass, in scaled probabilities. On a CPU it is many times faster than PyTorch's, in logs."""

import numpy as np
from numba import njit

from earmark.phones import BLANK


@njit(cache=True, fastmath=True)
def occupancy(posteriors: np.ndarray, phones: np.ndarray) -> np.ndarray:
    """`[slot, state]`: the chance of being there. Odd states are the phones, and even ones the blanks around them."""
    slots, states = len(posteriors), 2 * len(phones) + 1
    symbols, skips = np.full(states, BLANK), np.zeros(states + 2)
    symbols[1::2] = phones
    skips[3:states:2] = phones[1:] != phones[:-1]
    result, before, now = np.zeros((slots, states)), np.zeros(states + 2), np.zeros(states + 2)
    before[2] = 1
    for slot in range(slots):
        total = 1e-300
        for state in range(states):
            reached = before[state + 2] + before[state + 1] + before[state] * skips[state]
            now[state + 2] = reached * (posteriors[slot, symbols[state]] + 1e-8)
            total += now[state + 2]
        for state in range(states):
            result[slot, state] = before[state + 2] = now[state + 2] / total + 1e-140
    before[:], now[:] = 0, 0
    before[states - 1] = 1
    for slot in range(slots - 1, -1, -1):
        total = both = 1e-300
        for state in range(states):
            now[state] = before[state] + before[state + 1] + before[state + 2] * skips[state + 2]
            result[slot, state] *= now[state]
            total, both = total + now[state], both + result[slot, state]
        for state in range(states):
            result[slot, state] /= both
            before[state] = now[state] * (posteriors[slot, symbols[state]] + 1e-8) / total + 1e-140
    return result


@njit(cache=True)
def targets(posteriors: np.ndarray, phones: np.ndarray) -> np.ndarray:
    """`[slot, symbol]`. The gradient of the CTC loss in the logits is the posteriors less this."""
    result, occupied = np.zeros_like(posteriors), occupancy(posteriors, phones)
    for slot in range(len(result)):
        result[slot, BLANK] = occupied[slot, ::2].sum()
        for place in range(len(phones)):
            result[slot, phones[place]] += occupied[slot, 2 * place + 1]
    return result
