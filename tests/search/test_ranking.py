import math
import shutil
from pathlib import Path

import pytest

from earmark import EarmarkError, Entry, Hit, State, Status
from earmark.search.ranking import Ranker
from earmark.weighting import LENGTH_SHARE, SAID_PER_MISSED, SATURATION
from tests.sounds import EXAMPLES


def hit(term, file, start=1.0, score=1.0):
    return Hit(term, Path(file), 0, None, start, start + 1, score, score >= 0.5, term, (0, len(term)))


def rank(hits, seconds, **options):
    status = Status(tuple(Entry(Path(file), State.INDEXED, length) for file, length in seconds.items()))
    by_term = [[each for each in hits if each.query == term] for term in dict.fromkeys(each.query for each in hits)]
    return Ranker(**options).rank("request", by_term, status)


FOUR = dict.fromkeys("abcd", 60.0)
HITS = [hit("cat", "a"), hit("cat", "a", 5), hit("cat", "b"), hit("dog", "b"), hit("dog", "c", score=0.25)]


def scores(results):
    return {result.file.name: result.score for result in results}


def test_the_papers_weightings_count_accepted_terms():
    assert scores(rank(HITS, FOUR, weighting="coordination")) == {"b": 2, "a": 1}
    assert scores(rank(HITS, FOUR, weighting="idf")) == pytest.approx({"b": math.log(8), "a": math.log(2)}, abs=1e-6)


def test_bm25_is_the_usual_on_sure_hits_and_gives_a_weak_one_a_part():
    def share(count, holding, length):
        rarity = math.log(1 + (4 - holding + 0.5) / (holding + 0.5))
        return rarity * count * (SATURATION + 1) / (count + SATURATION * (1 - LENGTH_SHARE + LENGTH_SHARE * length))

    results = rank(HITS, {"a": 120, "b": 30, "c": 60, "d": 30})
    odds = SAID_PER_MISSED * 4 / 1.75
    belief = math.log(1 + odds / 4) / math.log(1 + odds)
    expected = {"a": share(2, 2, 2), "b": share(1, 2, 0.5) + share(1, 1.25, 0.5), "c": belief * share(1, 1.25, 1)}
    assert scores(results) == pytest.approx(expected, abs=1e-6)


def test_weak_candidates_alone_are_listed_only_on_request():
    faint, doubtful = hit("dog", "d", score=0.01), hit("dog", "c", score=0.25)
    assert list(scores(rank([*HITS, faint], FOUR))) == ["b", "a", "c"]
    assert rank([doubtful, faint], FOUR) == []
    results = rank([doubtful, faint], FOUR, include_weak=True)
    assert [result.matches for result in results] == [(doubtful,), (faint,)]


def test_passages_are_where_the_terms_come_together_and_never_overlap():
    hits = [hit("cat", "a", 5), hit("cat", "a", 295), hit("dog", "a", 310), hit("dog", "a", 3609)]
    results = rank(hits, {"a": 3610.0}, passages=True, weighting="coordination")
    assert [(result.start, result.end, result.terms) for result in results] == [
        (270, 330, ("cat", "dog")),
        (0, 60, ("cat",)),
        (3570, 3610, ("dog",)),
    ]
    assert [result.rank for result in rank(hits, {"a": 3610.0}, passages=True, limit=2)] == [1, 2]


def test_weights_follow_the_archive_as_it_grows(archive, tmp_path):
    shutil.copy(EXAMPLES / "voicemail.opus", tmp_path)
    archive.add(tmp_path)
    assert [result.score for result in archive.rank("budgets", weighting="idf")] == [0]
    shutil.copy(EXAMPLES / "lecture.opus", tmp_path)
    archive.add(tmp_path)
    assert scores(archive.rank("budgets", weighting="idf")) == pytest.approx({"voicemail.opus": math.log(2)}, abs=1e-6)


@pytest.mark.parametrize("options", [{"weighting": "tfidf"}, {"limit": 0}])
def test_a_bad_option_is_refused(talks, options):
    with pytest.raises(EarmarkError):
        talks.rank("budget", **options)
