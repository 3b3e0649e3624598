"""Fits `weights/language.npy`, which tells stretches of other languages from English, noisy English included."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from earmark.records import WEIGHTS
from earmark.search.language import language_evidence
from training import indexes


def evidence(sets: list[indexes.IndexedSet]) -> np.ndarray:
    return np.vstack([language_evidence(shelf, most=10**9)[0] for indexed in sets for shelf in indexed.shelves])


def main() -> None:
    english, foreign = evidence(indexes.of("train-english")), evidence(indexes.of("train-languages")[:1])
    model = LogisticRegression(max_iter=1000).fit(
        np.vstack([english, foreign]), [0] * len(english) + [1] * len(foreign)
    )
    for name, rows in (("English", english), ("other languages", foreign)):
        print(f"{name}: {model.predict(rows).mean():.1%} taken for foreign")
    np.save(WEIGHTS / "language.npy", np.append(model.intercept_, model.coef_))


if __name__ == "__main__":
    main()
