import pytest

from earmark.cli.lexicon_file import read_lexicon
from earmark.errors import QueryError
from earmark.query.reading import Reading


def read(tmp_path, text):
    (tmp_path / "names.txt").write_bytes(text.encode())
    return read_lexicon(tmp_path / "names.txt", Reading().entry_phones)


@pytest.mark.parametrize(
    "text",
    [
        "Siobhan = /ʃəvɔn/\nVan Gogh = van go, van goff\n",
        "\ufeffSiobhan\t/ʃəvɔn/\t\r\n\r\nVan Gogh\tvan go\tvan goff",
        'Name;Pronunciation\n"Siobhan";"/ʃəvɔn/"\n;\nVan Gogh;van go\nVan Gogh;van goff\n',
        "Our names\n\nNote,IPA,Name\nchecked,/ʃəvɔn/,Siobhan\n,van go,Van Gogh\nchecked,van goff,Van Gogh\n",
        "name = pronunciation\nSiobhan = /ʃəvɔn/\nVan Gogh = van go, van goff\n",
        "# Our names\nSiobhan /ʃəvɔn/\nVan Gogh,van go,van goff\n",
        'Siobhan,/ʃəvɔn/\nVan Gogh,"van go, van goff"\n',
        "Note\tName\tIPA\nchecked, twice\tSiobhan\t/ʃəvɔn/\n\tVan Gogh\tvan go; van goff\n",
    ],
)
def test_a_lexicon_reads_the_same_however_it_was_saved(tmp_path, text):
    assert read(tmp_path, text) == {"Siobhan": ["/ʃəvɔn/"], "Van Gogh": ["van go", "van goff"]}


@pytest.mark.parametrize("text", ["Smith, John = smith jon", "Smith, John\tsmith jon", '"Smith, John",smith jon'])
def test_a_name_may_have_a_comma(tmp_path, text):
    assert read(tmp_path, text) == {"Smith, John": ["smith jon"]}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Siobhan shivawn", "names.txt:1: .* no pronunciation"),
        ("\na = /S7/", "names.txt:2: .* not an IPA"),
        ("/ʃəvɔn/\tSiobhan", "names.txt:1: .* put the name first"),
        ("Al\tal\tchecked\nBo\tbow\tchecked\nCy\tsigh\tchecked", "names.txt:3: 'checked' seems to be a note"),
        ("", "no pron"),
    ],
)
def test_an_unclear_lexicon_is_refused_with_its_line(tmp_path, text, cause):
    with pytest.raises(QueryError, match=cause):
        read(tmp_path, text)
