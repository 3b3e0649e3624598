import os
import re
import shlex
import shutil

import pytest
import typer

from earmark.cli.app import make_app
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
    for name, command in typer.main.get_command(make_app()).commands.items():
        options = [option for parameter in command.params for option in parameter.opts if option.startswith("-")]
        assert [word for word in (f"earmark {name}", *options) if f"`{word}" not in manual] == []


def test_each_command_has_an_example_and_a_summary_that_fits(tmp_path):
    assert "...\n" not in run(tmp_path, "--help").stdout.partition("Commands:")[2]
    for name, command in typer.main.get_command(make_app()).commands.items():
        assert re.match(rf"Example: .*earmark {name}\b", command.epilog)


@pytest.mark.parametrize(
    ("typed", "offered"), [("tr", "transcript"), ("find --sou", "--sounds-like"), ("find x --format fc", "fcpxml")]
)
def test_the_shell_completes_commands_options_and_formats(tmp_path, typed, offered):
    asked = {"_EARMARK_COMPLETE": "complete_bash", "COMP_WORDS": f"earmark {typed}", "COMP_CWORD": len(typed.split())}
    assert run(tmp_path, env=os.environ | {name: str(value) for name, value in asked.items()}).stdout.split() == [
        offered
    ]


def test_every_link_in_the_manual_leads_somewhere():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    broken = [
        (page.name, target, anchor)
        for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"))
        for target, anchor in re.findall(r"\]\((?!https:)([^)#\s]*)#?([^)\s]*)\)", page.read_text())
        if not (linked := page.parent / (target or page.name)).exists() or (anchor and anchor not in anchors(linked))
    ]
    assert broken == []
