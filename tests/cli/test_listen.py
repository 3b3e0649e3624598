import json
import shlex
import sys

import pytest

from earmark.cli.actions import Action
from earmark.errors import EarmarkError
from earmark.records import Event
from tests.commands import SLIDES, as_pcm, in_a_room, said
from tests.processes import rows, run
from tests.sounds import write

PYTHON = shlex.quote(sys.executable)


def test_a_file_and_standard_input_give_the_same_events_and_a_bad_file_is_named(tmp_path):
    sound = in_a_room(said("back"), 1, said("near miss"), 1)
    write(tmp_path / "talk.wav", sound)
    arguments = ("listen", "missing.wav", "talk.wav", "-", "--grammar", SLIDES, "--json", "--explain", "--channels", 2)
    done = run(tmp_path, *arguments, input=as_pcm(sound.repeat(2)), text=False)
    events = [(event["file"], event["slots"], event["emitted"]) for event in rows(done.stdout) if event["accepted"]]
    assert events == [(file, {"count": 2}, events[0][2]) for file in ("talk.wav", None)]
    assert (done.returncode, b"missing.wav: cannot be read" in done.stderr) == (2, True)


def test_the_slide_controller_is_run_for_a_command(tmp_path):
    write(tmp_path / "talk.wav", said("back"))
    controller = f"{PYTHON} {shlex.quote(str(SLIDES.with_suffix('.py')))} --print"
    done = run(tmp_path, "listen", "talk.wav", "--grammar", SLIDES, "--run", controller)
    event, keys = done.stdout.splitlines()
    assert (done.returncode, event.endswith(" back count=2"), keys) == (0, True, "Page_Up Page_Up")


def test_slots_reach_the_program_as_text(tmp_path, capfd):
    (script := tmp_path / "show.py").write_text(
        "import json, os, sys; print(json.dumps([*sys.argv[1:], os.environ['EARMARK_SLOT_MY_SONG']]))"
    )
    song = f"it's $(touch {tmp_path}/made); {{intent}}"
    action = Action(f"{PYTHON} {script} {{intent}} --song={{my-song}} {{absent}}", keep_stdout=False)
    action.start(Event(None, 0, 1, 1, "play", {"my-song": song}, 1, "", True, ""))
    action.wait()
    assert json.loads(capfd.readouterr().out) == ["play", f"--song={song}", "", song]
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("sh -c 'play {song}'", "whole argument"),
        ("echo {song} | cat", "no shell"),
        ("{song}", "not a program"),
        ("echo 'a", "quotes"),
        ("echo {sung}", "no field {sung}"),
    ],
)
def test_a_command_that_cannot_be_run_safely_is_refused(command, cause):
    with pytest.raises(EarmarkError, match=cause):
        Action(command, keep_stdout=False).check_fields({"song"})


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["listen", "a.wav"], "nothing to listen for"),
        (["listen", "a.wav", "--grammar", "none.yaml"], "none.yaml: cannot be read"),
        (["listen", "a.wav", "--word", "go", "--magic", "hey"], "give a --grammar"),
        (["fillers", "none.txt"], "none.txt: cannot be read"),
    ],
)
def test_a_mistake_gets_one_line(tmp_path, arguments, cause):
    done = run(tmp_path, *arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n"), cause in done.stderr) == (2, "", 1, True)


def test_fillers_reads_text_as_it_is_saved(tmp_path):
    (tmp_path / "talk.txt").write_text("You know, RED.\n\nyou know blue\nYou know red\n", "utf-8-sig", newline="\r\n")
    (tmp_path / "task.txt").write_text("Red\n")
    assert run(tmp_path, "fillers", "talk.txt", "--mask", "task.txt").stdout == "know\nyou know\n"
