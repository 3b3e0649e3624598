"""Reads a typed term into the ways that it may be spoken, spelled as the model spells: a to z, apostrophe, space."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import islice, product

from earmark.errors import QueryError
from earmark.query import numbers
from earmark.query.lexicon import zipf
from earmark.query.numbers import combine
from earmark.query.regional import other_spellings
from earmark.query.stems import other_forms

MAX_CHARACTERS = 500
_SHORTEST_PREFIX = 2

# Letters that Unicode does not take apart into a base and an accent, and the many apostrophes, hyphens and slashes.
_PLAIN = str.maketrans(
    {"æ": "ae", "œ": "oe", "ø": "o", "đ": "d", "ð": "d", "þ": "th", "ł": "l", "ħ": "h", "\u0131": "i", "ŋ": "ng"}
    | dict.fromkeys("\u2018\u2019\u02bb\u02bc\u02be\u02bf`\u00b4", "'")
    | dict.fromkeys("\u2010\u2011\u2012\u2013\u2212", "-")
    | {"\u2044": "/", "½": " 1/2", "¼": " 1/4", "¾": " 3/4"}
)
# Each group is one spoken word, which the model writes sometimes in full and sometimes short.
_SAME_WORD = [["mister", "mr"], ["missus", "mrs", "missis"], ["doctor", "dr"], ["okay", "ok"], ["percent", "per cent"]]
_ABBREVIATIONS = {
    "ms": ["miz", "miss"], "st": ["saint", "street"], "prof": ["professor"], "jr": ["junior"], "sr": ["senior"],
    "mt": ["mount"], "vs": ["versus"], "etc": ["et cetera", "etcetera"], "ltd": ["limited"], "dept": ["department"],
    "capt": ["captain"], "lt": ["lieutenant"], "sgt": ["sergeant"], "rd": ["road"], "blvd": ["boulevard"],
}  # fmt: skip
# These are words in their own right unless a full stop follows.
_WITH_STOP = {
    "gen": "general", "col": "colonel", "rev": "reverend", "sen": "senator", "gov": "governor",
    "rep": "representative", "ave": "avenue", "inc": "incorporated", "co": "company",
}  # fmt: skip
_UNITS = {
    "km": ["kilometers", "kilometres"], "kg": ["kilograms", "kilos"], "mph": ["miles per hour", "miles an hour"],
    "m": ["million", "meters", "metres"], "bn": ["billion"], "k": ["thousand"], "lb": ["pounds"], "lbs": ["pounds"],
    "cm": ["centimeters", "centimetres"], "mm": ["millimeters", "millimetres"], "mg": ["milligrams"], "ft": ["feet"],
    "gb": ["gigabytes"], "mb": ["megabytes"],
}  # fmt: skip
_SYMBOLS = {"&": ["and"], "%": ["percent", "per cent"], "+": ["plus"], "@": ["at"], "=": ["equals"]}
_SYMBOLS |= {"#": ["number", "hashtag", "sharp"], "°": ["degrees", "degree"]}
_CURRENCIES = {
    "$": ["dollars", "dollar", "bucks"],
    "£": ["pounds", "pound", "quid"],
    "€": ["euros", "euro"],
    "¥": ["yen"],
}
_SCALES = {"k": "thousand", "m": "million", "b": "billion", "bn": "billion"}
_MONTHS = {
    "january", "february", "march", "april", "may", "june", "july", "august", "september", "october", "november",
    "december",
}  # fmt: skip
_LONGEST_ACRONYM = 6
# Without its apostrophe, a word this common is another word: "we'll" is not "well".
_COMMON_ZIPF = 3.5

_AMOUNT = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|(?<!\w)\.\d+"
_TOKEN = re.compile(
    rf"""(?P<currency>[$£€¥])\ ?(?P<price>{_AMOUNT})(?:\ ?(?P<scale>thousand|[mb]illion|trillion|bn|[kmb])\b)?
    | (?P<ordinal>\d{{1,15}})(?:st|nd|rd|th)\b
    | (?P<decade>\d{{0,3}}0)'?s\b
    | (?P<hours>\d\d?):(?P<minutes>\d\d)(?!\d)
    | (?P<above>\d{{1,4}})/(?P<below>\d{{1,4}})(?!\d)
    | (?P<minus>(?<!\S)-(?=\d))
    | (?P<number>{_AMOUNT})
    | (?P<initials>[a-z](?:\.[a-z])+\b)
    | (?P<prefix>[a-z][a-z']*)\*(?![\w*])
    | (?P<word>[a-z]+(?:'[a-z]+)*)
    | (?P<symbol>[&%+@=\#°$£€¥])""",
    re.VERBOSE | re.ASCII,
)


@dataclass(frozen=True)
class Term:
    text: str
    """As it was typed."""
    slots: tuple[tuple[str, ...], ...]
    """A spoken form takes one string from each slot. The likeliest comes first."""
    open_slots: frozenset[int] = frozenset()
    """Those that hold prefixes, after which the word may go on."""

    def forms(self, most: int) -> list[str]:
        return ["".join(choice) for choice in islice(product(*self.slots), most)]

    def has_form(self, text: str) -> bool:
        ends = {0}
        for number, slot in enumerate(self.slots):
            ends = {end + len(part) for end in ends for part in slot if text.startswith(part, end)}
            if number in self.open_slots:
                ends = {later for end in ends for later in range(end, f"{text} ".index(" ", end) + 1)}
        return len(text) in ends


def check_typed(text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise QueryError(f"{text[:30]!r}...: a term may have {MAX_CHARACTERS} characters; search for a part of it")


def without_accents(text: str) -> str:
    """In lower case."""
    letters = unicodedata.normalize("NFKD", text.casefold().translate(_PLAIN)).casefold().translate(_PLAIN)
    return "".join(letter for letter in letters if unicodedata.category(letter) not in {"Mn", "Cf"})


def parse_term(text: str, *, stem: bool = False) -> Term:
    """The result is the same in any letter case. With `stem`, each word stands for its other forms too."""
    check_typed(text)
    plain = _simplify(text)
    slots: list[list[str]] = []
    open_slots, previous = set(), None
    for token in _TOKEN.finditer(plain):
        if previous:
            slots.append(_joint(previous, token))
        if len(token["prefix"] or "") >= _SHORTEST_PREFIX:
            open_slots.add(len(slots))
        readings = _readings(token, previous)
        if stem and token["word"]:
            readings[1:1] = [form for word in (token[0], *other_spellings(token[0])) for form in other_forms(word)]
        slots.append(readings)
        previous = token
    if plain.count("*") > len(open_slots):
        raise QueryError(f"{text!r}: * stands for the rest of a word, after two letters or more, as in photograph*")
    if not slots:
        raise QueryError(f"{text!r}: there is nothing to pronounce in it; type a word, a name or a number")
    return Term(text, tuple(tuple(dict.fromkeys(slot)) for slot in slots), frozenset(open_slots))


def _simplify(text: str) -> str:
    plain = without_accents(text)
    for letter in plain:
        silent = letter.isspace() or unicodedata.category(letter).startswith("P") or letter in "<>~^®©"
        if not silent and not _TOKEN.match(letter):
            raise QueryError(
                f"{text!r}: cannot pronounce {letter!r} in English; use Latin letters, or give its --language"
            )
    return plain


def _joint(before: re.Match[str], after: re.Match[str]) -> list[str]:
    """What is said between two tokens."""
    between = before.string[before.end() : after.start()]
    if before["prefix"]:
        return [" "]
    if between == "-" and before["number"] and after["number"]:
        return [" ", " to "]
    if between == ".":
        return [" dot ", " ", " point "] if before["number"] else [" dot ", " "]
    if before["number"] and after["below"]:
        return [" and ", " "]
    if between == "/":
        return [" ", " slash "]
    return [" ", ""] if between == "-" and before["word"] and after["word"] else [" "]


def _readings(token: re.Match[str], previous: re.Match[str] | None) -> list[str]:
    match token.lastgroup:
        case "price" | "scale":
            return _money(token["currency"], token["price"], token["scale"])
        case "ordinal":
            return numbers.ordinal(int(token["ordinal"]))
        case "decade":
            return numbers.decade(token["decade"])
        case "minutes":
            return numbers.clock(token["hours"], token["minutes"])
        case "below":
            return numbers.fraction(token["above"], token["below"])
        case "minus":
            return ["minus", "negative"]
        case "number":
            return numbers.number(token[0]) + _day_of_month(token, previous)
        case "initials":
            return [token[0].replace(".", " "), token[0].replace(".", "")]
        case "prefix":
            # No reading may begin another, or a word would count twice.
            prefix = token["prefix"]
            others = [other for other in other_spellings(prefix) if not other.startswith(prefix)]
            return [prefix] * (not prefix.startswith(tuple(others))) + others
        case "symbol":
            return (_SYMBOLS | _CURRENCIES)[token[0]]
        case _:
            return _spellings(token[0]) + _expansions(token, previous)


def _money(currency: str, price: str, scale: str | None) -> list[str]:
    names = _CURRENCIES[currency]
    whole, _, cents = price.replace(",", "").partition(".")
    if scale:
        return combine(numbers.number(price) + ["a"] * (price == "1"), [_SCALES.get(scale, scale)], names)
    if len(cents) != 2 or len(whole) > 15:
        return combine(numbers.number(price) + ["a"] * (price == "1"), names)
    large, small = numbers.cardinal(int(whole or 0)), numbers.cardinal(int(cents))
    if cents == "00":
        return combine(large, names)
    if not int(whole or 0):
        return combine(small, ["cents", "pence"])
    return combine(large, names, ["and", ""], small, ["cents", "pence", ""]) + combine(large, small)


def _day_of_month(token: re.Match[str], previous: re.Match[str] | None) -> list[str]:
    if not re.fullmatch(r"[012]?\d|3[01]", token[0]):
        return []
    day = numbers.ordinal(int(token[0]))
    if previous and previous[0] in _MONTHS:
        return combine(["", "the"], day)
    following = _TOKEN.search(token.string, token.end())
    return combine(day, ["of", ""]) if following and following[0] in _MONTHS else []


def _spellings(word: str) -> list[str]:
    """In each spelling; with and without an apostrophe, unless that makes another word; and letter by letter."""
    spellings = [word, *other_spellings(word)]
    if "'" in word:
        bare = word.replace("'", "")
        spellings += [bare] if zipf([bare])[0] < _COMMON_ZIPF else []
    elif len(word) > 1:
        marked = [f"{word[:place]}'{word[place:]}" for place in range(1, len(word))]
        own, *others = zipf([word, *marked])
        spellings += [other for other, frequency in zip(marked, others, strict=True) if frequency > own + 0.8]
    stem, possessive = word.removesuffix("'s"), "'s" * word.endswith("'s")
    if stem.isalpha() and 1 < len(stem) <= _LONGEST_ACRONYM:
        spellings.append(" ".join(stem) + possessive)
    return spellings


def _expansions(token: re.Match[str], previous: re.Match[str] | None) -> list[str]:
    word = token[0]
    readings = next((group for group in _SAME_WORD if word in group), []) + _ABBREVIATIONS.get(word, [])
    if word in _WITH_STOP and token.string.startswith(".", token.end()):
        readings.append(_WITH_STOP[word])
    if previous and previous["number"]:
        readings += _UNITS.get(word, [])
    if previous and previous["word"] and len(word) > 1 and re.fullmatch(r"x{0,3}(ix|iv|v?i{0,3})", word):
        readings += numbers.roman(word)
    return readings
