import subprocess
import sys

import numpy as np
import pytest

import earmark
from earmark.errors import EarmarkError
from earmark.matching.chain import draw_chain
from tests.processes import rows, run


def false(word, **options):
    return earmark.advise(word, **options)[0].false_per_hour


def test_the_chain_has_the_transitions_of_its_counts():
    counts = np.random.default_rng(0).random((3, 3, 3)) * (np.arange(27).reshape(3, 3, 3) % 5 > 0)
    chain, seen = draw_chain(counts, 60_000), np.zeros((3, 3, 3))
    np.add.at(seen, (chain[:-2], chain[1:-1], chain[2:]), 1)
    assert seen / seen.sum(2, keepdims=True) == pytest.approx(counts / counts.sum(2, keepdims=True), abs=0.03)
    assert not seen[counts == 0].any()


def test_candidates_come_back_best_first_with_verdicts():
    advice = earmark.advise("in", ["meeting", "refrigerator"], min_score=0.05)
    assert [(one.word, one.verdict) for one in advice] == [
        ("refrigerator", "good"),
        ("meeting", "fair"),
        ("in", "poor"),
    ]


@pytest.mark.parametrize(("word", "rival"), [("meeting", "eating"), ("thirteen", "thirty"), ("Alexa", "alex")])
def test_the_everyday_words_that_are_taken_for_it_are_named(word, rival):
    (advice,) = earmark.advise(word, min_score=0.05)
    assert rival in advice.confusions
    assert word.lower() not in " ".join(advice.confusions).split()


def test_a_higher_threshold_trades_false_alarms_for_misses():
    low, middle, high = (earmark.advise("evening", min_score=score)[0] for score in (0.01, 0.1, 0.9))
    assert low.false_per_hour > middle.false_per_hour > high.false_per_hour > 0
    assert 0 < low.miss_rate < middle.miss_rate < high.miss_rate < 1


def test_a_threshold_is_found_for_a_rate_of_false_alarms():
    threshold = earmark.Advisor().predict("meeting").threshold_for(0.2)
    assert 0.17 < false("meeting", min_score=threshold) <= 0.201


def test_alternatives_add_their_false_alarms():
    assert false("meeting|evening") == pytest.approx(false("meeting") + false("evening"), rel=0.01)


def test_an_archive_teaches_its_own_words(samples):
    assert "kawahara" not in earmark.advise("Kawahama")[0].confusions
    assert earmark.advise("Kawahama", index=samples / ".earmark")[0].confusions[0] == "kawahara"


@pytest.mark.parametrize(
    ("word", "options", "cause"),
    [
        ("photo*", {}, "prefix"),
        ("東京", {}, "cannot pronounce"),
        ("a", {"min_score": 2}, "probability"),
        ("a", {"index": "nowhere"}, "no recordings"),
    ],
)
def test_what_cannot_be_advised_on_is_refused(word, options, cause):
    with pytest.raises(EarmarkError, match=cause):
        earmark.advise(word, **options)


def test_advice_does_not_load_the_acoustic_model():
    code = "import earmark, sys; earmark.advise('meeting'); sys.exit('onnxruntime' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_the_command_reads_a_list_and_draws_its_curves(tmp_path):
    done = run(tmp_path, "advise", "in", "-f", "-", "--json", "--plot", "a.svg", input="$5 or $6\nevening\n")
    assert [row["word"] for row in rows(done.stdout)][-1:] == ["in"]
    assert rows(done.stdout)[0].keys() >= {"word", "false_per_hour", "miss_rate", "confusions"}
    assert "<!-- $5 or $6 -->" in (tmp_path / "a.svg").read_text()
