import pytest

from earmark.errors import EarmarkError
from earmark.web import limits
from earmark.web.holdings import id_of as id_of_file
from earmark.web.server import token_for
from tests.sounds import greeting, write
from tests.web.serving import id_of, serving

TOKEN = "a-token-of-enough-letters"


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"host": "localhost:1234", "origin": "http://localhost:1234"}, 200),
        ({"host": "[::1]:1234"}, 200),
        ({"host": "rebound.example"}, 400),
        ({"host": "localhost.example"}, 400),
        ({"origin": "http://other.example"}, 403),
        ({"origin": "http://127.0.0.1:1"}, 403),
        ({"origin": "null"}, 403),
        ({"origin": "http://["}, 403),
        ({"sec-fetch-site": "cross-site"}, 403),
    ],
)
def test_only_the_pages_own_requests_are_answered(client, headers, status):
    assert client.get("api/status", headers=headers).status_code == status


def test_another_site_may_link_to_the_page_but_not_frame_it(client):
    response = client.get("", headers={"sec-fetch-site": "cross-site"})
    assert response.status_code == 200
    assert "frame-ancestors 'none'" in response.headers["content-security-policy"]


def test_any_address_but_loopback_gets_a_token():
    assert [token_for(address, None) for address in ("127.0.0.1", "::1")] == [None, None]
    assert len({token_for(address, None) for address in ("0.0.0.0", "::", "192.0.2.1")} - {None}) == 3
    with pytest.raises(EarmarkError, match="16"):
        token_for("0.0.0.0", "short")


def test_a_token_is_needed_for_everything_and_then_kept_in_a_cookie(library):
    with serving(library, token=TOKEN) as client:
        for address in ("", "?token=wrong-é", "static/js/main.js", "api/status", f"api/status?token={TOKEN}"):
            assert client.get(address).status_code == 401
        assert client.get("api/status", headers={"authorization": f"Bearer {TOKEN}"}).status_code == 200
        assert TOKEN not in str(client.get(f"?token={TOKEN}", follow_redirects=True).url)
        assert client.get("api/status").status_code == 200


@pytest.mark.parametrize(
    ("address", "most", "cause"), [("like", limits.EXAMPLE_BYTES, "25 MB"), ("names", limits.BODY_BYTES, "256 KB")]
)
def test_a_large_body_is_refused_whether_or_not_it_states_its_size(client, address, most, cause):
    for content in (bytes(most + 1), iter([bytes(most), b" "])):
        response = client.post(f"api/{address}", content=content)
        assert response.status_code == 413
        assert cause in response.json()["detail"]


def test_only_indexed_recordings_are_served(client, collection):
    others = [id_of_file(collection / name) for name in ("secret.txt", "broken.mp3", ".earmark/catalogue.sqlite")]
    for recording in [*others, "lecture.opus", "..%2F..%2Fsecret.txt"]:
        for part in ("media", "preview", "waveform", "words"):
            assert client.get(f"api/recordings/{recording}/{part}").status_code == 404
    assert client.get("static/..%2Fapp.py").status_code == 404


def test_a_document_that_takes_a_recordings_name_is_not_served(archive, tmp_path):
    archive.add(file := write(tmp_path / "talk.wav", greeting()))
    file.write_text("a secret")
    with serving(archive) as client:
        response = client.get(f"api/recordings/{id_of(client, 'talk')}/media")
    assert response.status_code == 404
    assert "not a recording" in response.json()["detail"]
