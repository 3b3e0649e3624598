import shutil
import signal

import pytest

import earmark
from earmark.acoustic.encoder import Encoder
from earmark.acoustic.model import Model
from earmark.indexing.options import IndexOptions
from tests.sounds import EXAMPLES, RATE

# A background job inherits Ctrl-C as ignored, and so would the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def _own_settings(monkeypatch, tmp_path_factory):
    monkeypatch.delenv("EARMARK_INDEX", raising=False)
    monkeypatch.delenv("EARMARK_LEXICON", raising=False)
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))


@pytest.fixture(scope="session")
def encoder():
    return Encoder(Model(None, IndexOptions().tuning).prepare(lambda _: None))


@pytest.fixture
def archive(tmp_path, encoder, monkeypatch):
    """An empty archive for the files in `tmp_path`. The real model is loaded once for all tests."""
    monkeypatch.setattr("earmark.indexing.ear.Encoder", lambda _: encoder)
    return earmark.Archive(tmp_path / ".earmark")


@pytest.fixture(scope="session")
def samples(tmp_path_factory):
    """A folder with the sample recordings and their index. Tests must not change it."""
    folder = tmp_path_factory.mktemp("samples")
    shutil.copytree(EXAMPLES, folder, dirs_exist_ok=True)
    earmark.Archive(folder / ".earmark").add(folder)
    return folder


@pytest.fixture
def talks(samples, archive):
    """The sample recordings' archive. `archive` spares it loading the model."""
    return earmark.Archive(samples / ".earmark")


@pytest.fixture
def encoded(encoder, monkeypatch):
    """The length in seconds of each window that reaches the model."""
    seconds, encode = [], encoder.encode

    def counting(samples, layers):
        seconds.append(len(samples) / RATE)
        return encode(samples, layers)

    monkeypatch.setattr(encoder, "encode", counting)
    return seconds
