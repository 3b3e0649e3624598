"""The ways that English speakers read numbers aloud. Each function lists the likeliest reading first."""

from functools import cache
from itertools import groupby, product
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from unicode_rbnf import RbnfEngine

_MOST_DIGITS = 15  # a longer number is read digit by digit
_ROMAN = {"i": 1, "v": 5, "x": 10}
_FRACTIONS = {2: ["half"], 4: ["quarter", "fourth"]}


def combine(*parts: list[str]) -> list[str]:
    """Every way to say the parts in a row. An empty reading leaves its part out."""
    return [" ".join(filter(None, choice)) for choice in product(*parts)]


def number(written: str) -> list[str]:
    """Such as `1995`, `007`, `43,000` or `3.14`."""
    whole, point, decimals = written.partition(".")
    digits = whole.replace(",", "")
    if point:
        before = ["zero", "", "nought", "oh"] if not digits.strip("0") else number(whole)
        return combine(before, ["point"], by_digit(decimals) + (_pair(decimals) if len(decimals) == 2 else []))
    if len(digits) > _MOST_DIGITS or (digits.startswith("0") and len(digits) > 1):
        return by_digit(digits)
    if "," in whole or len(digits) < 3:
        return cardinal(int(digits))
    in_pairs = (
        combine(cardinal(int(digits[:-2])), _pair(digits[-2:])) if len(digits) <= 4 and digits[-2:] != "00" else []
    )
    return (in_pairs + cardinal(int(digits)) if len(digits) == 4 else cardinal(int(digits)) + in_pairs) + by_digit(
        digits
    )


def cardinal(value: int) -> list[str]:
    return _readings(value, "cardinal")


def ordinal(value: int) -> list[str]:
    return _readings(value, "ordinal")


def by_digit(digits: str) -> list[str]:
    readings = []
    for zero in ("zero", "oh", "o"):
        names = [zero if digit == "0" else cardinal(int(digit))[0] for digit in digits]
        repeats = [(name, len(list(same))) for name, same in groupby(names)]
        doubled = [{2: f"double {name}", 3: f"triple {name}"}.get(n, " ".join([name] * n)) for name, n in repeats]
        readings += [" ".join(names), " ".join(doubled)]
    return readings


def decade(digits: str) -> list[str]:
    """Such as `1990s` and `80s`."""
    return [reading[:-1] + "ies" if reading.endswith("y") else reading + "s" for reading in number(digits)]


def clock(hours: str, minutes: str) -> list[str]:
    hour = cardinal(int(hours)) + (cardinal(int(hours) - 12) if int(hours) > 12 else [])
    if minutes == "00":
        return combine(hour, ["o'clock", ""])
    past = {"15": ["quarter past"], "30": ["half past"]}.get(minutes, [])
    return combine(hour, _pair(minutes)) + combine(past, hour)


def fraction(above: str, below: str) -> list[str]:
    """Such as `9/11` and `3/4`."""
    readings = combine(number(above), ["", "over", "slash", "out of"], number(below))
    if not 0 < int(above) < int(below) <= 10:
        return readings
    parts = _FRACTIONS.get(int(below), ordinal(int(below)))
    if int(above) == 1:
        return combine(["one", "a"], parts) + readings
    return combine(cardinal(int(above)), [f"{part}s" for part in parts]) + readings


def roman(letters: str) -> list[str]:
    """As in "World War II" and "Henry VIII"."""
    values = [_ROMAN[letter] for letter in letters]
    value = sum(-a if a < b else a for a, b in zip(values, [*values[1:], 0], strict=True))
    return cardinal(value) + combine(["the"], ordinal(value))


def _pair(digits: str) -> list[str]:
    """The last two digits of a year or a time."""
    return combine(["oh", "o"] if digits.startswith("0") else [""], cardinal(int(digits)))


def _readings(value: int, kind: str) -> list[str]:
    by_rule = _engine().format_number(value, ruleset_names=[f"spellout-{kind}", f"spellout-{kind}-verbose"])
    readings = [" ".join(text.replace("-", " ").replace(",", " ").split()) for text in by_rule.text_by_ruleset.values()]
    if value >= 100:
        readings += [f"a {reading[4:]}" for reading in readings if reading.startswith("one ")]
    hundreds, rest = divmod(value, 100)
    if kind == "cardinal" and 10 < hundreds < 100 and hundreds % 10:
        tail = combine(["", "and"], cardinal(rest)) if rest else [""]
        readings += combine(cardinal(hundreds), ["hundred"], tail)
    return list(dict.fromkeys(readings))


@cache
def _engine() -> RbnfEngine:
    from unicode_rbnf import RbnfEngine  # noqa: PLC0415 - most terms have no digits, and start-up time counts

    return RbnfEngine.for_language("en")
