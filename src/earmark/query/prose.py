"""Picks the terms out of a request in prose."""

import re
import unicodedata
from collections.abc import Callable

from earmark.errors import QueryError
from earmark.query.stems import stem
from earmark.query.stop_words import is_stop_word
from earmark.query.terms import without_accents

MAX_CHARACTERS, MAX_TERMS = 10_000, 200
# A phrase in double quotes; or a word, with what may stand inside and around a number or an abbreviation.
_TERM = re.compile(
    r"""["\u201c](?P<phrase>[^"\u201c\u201d]*\w[^"\u201c\u201d]*)["\u201d]
    | [$£€¥]?[^\W_]+(?:(?:['\u2019&|] | (?<=\d)[.,:/](?=\d) | (?<=\b\w)\.(?=\w\b) | -(?=\d))[^\W_]+)*
      (?:% | (?<=[a-z]{2})\*)?""",
    re.VERBOSE | re.IGNORECASE,
)
_EMPHASIS = re.compile(r"(?<!\w)\*+(\w[^*]*)\*+")


def request_terms(request: str, check: Callable[[str], object]) -> list[str]:
    """In lower case, without stop words, and one for each stem. `check` refuses what cannot be searched for."""
    if len(request) > MAX_CHARACTERS:
        raise QueryError(f"{request[:30]!r}...: a request may have {MAX_CHARACTERS:,} characters; shorten it")
    terms: dict[str, str] = {}
    for found in _TERM.finditer(_EMPHASIS.sub(r"\1", unicodedata.normalize("NFC", request))):
        term = " ".join((found["phrase"] or found[0]).lower().replace("\u2019", "'").split())
        # Among lower-case words, US and WHO are names.
        is_acronym = len(term) > 1 and found[0].isupper() and not request.isupper()
        if found["phrase"] or is_acronym or not is_stop_word(term):
            term = term if found["phrase"] else term.removesuffix("'s")
            terms.setdefault(stem(without_accents(term)), term)
    if not terms:
        raise QueryError(f"{request!r}: it has no words but stop words; name a topic, or put a phrase in double quotes")
    if len(terms) > MAX_TERMS:
        raise QueryError(f"{request[:30]!r}...: a request may have {MAX_TERMS} terms; shorten it")
    for term in terms.values():
        check(term)
    return list(terms.values())
