import pytest

from earmark.cli.listening import read_fillers
from earmark.errors import EarmarkError


def read(tmp_path, data):
    (tmp_path / "fillers.txt").write_bytes(data)
    return read_fillers(tmp_path / "fillers.txt")


def test_comments_and_blank_lines_are_no_fillers(tmp_path):
    assert read(tmp_path, b"# From our meetings\r\nyou know\r\n\r\nsort of") == ["you know", "sort of"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b" \n", "no phrases"), (b'{"phrase": "you know"}\n', "JSON"), ("you know".encode("utf-16-le"), "not UTF-8")],
)
def test_what_is_no_list_of_phrases_is_refused(tmp_path, data, cause):
    with pytest.raises(EarmarkError, match=cause):
        read(tmp_path, data)
