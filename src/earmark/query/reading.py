"""Decides how a typed query is searched for: by its spelling, by its sound, or both."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import TypedDict

from earmark.errors import QueryError
from earmark.phones import BOUNDARY, Phones, from_ipa, to_ipa, xsampa_to_ipa
from earmark.query.espeak import ENGLISH
from earmark.query.pronunciation import MOST_FORMS, pronounce_forms, pronounce_text, words_of
from earmark.query.terms import Term, check_typed, parse_term, without_accents

_MOST_PRONUNCIATIONS = 8
_MOST_ALTERNATIVES = 100
_FEWEST_PHONES, _MOST_PHONES = 2, 1000

Lexicon = Mapping[str, str | Sequence[str]]
"""For each name, how it is said: IPA between slashes, or a spelling by ear."""


class ReadingOptions(TypedDict, total=False):
    stem: bool
    sounds_like: bool
    ipa: bool
    xsampa: bool
    language: str | None
    lexicon: Lexicon | None


@dataclass(frozen=True)
class Request:
    text: str
    terms: list[Term]
    """To search for as they are spelled, with their usual sound as evidence."""
    sounds: list[Phones]
    """To search for whatever their spelling."""


@dataclass(frozen=True)
class Reading:
    stem: bool = False
    sounds_like: bool = False
    ipa: bool = False
    xsampa: bool = False
    language: str | None = None
    lexicon: Lexicon | None = None

    def read(self, text: str, aliases: Iterable[str] = ()) -> Request:
        """The hits of its aliases, and of the alternatives in any of them, count as those of `text`."""
        if self.ipa + self.xsampa + self.is_foreign > 1:
            raise QueryError("--ipa, --xsampa and --language are different ways to give a term; choose one")
        alternatives = []
        for typed in (text, *aliases):
            check_typed(typed)
            parts = [part.strip() for part in typed.split("|")]
            if len(parts) > 1 and not all(parts):
                raise QueryError(f"{typed!r}: | needs a term on each side, as in colour|hue")
            alternatives += parts
        if len(alternatives) > _MOST_ALTERNATIVES:
            raise QueryError(f"{text!r}: a term may have {_MOST_ALTERNATIVES} alternatives; give some as other terms")
        each = list(map(self._read_one, dict.fromkeys(alternatives)))
        return Request(
            text, [term for one in each for term in one.terms], [sound for one in each for sound in one.sounds]
        )

    def _read_one(self, text: str) -> Request:
        if (self.ipa or self.xsampa or self.is_foreign) and (self.stem or "*" in text):
            raise QueryError(f"{text!r}: prefixes and stems are for English spelling, not for a search by sound")
        if self.ipa or self.xsampa:
            phones = from_ipa(xsampa_to_ipa(text) if self.xsampa else text, strict=True)
            return Request(text, [], [_searchable(text, phones)])
        listed = list(islice(self._listed(words_of(text), changed=False), _MOST_PRONUNCIATIONS)) if self.lexicon else []
        sounds = [_searchable(text, from_ipa(ipa)) for ipa in listed]
        if self.is_foreign:
            return Request(text, [], sounds or [_searchable(text, self._pronounce(text))])
        term = parse_term(text, stem=self.stem)
        if term.open_slots:
            return Request(text, [term], [])
        if self.sounds_like:
            sounds += pronounce_forms(term.forms(MOST_FORMS))
        return Request(text, [term], sounds)

    @property
    def is_foreign(self) -> bool:
        return self.language is not None and self.language.lower().replace("_", "-") not in ("en", ENGLISH)

    def _pronounce(self, text: str) -> Phones:
        if self.language is not None and self.is_foreign:
            return pronounce_text(text, self.language, strict=True)
        return pronounce_text(parse_term(text).forms(1)[0])

    @cached_property
    def _entries(self) -> dict[tuple[str, ...], list[str]]:
        entries: dict[tuple[str, ...], list[str]] = {}
        for name, said in (self.lexicon or {}).items():
            entries.setdefault(_key(words_of(name)), []).extend([said] if isinstance(said, str) else said)
        return entries

    @cached_property
    def _longest_entry(self) -> int:
        return max(map(len, self._entries), default=0)

    def entry_phones(self, said: str) -> list[Phones]:
        """The ways to read one pronunciation from a lexicon."""
        check_typed(said)
        if said.startswith(("/", "[")) or any("\u0250" <= letter <= "\u02ff" for letter in said):
            return [_searchable(said, from_ipa(said, strict=True))]
        # In a spelling by ear hyphens only mark the syllables, which may be meant to be read together or one by one.
        readings = [
            to_ipa(self._pronounce(said.replace("-", ""))),
            " ".join(self._ipa(words_of(word)).replace(" ", "") for word in said.split()),
        ]
        return [_searchable(said, from_ipa(ipa)) for ipa in dict.fromkeys(readings[: 1 + ("-" in said)])]

    def _listed(self, words: list[str], *, changed: bool) -> Iterator[str]:
        """The IPA of each way to say `words` that takes something from the lexicon. Longer entries win."""
        for start in range(len(words)):
            for end in range(min(len(words), start + self._longest_entry), start, -1):
                entries = self._entries.get(_key(words[start:end]), [])
                for phones in (phones for said in entries for phones in self.entry_phones(said)):
                    head = f"{self._ipa(words[:start])} {to_ipa(phones)}"
                    yield from (f"{head} {rest}" for rest in self._listed(words[end:], changed=True))
                if _key(words[start:end]) in self._entries:
                    return
        if changed:
            yield self._ipa(words)

    def _ipa(self, words: list[str]) -> str:
        return to_ipa(self._pronounce(" ".join(words))) if words else ""


def _key(words: list[str]) -> tuple[str, ...]:
    return tuple(without_accents(word) for word in words)


def _searchable(text: str, phones: Phones) -> Phones:
    if not _FEWEST_PHONES <= (phones != BOUNDARY).sum() <= _MOST_PHONES:
        raise QueryError(f"{text!r}: a search by sound takes from {_FEWEST_PHONES} to {_MOST_PHONES} phones")
    return phones
