"""Writes `weights/lexicon.npz`: the commonest English words and their frequencies, from the `wordfreq` package.

Which are ordinary words comes from SCOWL's list, as in Debian's package `wamerican-large`.
"""

import math
import re
from pathlib import Path

import numpy as np
import wordfreq

from earmark.query.lexicon import WORD_TYPE
from earmark.records import WEIGHTS

WORDS = 120_000
DICTIONARY = Path("/usr/share/dict/american-english-large")
CREDIT = "Derived from wordfreq by Robyn Speer, CC BY-SA 4.0. SCOWL and other sources are credited in NOTICE."


def main() -> None:
    frequencies = wordfreq.get_frequency_dict("en", "large")
    spelled = [word for word in frequencies if re.fullmatch(rf"[a-z][a-z']{{0,{WORD_TYPE.itemsize - 1}}}", word)]
    words = sorted(spelled[:WORDS])
    tenths = [round(10 * (math.log10(frequencies[word]) + 9)) for word in words]
    arrays = {"words": np.array(words, WORD_TYPE), "zipf_tenths": np.array(tenths, np.uint8), "credit": CREDIT}
    arrays["ordinary"] = np.isin(words, DICTIONARY.read_text("utf-8").split())
    np.savez_compressed(WEIGHTS / "lexicon.npz", **arrays)


if __name__ == "__main__":
    main()
