"""From text to phones, in English or in another language."""

import re
import unicodedata

from earmark.errors import QueryError
from earmark.phones import Phones, from_ipa
from earmark.query.espeak import ENGLISH, pronounce

MOST_FORMS = 4
# eSpeak leaves a few of its own symbols in its IPA for some languages. They are X-SAMPA's.
_UNCONVERTED = str.maketrans("SZNX", "ʃʒŋχ")


def words_of(text: str) -> list[str]:
    """In any script, without case or punctuation."""
    kept = (letter if unicodedata.category(letter)[0] in "LMN" or letter in "'\u2019" else " " for letter in text)
    return "".join(kept).lower().split()


def pronounce_text(text: str, language: str = ENGLISH, *, strict: bool = False) -> Phones:
    """Word by word, as the phone head was taught: a word is then the same alone and in a phrase."""
    words = words_of(text)
    said = pronounce(words, language)
    for word, ipa in zip(words, said, strict=True):
        # Of letters that it cannot read, eSpeak says their names in English.
        if strict and "(en)" in ipa and not word.isascii():
            raise QueryError(f"{word!r} cannot be pronounced in {language!r}; check the language, or use --ipa")
    if language == ENGLISH:
        # Alone, "a" is read as the letter's name, which is right only beside another letter.
        for place, word in enumerate(words):
            if word == "a" and sum(len(near) == 1 for near in words[max(0, place - 1) : place + 2]) == 1 < len(words):
                said[place] = "ə"
    return from_ipa(re.sub(r"\(.*?\)", "", " ".join(said)).translate(_UNCONVERTED))


def pronounce_forms(forms: list[str]) -> list[Phones]:
    """The distinct pronunciations of an English term's likeliest spoken forms."""
    return list({phones.tobytes(): phones for phones in map(pronounce_text, forms[:MOST_FORMS])}.values())
