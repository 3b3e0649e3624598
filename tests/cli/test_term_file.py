import io
from pathlib import Path

import pytest

from earmark.cli.keywords import gather_keywords
from earmark.cli.text_file import MAX_BYTES, read_text
from earmark.errors import EarmarkError
from earmark.query.terms import parse_term


def read(tmp_path, data):
    (tmp_path / "terms.txt").write_bytes(data.encode() if isinstance(data, str) else data)
    return gather_keywords([], [tmp_path / "terms.txt"], parse_term).aliases


@pytest.mark.parametrize(
    "text",
    [
        "Zoë\n$43,000\n",
        "\ufeffZoë\r\n$43,000",
        "\n  Zoë \r\r$43,000\n\n",
        "# Names\nZoë\n$43,000\n",
        '"Zoë",\n"$43,000",\n,\n',
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(tmp_path, text):
    assert read(tmp_path, text) == {"Zoë": [], "$43,000": []}


@pytest.mark.parametrize(
    "text",
    [
        "Smith Jr\tBob\t$1,000\nZoë\n",
        "Smith Jr; Bob; $1,000\nZoë\n",
        'People\r\nName,Alias 1,Alias 2\r\nSmith Jr,Bob,"$1,000"\r\nZoë,,\r\n',
        '"Smith Jr", "Bob"\nZoë\nSmith Jr\t\t$1,000',
    ],
)
def test_further_columns_are_aliases(tmp_path, text):
    assert read(tmp_path, text) == {"Smith Jr": ["Bob", "$1,000"], "Zoë": []}


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("Zoë\nNASA, BBC\n", "terms.txt:2: ',' may be part of the term"),
        ("term\tclass\nZoë\tname\n", "terms.txt:1: the column 'class'"),
        ("Zoë\trare\nBob\trare\nAl\trare\n", "terms.txt:3: 'rare' seems to be no alias"),
        ("1,Zoë\n2,Bob\n", "terms.txt:1: '1' seems to be no alias"),
        ("Zoë\n東京\n", "terms.txt:2: .* cannot pronounce"),
        ("Zoë".encode("cp1252"), "not UTF-8"),
        ("Zoe".encode("utf-16-le"), "not UTF-8"),
        ("\n\n", "no terms"),
        pytest.param("a" * (MAX_BYTES + 1), "4 MB", id="too large"),
    ],
)
def test_an_unclear_list_is_refused_with_its_cause(tmp_path, data, cause):
    with pytest.raises(EarmarkError, match=cause):
        read(tmp_path, data)


def test_standard_input_may_be_named_twice(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"Bob\n")))
    assert [read_text(Path("-")), read_text(Path("-"))] == ["Bob\n", ""]


def test_a_title_row_is_pointed_out(tmp_path, capsys):
    read(tmp_path, "Keywords\nZoë\n")
    assert "a heading needs '# '" in capsys.readouterr().err
