import re

import pytest

from earmark import EarmarkError
from earmark.evaluation.nist import read_ecf, score_kwslist
from training.corpus import DATA

ECF = '<ecf><excerpt audio_filename="audio/a.sph" channel="1" tbeg="0" dur="1000.4" source_type="bnews"/></ecf>'


@pytest.fixture
def score(tmp_path):
    def scored(term, words, hits=(), *, normalize="lowercase", **files):
        """A word is its start, text, kind and speaker, and lasts half a second. A hit is its start and decision."""
        found = "".join(f'<kw file="a" channel="1" tbeg="{t}" dur="0.5" score="1" decision="{d}"/>' for t, d in hits)
        texts = {
            "ecf": ECF,
            "kwlist": f'<kwlist compareNormalize="{normalize}"><kw kwid="1"><kwtext>{term}</kwtext></kw></kwlist>',
            "rttm": "".join(re.sub(r"(\S+) (.*)", r"LEXEME a 1 \1 0.5 \2 <NA>\n", word) for word in words),
            "kwslist": f'<kwslist><detected_kwlist kwid="1">{found}</detected_kwlist></kwslist>',
        }
        for name, text in (texts | files).items():
            (tmp_path / name).write_text(text)
        return score_kwslist(**{name: tmp_path / name for name in texts})

    return scored


@pytest.mark.skipif(not (DATA / "nist").is_dir(), reason="needs NIST's case in EARMARK_DATA")
def test_the_official_report_is_reproduced():
    case = DATA / "nist" / "case"
    result = score_kwslist(
        ecf=f"{case}.ecf.xml", kwlist=f"{case}.kwlist.xml", rttm=f"{case}.rttm", kwslist=f"{case}.kwslist.xml"
    )
    report = case.with_suffix(".expected.txt").read_text()
    summary = [float(cell) for cell in re.search(r"\| +Occurrence \|(.+)\|", report)[1].split("|")]
    assert [summary[n] for n in (0, 1, 4, 6, 7, 8, 9, 10, 14, 15)] == [
        *(result.terms, result.occurrences, result.correct, result.false_alarms, result.misses),
        *(result.actual.p_false_alarm, round(result.actual.p_miss, 3), round(result.atwv, 4)),
        *(round(result.mtwv, 4), result.mtwv_threshold),
    ]
    for term in result.by_term:
        cells = [cell.strip() for cell in re.search(rf"{term.kwid} +\|(.+)", report)[1].split("|")]
        assert (cells[0], int(cells[1] or 0), int(cells[2] or 0)) == (term.term, term.occurrences, term.correct)


def test_a_false_alarm_costs_by_whole_seconds_and_a_no_costs_nothing(score):
    result = score("cat", ["1 cat lex A", "5 cat lex A"], [(1, "YES"), (5, "NO"), (9, "YES"), (20, "NO")])
    assert result.atwv == pytest.approx(0.5 - 999.9 / (1000 - 2))


@pytest.mark.parametrize(
    ("second", "occurs"),
    [
        (["11 cat lex A"], True),
        (["11.01 cat lex A"], False),
        (["10.5 cat lex B"], False),
        (["10.5 yes lex B", "11 cat lex A"], True),
        (["10.5 big lex A", "11 cat lex A"], False),
        (["11 uh fp A", "12 ca- frag A", "13 cat lex A"], True),
        (["10.5 cat frag A"], False),
    ],
)
def test_a_phrase_is_one_speakers_and_has_no_pause_over_half_a_second(score, second, occurs):
    result = score("black cat", [*second, "10 black lex A", "1 black lex A", "1.5 cat lex A"])
    assert result.occurrences == 1 + occurs


@pytest.mark.parametrize(("normalize", "count"), [("lowercase", 2), ("", 1)])
def test_case_matters_unless_the_list_says_otherwise(score, normalize, count):
    assert score("Cat", ["1 Cat lex A", "5 cat lex A"], normalize=normalize).occurrences == count


def test_what_is_not_wholly_in_an_excerpt_is_left_out(score):
    result = score("cat", ["1 cat lex A", "1000 cat lex A"], [(1, "YES"), (1000, "YES"), (2000, "YES")])
    assert (result.occurrences, result.correct, result.false_alarms) == (1, 1, 0)


def test_a_call_counts_once_whether_its_sides_are_channels_or_files(tmp_path):
    sides = [("a", 1, "cts"), ("a", 2, "cts"), ("in", 1, "splitcts"), ("out", 1, "splitcts")]
    excerpt = '<excerpt audio_filename="{}" channel="{}" tbeg="0" dur="100" source_type="{}"/>'
    (tmp_path / "ecf").write_text(f"<ecf>{''.join(excerpt.format(*side) for side in sides)}</ecf>")
    assert read_ecf(tmp_path / "ecf").seconds == 200


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"ecf": '<!DOCTYPE ecf [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><ecf>&b;</ecf>'}, "ecf:1: entities are not"),
        ({"ecf": "<ecf>"}, "not well-formed"),
        ({"ecf": "<kwlist/>"}, "<ecf> was expected"),
        ({"ecf": ECF.replace('dur="1000.4"', "")}, "'dur' is missing"),
        ({"ecf": ECF.replace("1000.4", "nan")}, "'nan' is not a number"),
        ({"ecf": ECF.replace("a.sph", "b.sph")}, "none of its words is within"),
        ({"rttm": "\nLEXEME a 1 0 1 cat"}, "rttm:2: a LEXEME has 9 or 10 fields"),
        ({"rttm": "SPEAKER a 1 0 1 <NA> <NA> A <NA>"}, "no LEXEME lines"),
        ({"kwslist": '<kwslist><detected_kwlist kwid="2"><kw/></detected_kwlist></kwslist>'}, "'2' is not in kwlist"),
        ({"kwlist": '<kwlist><kw kwid="1"/></kwlist>'}, "has no <kwtext>"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(score, files, message):
    with pytest.raises(EarmarkError, match=message):
        score("cat", ["1 cat lex A"], **files)
