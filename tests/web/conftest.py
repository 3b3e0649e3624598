import pytest

import earmark
from tests.web.collection import fill
from tests.web.serving import serving


@pytest.fixture(scope="session")
def collection(tmp_path_factory, encoder):
    fill(folder := tmp_path_factory.mktemp("collection"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("earmark.indexing.ear.Encoder", lambda _: encoder)
        earmark.Archive(folder / ".earmark").add(folder)
    (folder / "unplugged.wav").unlink()
    return folder


@pytest.fixture(scope="session")
def library(collection):
    return earmark.Archive(collection / ".earmark")


@pytest.fixture(scope="module")
def _server(library):
    with serving(library) as client:
        yield client


@pytest.fixture
def client(_server, library, archive):
    """Of the collection, with nothing decided. `archive` spares it loading the model."""
    yield _server
    (library.index / "decisions.sqlite").unlink(missing_ok=True)
