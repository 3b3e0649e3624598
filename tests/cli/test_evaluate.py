import json
import sys
from xml.etree import ElementTree

import pytest
import xmlschema

from earmark import EarmarkError
from tests.processes import run
from training.corpus import DATA

SUBTITLES = """1
00:00:00,000 --> 00:00:11,000
Good morning, and welcome to the third lecture on searching speech.
In 1995, a team in Cambridge showed how to find video mail by its soundtrack.

2
00:00:11,000 --> 00:00:22,000
A few years later, Dr. Kawahara taught a zeppelin to ignore everything but commands.
Kawahara's idea was to model the filler phrases that people use when they talk.
"""
KWLIST = """<?xml version="1.0" encoding="UTF-8"?>
<kwlist ecf_filename="e" version="1" language="english" encoding="UTF-8" compareNormalize="lowercase">
  <kw kwid="A&amp;&quot;&lt;1"><kwtext>Cambridge</kwtext></kw>
  <kw kwid="2"><kwtext>zeppelin</kwtext></kw>
  <kw kwid="3"><kwtext>Cambridge</kwtext></kw>
</kwlist>
"""


@pytest.fixture
def subtitles(tmp_path):
    """They have a zeppelin where the lecture has a slide projector, and lack its last sentence."""
    (tmp_path / "lecture.en.srt").write_text(SUBTITLES)
    return tmp_path / "lecture.en.srt"


@pytest.fixture(scope="module")
def nist(samples, tmp_path_factory):
    """A folder with a kwlist, and the kwslist that `find` writes for it."""
    folder = tmp_path_factory.mktemp("nist")
    (folder / "kwlist").write_text(KWLIST)
    (folder / "kwslist").write_text(run(samples, "find", "-f", folder / "kwlist", "--format", "kwslist").stdout)
    return folder


def test_hits_are_judged_against_the_reference(talks, subtitles):
    result = talks.evaluate(subtitles, terms=["Kawahara", "1995", "zeppelin", "projector", "NASA"])
    counts = {term.term: (term.occurrences, term.correct, term.false_alarms) for term in result.by_term}
    assert counts == {
        "Kawahara": (1, 1, 0),  # the possessive is neither right nor wrong
        "1995": (1, 1, 0),
        "zeppelin": (1, 0, 0),
        "projector": (0, 0, 1),
        "NASA": (0, 0, 0),  # the voicemail has no reference, and is not searched
    }
    assert result.atwv == pytest.approx(2 / 3)


def test_an_ecf_narrows_the_test_to_the_segments_wholly_in_it(talks, subtitles, tmp_path):
    excerpt = '<excerpt audio_filename="lecture.wav" channel="1" tbeg="0" dur="16" source_type="bnews"/>'
    (tmp_path / "ecf").write_text(f"<ecf>{excerpt}</ecf>")
    result = talks.evaluate(subtitles, terms=["Cambridge", "zeppelin", "Kawahara", "projector"], ecf=tmp_path / "ecf")
    assert (result.seconds, result.occurrences, result.atwv, result.absent_false_alarms) == (16, 1, 1, 0)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("other\t0\t1\tword", "no indexed recording, such as 'other'"),
        ("lecture\t1000\t9000\tword", "check that its times are seconds"),
        ("lecture\t0\t1\tword\nlecture.opus\t0\t1\tword", "give one of them"),
    ],
)
def test_a_reference_that_does_not_fit_the_recordings_is_refused(talks, tmp_path, rows, message):
    (tmp_path / "x.tsv").write_text(rows)
    with pytest.raises(EarmarkError, match=message):
        talks.evaluate(tmp_path / "x.tsv")


def test_a_missing_extra_gives_the_install_line(talks, subtitles, monkeypatch):
    monkeypatch.setitem(sys.modules, "pysubs2", None)
    with pytest.raises(EarmarkError, match=r"pip install '\.\[eval\]'"):
        talks.evaluate(subtitles)


def test_the_command_draws_its_own_terms_and_plots_the_curves(samples, subtitles, tmp_path):
    (tmp_path / "lost.srt").write_text(SUBTITLES)
    done = run(samples, "eval", tmp_path, "--by-term", "--plot", tmp_path / "curves.svg")
    assert done.returncode == 0
    assert "left out 1 that the index lacks, such as lost" in done.stderr
    assert all(text in done.stdout for text in ("ATWV", "figure of merit", "homophone", "Recommended threshold"))
    assert "     1      0      0   0.0000  zeppelin\n" in done.stdout
    assert "     1      1      0   1.0000  soundtrack\n" in done.stdout
    assert all(title in (tmp_path / "curves.svg").read_text() for title in ("ROC", "DET"))


def test_a_kwslist_from_find_is_scored_by_eval(nist):
    assert [each.get("kwid") for each in ElementTree.parse(nist / "kwslist").getroot()] == ['A&"<1', "3", "2"]
    start = ElementTree.parse(nist / "kwslist").find(".//kw[@decision='YES']").get("tbeg")
    assert 5 < float(start) < 10
    (nist / "rttm").write_text(
        f"LEXEME lecture 1 {start} 0.5 cambridge lex A <NA>\nLEXEME lecture 1 20 1 zeppelin lex A <NA>\n"
    )
    (nist / "ecf").write_text(
        '<ecf><excerpt audio_filename="lecture.opus" channel="1" tbeg="0" dur="25" source_type="bnews"/></ecf>'
    )
    options = [word for name in ("ecf", "kwlist", "rttm", "kwslist") for word in (f"--{name}", name)]
    result = json.loads(run(nist, "eval", *options, "--json").stdout)
    assert (result["atwv"], result["mtwv"]) == pytest.approx((2 / 3, 2 / 3))


@pytest.mark.skipif(not (DATA / "nist").is_dir(), reason="needs NIST's schemas in EARMARK_DATA")
def test_the_kwslist_is_valid(nist):
    xmlschema.validate(nist / "kwslist", DATA / "nist" / "kwslist.xsd")
