import pytest

import earmark
from earmark.errors import EarmarkError
from tests.commands import write_grammar
from tests.processes import rows, run
from training.corpus import ROOT

NO_NO_NO = ROOT / "tests" / "data" / "no-no-no.opus"


def test_a_word_said_three_times_running_fires_three_times(archive):
    archive.add(NO_NO_NO)
    hits, events = archive.find("no"), list(earmark.Listener("no").listen(NO_NO_NO))
    assert len(hits) == 3
    assert [event.start for event in events] == pytest.approx([hit.start for hit in hits], abs=0.2)


def test_each_phrase_gets_the_threshold_for_its_rate(archive):
    short, long = earmark.Listener(["cat", "refrigerator"], false_per_hour=0.1).advice
    assert short.min_score > 10 * long.min_score
    assert 0.08 < short.false_per_hour <= 0.101


def test_live_advice_is_what_the_listener_expects(archive):
    assert earmark.Listener("meeting").advice == earmark.advise("meeting", live=True) != earmark.advise("meeting")


@pytest.mark.parametrize(("words", "rate", "cause"), [("cat", 0, "more than 0"), ("photo*", 1, "typed in full")])
def test_a_rate_that_cannot_be_met_is_refused(words, rate, cause):
    with pytest.raises(EarmarkError, match=cause):
        earmark.Listener(words, false_per_hour=rate)


def test_listen_warns_of_a_poor_phrase_only(tmp_path):
    warnings = run(tmp_path, "listen", "--word", "no", "--word", "refrigerator", NO_NO_NO).stderr
    assert "'no' is a poor wake phrase" in warnings
    assert "refrigerator" not in warnings


def test_a_grammar_s_clashes_are_reported(tmp_path):
    lists = {"town": {"values": ["Philadelphia", "Lester", "Leicester"]}}
    sentences = ("please turn the heating on", "please turn the meeting on", "thank you", "book a flight to {town}")
    clashes = rows(
        run(tmp_path, "advise", "--json", "--grammar", write_grammar(tmp_path, *sentences, lists=lists)).stdout
    )
    found = {frozenset([one["text"], one["rival"]]) for one in clashes}
    assert found == {frozenset(sentences[:2]), frozenset(["lester", "leicester"]), frozenset(["thank you", None])}
