import re
import shutil

import ir_measures
import pytest

from earmark import EarmarkError
from earmark.cli.request_file import read_requests
from tests.processes import rows, run


def test_results_show_which_terms_matched_and_where(samples):
    done = run(samples, "rank", "the budgets of radio archives in Cambridge")
    times = r"        {}: 0:\d\d\.\d\n"
    voicemail = "".join(map(times.format, ("budgets", "radio", "archives")))
    score = r" +\d\.\d\d  "
    assert re.fullmatch(
        f"{score}voicemail.opus\n{voicemail}{score}lecture.opus\n{times.format('cambridge')}", done.stdout
    )
    assert (done.returncode, done.stderr) == (0, "")


def test_json_has_the_best_first(samples):
    (best,) = rows(run(samples, "rank", "Kawahara's projectors at NASA", "--json", "--limit", 1).stdout)
    assert (best["file"], best["rank"], best["terms"]) == ("lecture.opus", 1, ["kawahara", "projectors"])
    assert [match["query"] for match in best["matches"]] == ["kawahara", "projectors", "kawahara"]
    assert best["score"] > 0


def test_no_result_is_status_one(samples):
    done = run(samples, "rank", "zeppelins over Patagonia")
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith("No results. Searched")


def test_a_trec_run_is_read_by_ir_measures(samples, tmp_path):
    shutil.copytree(samples, tmp_path, dirs_exist_ok=True)
    (tmp_path / "voicemail.opus").rename(tmp_path / "100% new\nmail.opus")
    requests = "q1\tthe budget in Cambridge for tapes\nq2\tfalse alarms\n"
    done = run(tmp_path, "rank", "-f", "-", "--format", "trec", "lecture.opus", "100% new\nmail.opus", input=requests)
    answers = {"q1": {"100%25%20new%0Amail.opus": 1}, "q2": {"lecture.opus": 1}}
    assert len(done.stdout.splitlines()) == 3
    assert ir_measures.AP.calc_aggregate(answers, ir_measures.read_trec_run(done.stdout)) == 1


@pytest.mark.parametrize(
    "text",
    [
        "cats, dogs\n\n# a comment\n1,000 mice",
        "\ufeff1\tcats, dogs\r\n2\t1,000 mice\r\n",
        'id,query\n1,"cats, dogs"\n2,"1,000 mice"\n',
        "1;cats, dogs;\n;;\n2;1,000 mice;\n",
    ],
)
def test_requests_are_the_same_however_they_are_saved(tmp_path, text):
    (tmp_path / "requests").write_bytes(text.encode())
    assert read_requests(tmp_path / "requests", str) == {"1": "cats, dogs", "2": "1,000 mice"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cats\t1\tnote", "remove any other column"),
        ("My topics\n1\tcats", ":1: this line has no id"),
        ("1\tcats\n1\tdogs", ":2: the id '1' is used twice"),
    ],
)
def test_unclear_ids_are_refused(tmp_path, text, message):
    (tmp_path / "requests").write_text(text)
    with pytest.raises(EarmarkError, match=message):
        read_requests(tmp_path / "requests", str)
