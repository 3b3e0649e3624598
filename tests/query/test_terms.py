import numpy as np
import pytest

from earmark.errors import QueryError
from earmark.query.graph import compile_term
from earmark.query.terms import parse_term
from earmark.spelling import letter_codes


def accepts(term, spoken):
    graph, nodes = compile_term(parse_term(term)).exact, {0}
    for letter in letter_codes(f" {spoken}"):
        nodes = set(graph.targets[np.isin(graph.sources, list(nodes)) & (graph.replace[:, letter] > 0)])
    return any(graph.final[node] for node in nodes)


@pytest.mark.parametrize(
    ("term", "spoken"),
    [
        ("Zoë", ["zoe", "zoe's"]),
        ("Straße Łódź", ["strasse lodz"]),
        ("O\u2019Brien", ["o'brien", "obrien"]),
        ("dont", ["don't"]),
        ("colour", ["colour", "color"]),
        ("Labor Organization", ["labour organisation", "labor organisation"]),
        ("grey centres travelled", ["gray centers traveled"]),
        ("pediatric defense program", ["paediatric defence programme"]),
        ("\u201ce-mail,\u201d", ["email", "e mail"]),
        ("Mr. Smith", ["mister smith", "mr smith"]),
        ("mister", ["mr"]),
        ("Dr. Who", ["doctor who", "dr who"]),
        ("St. Louis", ["saint louis"]),
        ("Gen. Lee", ["general lee"]),
        ("BBC", ["b b c", "bbc"]),
        ("nasa's", ["nasa's", "n a s a's"]),
        ("U.S.A.", ["u s a", "usa"]),
        ("AT&T", ["a t and t"]),
        ("1995", ["nineteen ninety five", "one thousand nine hundred and ninety five", "one nine nine five"]),
        ("2005", ["two thousand and five", "two thousand five", "twenty oh five"]),
        ("105", ["a hundred and five", "one hundred five", "one oh five"]),
        ("1,500", ["fifteen hundred", "one thousand five hundred"]),
        ("007", ["double oh seven", "zero zero seven"]),
        ("3rd", ["third"]),
        ("21st", ["twenty first"]),
        ("$43,000", ["forty three thousand dollars"]),
        ("£4.50", ["four pounds fifty", "four pounds and fifty pence", "four fifty"]),
        ("$2.5bn", ["two point five billion dollars"]),
        ("$1 million", ["a million dollars"]),
        ("COVID-19", ["covid nineteen"]),
        ("3.14", ["three point one four"]),
        ("0.5%", ["point five percent", "zero point five per cent"]),
        ("-5°", ["minus five degrees"]),
        ("1980s", ["nineteen eighties"]),
        ("10:30", ["ten thirty", "half past ten"]),
        ("9/11", ["nine eleven"]),
        ("1½", ["one and a half"]),
        ("1939\u20131945", ["nineteen thirty nine to nineteen forty five"]),
        ("May 5", ["may fifth", "may the fifth"]),
        ("4 July", ["fourth of july"]),
        ("Henry VIII", ["henry the eighth"]),
        ("R2D2", ["r two d two"]),
        ("5 km", ["five kilometers"]),
        ("example.com", ["example dot com"]),
    ],
)
def test_a_term_has_its_spoken_forms(term, spoken):
    assert [form for form in spoken if not accepts(term, form)] == []
    assert parse_term(term.upper()).slots == parse_term(term.lower()).slots


@pytest.mark.parametrize(
    ("term", "spoken"),
    [
        ("roam", "roaming"),
        ("we'll", "well"),
        ("well", "we'll"),
        ("1995", "nineteen ninety"),
        ("gen", "general"),
        ("four", "for"),
        ("morning", "mourning"),
        ("refilled", "refiled"),
        ("voter", "votre"),
    ],
)
def test_other_words_are_not_forms(term, spoken):
    assert not accepts(term, spoken)


@pytest.mark.parametrize(
    ("term", "cause"),
    [
        ("pho*to", "rest of a word"),
        ("p*", "rest of a word"),
        ("19*", "rest of a word"),
        ("東京", "cannot pronounce '東'"),
        ("Москва", "Latin letters"),
        ("ok 👍", "cannot pronounce"),
        ("", "nothing to pronounce"),
        (" ?! ", "nothing to pronounce"),
        ("a" * 501, "500 characters"),
    ],
)
def test_a_term_that_cannot_be_spoken_gets_a_message(term, cause):
    with pytest.raises(QueryError, match=cause):
        parse_term(term)


def test_any_text_compiles_or_is_refused():
    random, compiled = np.random.default_rng(0), 0
    parts = [*"0123456789 .,:/-'$£%&#+é€½", "st", "s", "k", "may", "ii", "dr", "00", "million", "\t", "x" * 9, "9" * 20]
    for _ in range(600):
        text = "".join(random.choice(parts, random.integers(1, 9)))
        try:
            term = parse_term(text)
        except QueryError:
            continue
        assert accepts(text, term.forms(1)[0]), text
        compiled += 1
    assert compiled > 400


def test_many_numbers_make_a_small_graph():
    assert len(compile_term(parse_term("1995 " * 40)).exact.sources) < 10_000
