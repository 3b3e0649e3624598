import re
import shutil

from tests.processes import rows, run
from tests.sounds import EXAMPLES, HOMOPHONES


def test_like_prints_each_clip_as_its_own_query(samples):
    clips = ["lecture.opus@0:13.4-0:14.2", "voicemail.opus@2.2-4"]
    hits = rows(run(samples, "like", *clips, "--json").stdout)
    assert [(hit["query"], hit["file"]) for hit in hits] == [
        *[(clips[0], "lecture.opus")] * 2,
        (clips[1], "voicemail.opus"),
    ]
    done = run(samples, "like", clips[0], "--in", "voicemail.opus")
    assert (done.returncode, done.stdout, "No hits" in done.stderr) == (1, "", True)
    assert len(run(samples, "like", clips[0], "--top", 4, "--json").stdout.splitlines()) == 4


def test_partial_shows_the_section_of_the_clip(samples):
    done = run(samples, "like", HOMOPHONES, "--partial")
    assert re.search(
        r"lecture.opus\n +0:1[34]\.\d  [01]\.\d\d  \(0:0\d\.\d-0:\d\d\.\d\) .*\[.*slide projector", done.stdout
    )


def test_repeats_prints_spans_that_like_accepts(archive, tmp_path):
    archive.add(*(shutil.copy(path, tmp_path) for path in (EXAMPLES / "lecture.opus", HOMOPHONES)))
    heading, *lines = run(tmp_path, "repeats", ".").stdout.splitlines()
    assert re.match("2 times: .*slide projector", heading)
    assert run(tmp_path, "like", lines[0].split()[-1], "-l").stdout == "homophones.opus\nlecture.opus\n"
    done = run(tmp_path, "repeats", "lecture.opus")
    assert (done.returncode, "Nothing is repeated" in done.stderr) == (1, True)


def test_find_reads_a_lexicon_and_transcript_prints_phones(samples, tmp_path):
    (tmp_path / "names.txt").write_text("Qzx = /ˈnæsə/\n", "utf-8")
    assert "[nasa]" in run(samples, "find", "Qzx", "--lexicon", tmp_path / "names.txt").stdout
    assert "ɡ ʊ d m" in run(samples, "transcript", "lecture.opus", "--phones").stdout
