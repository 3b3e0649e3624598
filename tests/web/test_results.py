import threading
from contextlib import closing

import pytest
from fastapi import HTTPException

from earmark.web import limits
from earmark.web.results import Result, Results


@pytest.fixture
def results():
    with closing(Results()) as results:
        yield results


def test_a_search_can_be_read_while_it_runs_and_stops_when_dropped(results, library):
    hits, paused, resumed, taken = library.find("Kawahara"), threading.Event(), threading.Event(), []

    def batches():
        for number in range(100):
            taken.append(number)
            if number == 3:
                paused.set()
                resumed.wait()
            yield hits

    result = results.start(Result(["Kawahara"]), batches())
    paused.wait()
    seen = result.wait(0), result.rows()["start"].tolist()
    results.drop(result.id)
    resumed.set()
    assert seen == (False, [hit.start for hit in hits] * 3)
    with pytest.raises(HTTPException, match="410"):
        result.wait(None)
    assert len(taken) == 4


def test_too_many_searches_at_once_are_refused(results):
    released = threading.Event()
    try:
        for _ in range(limits.RUNNING_SEARCHES):
            results.start(Result([]), iter(released.wait, True))
        with pytest.raises(HTTPException, match="429"):
            results.start(Result([]), [])
    finally:
        released.set()


def test_the_results_that_were_used_longest_ago_are_forgotten(results):
    used, unused = (results.start(Result([]), []) for _ in range(2))
    for _ in range(300):
        results.start(Result([]), []).wait(None)
        assert results.get(used.id) is used
    with pytest.raises(HTTPException, match="410"):
        results.get(unused.id)
