import os
import shutil

import earmark
from tests.sounds import greeting, join, silence, welcome, write
from tests.web.serving import get, hits_of, serving


def decide(client, hit, decision):
    response = client.put("api/decisions", json=hit | {"decision": decision})
    assert response.status_code == 204, response.text


def decided(client, term):
    return [hit["decision"] for hit in hits_of(get(client, "find", q=term))]


def test_a_decision_is_of_one_hit_of_one_term_and_can_be_changed(client):
    first, second = hits_of(get(client, "find", q="Kawahara"))
    decide(client, first, "discard")
    decide(client, first, "keep")
    decide(client, second, "discard")
    assert decided(client, "KAWAHARA") == ["keep", "discard"]
    assert decided(client, "Doctor Kawahara") == [None]
    assert hits_of(get(client, "kept")) == [first | {"decision": "keep"}]
    decide(client, first, None)
    assert get(client, "status")["kept"] == 0
    assert "nothing to export" in client.get(f"api/results/{get(client, 'kept')['id']}/export?format=csv").text


def test_decisions_survive_reindexing_a_shift_and_a_move(archive, tmp_path):
    sound = join(greeting(), greeting())
    archive.add(file := write(tmp_path / "talk.wav", sound))
    with serving(archive) as client:
        decide(client, hits_of(get(client, "find", q="archive"))[1], "keep")
        archive.add(write(file, join(silence(0.16), sound)))
        assert decided(client, "archive") == [None, "keep"]

        decide(client, hits_of(get(client, "find", q="archive"))[0], "discard")
        write(tmp_path / "as long.wav", join(silence(0.16), greeting(), welcome()))
        file.rename(tmp_path / os.fsdecode(b"renamed \xff.wav"))
        archive.add(tmp_path)
        assert decided(client, "archive") == [None, "discard", "keep"]
        assert get(client, "kept")["groups"][0]["recording"]["name"] == "renamed ?.wav"


def test_with_several_indexes_decisions_are_kept_in_the_first(archive, library, tmp_path):
    archive.add(write(tmp_path / "talk.wav", greeting()))
    with serving(earmark.Archive([archive.index, library.index])) as client:
        decide(client, hits_of(get(client, "find", q="Holzapfel"))[0], "keep")
        assert decided(client, "Holzapfel") == ["keep"]
    assert [(index / "decisions.sqlite").exists() for index in (archive.index, library.index)] == [True, False]


def test_decisions_move_with_a_folder_and_its_index(client, collection, tmp_path):
    decide(client, hits_of(get(client, "find", q="Holzapfel"))[0], "keep")
    shutil.copytree(collection, tmp_path, dirs_exist_ok=True)
    with serving(earmark.Archive(tmp_path / ".earmark")) as moved:
        assert decided(moved, "Holzapfel") == ["keep"]
