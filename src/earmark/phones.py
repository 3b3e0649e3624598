"""The one inventory of phones that serves every language, and its notations: IPA, X-SAMPA and sub-phonetic segments.

Only primary symbols are kept. Stress, length, tone and diacritics are dropped, a diphthong or an affricate is two
phones, and a rare sound is written as its nearest neighbour.
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from earmark.errors import QueryError
from earmark.records import WEIGHTS

_VOWELS = "i:i ɪ:I e:e ɛ:E æ:{ a:a ɑ:A ɔ:O o:o ʊ:U u:u ʌ:V ə:@ ɜ:3 ɚ:@` y:y ø:2 œ:9 ɨ:1 ɯ:M"
_STOPS = "p:p b:b t:t d:d ʈ:t` ɖ:d` c:c ɟ:J\\ k:k ɡ:g q:q"
_OTHERS = (
    "ʔ:? m:m n:n ɲ:J ŋ:N r:r ɾ:4 ɹ:r\\ ʁ:R β:B f:f v:v ʋ:P θ:T ð:D s:s z:z ʃ:S ʒ:Z ɕ:s\\ ç:C x:x ɣ:G ħ:X\\ ʕ:?\\ h:h "
    "j:j w:w l:l ʎ:L ɬ:K"
)
# IPA letter, its X-SAMPA, and the phones that stand in for it.
_RARE = (
    "ʏ:Y:y ɐ:6:ə ɒ:Q:ɑ ɶ:&:œ ɘ:@\\:ə ɵ:8:ə ɞ:3\\:ɜ ɝ:3`:ɜ ʉ:}:u ɤ:7:ʌ ᵻ:I\\:ɪ ᵿ:U\\:ʊ ɢ:G\\:ɡ ʡ:>\\:ʔ ɱ:F:m ɳ:n`:n "
    "ɴ:N\\:ŋ ʙ:B\\:b ʀ:R\\:ʁ ɽ:r`:ɾ ɺ:l\\:ɾ ɻ:r\\`:ɹ ɸ:p\\:f ʂ:s`:ʃ ʐ:z`:ʒ ʑ:z\\:ʒ ʝ:j\\:j χ:X:x ɧ:x\\:x ɦ:h\\:h "
    "ʜ:H\\:ħ ʢ:<\\:ʕ ɮ:K\\:ɬ ɰ:M\\:ɣ ɥ:H:w ʍ:W:w ɫ:5:l ɭ:l`:l ʟ:L\\:l ɓ:b_<:b ɗ:d_<:d ʄ:J\\_<:ɟ ɠ:g_<:ɡ ʛ:G\\_<:ɡ "
    "g::ɡ ʧ::tʃ ʤ::dʒ ʦ::ts ʣ::dz ʨ::tɕ ʥ::dʒ"
)
_XSAMPA = dict(entry.split(":") for entry in f"{_VOWELS} {_STOPS} {_OTHERS}".split())
_RARE_ROWS = [entry.split(":") for entry in _RARE.split()]

BOUNDARY = 0
"""A space, which comes before each word."""
PHONES = " " + "".join(_XSAMPA)
BLANK = len(PHONES)
SLOTS_PER_FRAME = 3

Phones = NDArray[np.uint8]

_STAND_INS = {ipa: nearest for ipa, _, nearest in _RARE_ROWS} | {phone: phone for phone in PHONES}
_FROM_XSAMPA = {xsampa: ipa for ipa, xsampa, *_ in [*_XSAMPA.items(), *_RARE_ROWS] if xsampa} | {" ": " ", "v\\": "ʋ"}
_XSAMPA_SYMBOL = re.compile("|".join(map(re.escape, sorted(_FROM_XSAMPA, key=len, reverse=True))) + r"|_.|.", re.DOTALL)
_XSAMPA_MARKS = "\"%':=~.-`\\/[]^!|"
_IPA_MARKS = "/[]()'.:-‿|‖,"


@cache
def distances() -> NDArray[np.float64]:
    """Between each two phones, and to nothing in the blank's place. `training/fit_phones.py` derives them."""
    return np.asarray(np.load(WEIGHTS / "distances.npy"), np.float64)


def from_ipa(ipa: str, *, strict: bool = False) -> Phones:
    """A phone that is doubled counts once. Unless `strict`, a symbol that is not IPA is passed over."""
    symbols = []
    for written in unicodedata.normalize("NFC", " ".join(ipa.split())):
        for symbol in written if written in _STAND_INS else unicodedata.normalize("NFD", written):
            is_mark = symbol in _IPA_MARKS or unicodedata.category(symbol) in {"Mn", "Lm", "Sk"}
            if strict and not is_mark and symbol not in _STAND_INS:
                raise QueryError(f"{ipa!r}: {symbol!r} is not an IPA symbol that Earmark knows; use the nearest one")
            symbols.append(_STAND_INS.get(symbol, ""))
    return np.array([PHONES.index(phone) for phone, _ in groupby("".join(symbols).strip())], np.uint8)


def xsampa_to_ipa(xsampa: str) -> str:
    symbols = _XSAMPA_SYMBOL.findall(" ".join(xsampa.split()))
    for symbol in symbols:
        if symbol not in _FROM_XSAMPA and symbol not in _XSAMPA_MARKS and not symbol.startswith("_"):
            raise QueryError(f"{xsampa!r}: {symbol!r} is not an X-SAMPA symbol that Earmark knows; use the nearest one")
    return "".join(_FROM_XSAMPA.get(symbol, "") for symbol in symbols)


def as_words(phones: Phones) -> Phones:
    """With a boundary on each side."""
    return np.pad(phones, 1, constant_values=BOUNDARY)


def to_ipa(phones: Iterable[int]) -> str:
    return "".join(PHONES[phone] for phone in phones)


def to_xsampa(ipa: str) -> str:
    return "".join(_XSAMPA.get(phone, phone) for phone in ipa)


def sub_phonetic(phones: str) -> list[tuple[str, str, int]]:
    """The stationary and transitional segments of a stretch of speech, after Tanaka and others (2001).

    Each is the phone that it leaves and the one that it enters, with the place of the latter. `#` is silence, and
    `cl` the closure of a stop: "eɪk" is #e, ee, eɪ, ɪɪ, ɪk, kcl, kk, k#.
    """
    segments = []
    for place, (previous, phone) in enumerate(zip(f"#{phones}", f"{phones}#", strict=True)):
        segments.append((previous, phone, place))
        segments += [(phone, "cl", place)] * (f" {phone}:" in f" {_STOPS}") + [(phone, phone, place)] * (phone != "#")
    return segments
