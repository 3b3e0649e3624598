"""Reads a grammar's lists: values, ranges of numbers, and wildcards."""

import json
from typing import Any, NamedTuple

from hassil import RangeFractionType, RangeSlotList, is_template

from earmark.query import numbers
from earmark.query.located_yaml import Part

MOST_NUMBERS = MOST_WORDS = 10_000
_RANGE_KEYS = ("step", "type", "multiplier", "fractions", "digits", "words", "words_language")


class Choice(NamedTuple):
    said: str
    place: Part
    is_template: bool
    value: Any
    """None if the words themselves are the value."""
    written: str | None = None
    context: dict[str, Any] | None = None


def read_list(part: Part) -> list[Choice] | None:
    """None for a wildcard."""
    keys = part.mapping(optional=("values", "range", "wildcard"))
    if "values" in keys:
        choices = [_choice(item) for item in keys["values"].items()]
        check_word_count(part, len({word for choice in choices for word in choice.said.lower().split()}))
        return choices
    if "range" in keys:
        given = {name: item.value() for name, item in keys["range"].mapping(("from", "to"), _RANGE_KEYS).items()}
        return number_choices(part, given)
    if "wildcard" in keys and keys["wildcard"].value() is True:
        return None
    raise part.error("a list needs `values:`, `range:` or `wildcard: true`")


def check_word_count(place: Part, count: int) -> None:
    if count > MOST_WORDS:
        raise place.error(f"a grammar may have {MOST_WORDS:,} different words; shorten its lists")


def plain_value(part: Part) -> Any:
    """One that can be printed as JSON."""
    try:
        return json.loads(json.dumps(part.value(), allow_nan=False))
    except (TypeError, ValueError) as error:
        raise part.error("this value is not text, a number or a list; put it in quotes") from error


def read_values(part: Part | None) -> dict[str, Any]:
    return {name: plain_value(item) for name, item in part.mapping().items()} if part else {}


def _choice(item: Part) -> Choice:
    if item.is_text:
        template = is_template(item.text())
        return Choice(item.text(), item, template, None if template else item.text())
    keys = item.mapping(("in",), ("out", "context", "metadata"))
    said, value = keys["in"].text(), plain_value(keys["out"]) if "out" in keys else None
    return Choice(said, keys["in"], is_template(said), value, context=read_values(keys.get("context")))


def number_choices(part: Part, given: dict[str, Any]) -> list[Choice]:
    """Each way to say each number of a range."""
    start, stop, step = given["from"], given["to"], given.get("step", 1)
    if not all(type(bound) is int and abs(bound) < 10**12 for bound in (start, stop, step)) or start > stop or step < 1:
        raise part.error("a range needs whole numbers, with `from` at most `to` and a `step` of 1 or more")
    if given.get("fractions") not in (None, *RangeFractionType):
        raise part.error("`fractions` is halves or tenths")
    if type(multiplier := given.get("multiplier", 1)) not in (int, float) or not abs(multiplier) < 1e12:
        raise part.error("`multiplier` is a number")
    fractions = given.get("fractions") and RangeFractionType(given["fractions"])
    if len(range(start, stop + 1, step)) * (1 + len(RangeFractionType.get_fractions(fractions))) > MOST_NUMBERS:
        raise part.error(f"a range may have {MOST_NUMBERS:,} numbers; narrow it, or give it a `step`")
    values = (
        round(value, 1) for value in RangeSlotList(None, start, stop, step, fraction_type=fractions).get_numbers()
    )
    return [
        Choice(said, part, False, round(value * multiplier, 10), str(value))
        for value in values
        for said in _readings(value)
    ]


def _readings(value: float) -> list[str]:
    whole, _, tenths = str(abs(value)).partition(".")
    endings = [f"point {numbers.cardinal(int(tenths))[0]}", *["and a half"] * (tenths == "5")] if tenths else [""]
    return numbers.combine(["minus", "negative"] if value < 0 else [""], numbers.cardinal(int(whole)), endings)
