import os

import pytest

from earmark.acoustic.model import Model, download
from earmark.errors import ModelError
from tests.processes import run
from tests.sounds import greeting, write


@pytest.fixture
def never_online(tmp_path):
    """The environment of a machine with empty caches and no network."""
    return os.environ | {"EARMARK_CACHE": str(tmp_path / "c"), "HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1"}


def test_a_local_copy_is_built_once_and_then_needed_no_more(tmp_path, never_online):
    write(tmp_path / "a.wav", greeting())
    first = run(tmp_path, "find", "message", "a.wav", "--model", download(), env=never_online)
    assert (first.returncode, "[message]" in first.stdout, "Building" in first.stderr) == (0, True, True)
    second = run(tmp_path, "find", "message", "a.wav", "--index", "other", env=never_online)
    assert (second.stdout, "Building" in second.stderr) == (first.stdout, False)
    for path in (tmp_path / "c").glob("*/*.weights"):
        path.write_bytes(b"cut short")
    third = run(tmp_path, "index", "a.wav", "--index", "third", env=never_online)
    assert third.returncode == 2
    assert "delete that folder to rebuild it" in third.stderr


def test_a_first_run_without_a_network_says_what_to_do(tmp_path, never_online):
    write(tmp_path / "a.wav", greeting())
    done = run(tmp_path, "find", "message", "a.wav", env=never_online)
    assert done.returncode == 2
    assert done.stderr.splitlines()[-1].endswith("go online once, or use --model DIR")


def test_a_folder_with_no_model_or_another_one_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("EARMARK_CACHE", str(tmp_path / "cache"))
    with pytest.raises(ModelError, match=r"no config\.json there"):
        Model(tmp_path, None).prepare(lambda _: None)
    for name in ("config.json", "tokenizer.json", "model.safetensors"):
        (tmp_path / name).write_text("{}")
    with pytest.raises(ModelError, match="not the weights of"):
        Model(tmp_path, None).prepare(lambda _: None)
