import re
import shlex
import shutil

import pytest
import typer

from earmark.cli.app import app
from tests.processes import run
from training.corpus import ROOT


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_the_first_command_of_the_readme_prints_what_it_shows(checkout):
    done = run(checkout, *shlex.split(blocks("README.md", "sh")[0].rpartition("/earmark ")[2]))
    assert re.sub(r"\d", "0", done.stdout) == re.sub(r"\d", "0", blocks("README.md", "text")[0])


def test_the_library_example_runs(checkout, archive, capsys):
    exec(blocks("docs/library.md", "python")[0], {})
    assert capsys.readouterr().out.count("lecture.opus") == 2


def test_every_command_and_option_is_in_the_manual():
    manual = (ROOT / "docs" / "commands.md").read_text()
    for name, command in typer.main.get_command(app).commands.items():
        options = [option for parameter in command.params for option in parameter.opts if option.startswith("-")]
        assert [word for word in (f"earmark {name}", *options) if f"`{word}" not in manual] == []
