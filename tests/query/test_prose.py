import pytest

from earmark import EarmarkError
from earmark.query.prose import request_terms
from earmark.query.reading import Reading


@pytest.mark.parametrize(
    ("request_text", "terms"),
    [
        ("What's the budget for Zoë\u2019s projects, and which project isn't late?", "budget, zoë, projects, late"),
        ('a meeting about "The Who" in the US', "meeting, the who, us"),
        ("THE BUDGET FOR US", "budget"),
        ("$43,000 or 15% at 10:30 on COVID-19.", "$43,000, 15%, 10:30, covid-19"),
        ("N.A.S.A. and R&D: colour|hue, photo*, video-mail", "n.a.s.a, r&d, colour|hue, photo*, video, mail"),
        ("a *very* big* deal, plan B*", "big*, deal, plan, b"),
    ],
)
def test_a_request_keeps_one_term_for_each_stem(request_text, terms):
    assert ", ".join(request_terms(request_text, Reading().read)) == terms


@pytest.mark.parametrize(
    ("request_text", "message"),
    [
        ("to be or not to be", "no words but stop words"),
        ("", "no words but stop words"),
        ("word " * 2001, "10,000 characters"),
        (" ".join(map(str, range(201))), "200 terms"),
        ("budget бюджет", "cannot pronounce"),
    ],
)
def test_a_request_that_cannot_be_answered_says_why(request_text, message):
    with pytest.raises(EarmarkError, match=message):
        request_terms(request_text, Reading().read)
