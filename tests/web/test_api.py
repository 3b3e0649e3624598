import csv
import io
import json
import zipfile

import pytest

from earmark.records import Export
from earmark.web import limits
from tests.processes import run
from tests.sounds import silence, write
from tests.web.collection import HOSTILE, projector
from tests.web.serving import get, hits_of, id_of


def places(hits):
    return [(hit["start"], hit["end"], hit["score"], hit["text"]) for hit in hits]


def test_a_search_gives_the_librarys_hits(client, library):
    page, expected = get(client, "find", q="Fitzgerald"), library.find("Fitzgerald")
    assert places(hits_of(page)) == [(hit.start, hit.end, hit.score, hit.text) for hit in expected]
    assert [group["recording"]["name"] for group in page["groups"]] == [HOSTILE, "broadcast.ts", "camera.mp4"]
    assert (page["total"], page["recordings"], page["complete"]) == (3, 3, True)


def test_pages_cover_a_result_and_timelines_point_into_it(client):
    whole = get(client, "find", q="the", sort="score", min_score=0)
    hits = hits_of(whole)
    assert len(hits) > 6
    assert [hit["score"] for hit in hits] == sorted((hit["score"] for hit in hits), reverse=True)
    view = {"sort": "score", "min_score": 0, "limit": 3}
    pages = [get(client, f"results/{whole['id']}", offset=offset, **view) for offset in range(0, len(hits) + 3, 3)]
    assert [hit for page in pages for hit in hits_of(page)] == hits
    for group in pages[0]["groups"]:
        for start, offset, _ in group["timeline"]:
            assert (hits[offset]["recording"], hits[offset]["start"]) == (group["recording"]["id"], start)


def test_the_counts_for_the_slider_are_those_of_each_threshold(client, library):
    page = get(client, "find", q="Zoey")
    assert page["at_least"][0] > page["total"] == page["at_least"][round(100 * page["threshold"])]
    for hundredths in (0, 1, 7, 29, 50, 100):
        total = get(client, f"results/{page['id']}", min_score=hundredths / 100)["total"]
        assert total == page["at_least"][hundredths] == len(library.find("Zoey", min_score=hundredths / 100))


def test_a_list_counts_every_name_with_its_aliases(client):
    page = client.post("api/names", json={"text": "Name;Alias\nKawahara\nNobody Atall\nAgency; NASA"}).json()
    assert [(row["name"], row["hits"]) for row in page["counts"]] == [
        ("Kawahara", 2),
        ("Nobody Atall", 0),
        ("Agency", 1),
    ]
    assert [hit["query"] for hit in hits_of(get(client, f"results/{page['id']}", name="Agency"))] == ["Agency"]


def test_a_request_is_ranked_as_by_the_library(client, library):
    request = "the budget for the radio archive"
    ranked = [(one.file.name, one.rank, len(one.matches)) for one in library.rank(request, passages=True)]
    groups = get(client, "rank", q=request)["groups"]
    assert [(one["recording"]["name"], one["passage"]["rank"], len(one["hits"])) for one in groups] == ranked
    assert ranked[0][0] == HOSTILE


def test_a_stretch_of_an_offline_recording_is_an_example(client):
    page = get(client, "like", recording=id_of(client, "unplugged"), start=2, end=4)
    assert {HOSTILE, "two tracks.mka"} <= {group["recording"]["name"] for group in page["groups"]}


def test_an_uploaded_example_is_found_and_no_temporary_name_shows(client, tmp_path):
    page = client.post("api/like?sort=score", content=write(tmp_path / "a.wav", projector()).read_bytes()).json()
    assert hits_of(page)[0]["start"] == pytest.approx(13, abs=0.5)
    for content, cause in [
        (write(tmp_path / "b.wav", silence(2)).read_bytes(), "no speech"),
        (b"ffconcat version 1.0\nfile a.wav\n", "not a recording"),
        (b"", "empty"),
    ]:
        response = client.post("api/like", content=content)
        assert (response.status_code, response.json()["detail"][:8]) == (400, "example ")
        assert cause in response.json()["detail"]


def test_a_dropped_result_is_gone(client):
    address = f"api/results/{get(client, 'find', q='radio')['id']}"
    assert [client.request(method, address).status_code for method in ("GET", "DELETE", "GET")] == [200, 204, 410]


@pytest.mark.parametrize(
    ("address", "status", "cause"),
    [
        ("find", 422, "q: Field required"),
        ("find?q=東京", 400, "cannot pronounce"),
        ("find?q=" + "a" * 501, 400, "500"),
        ("find?q=a&min_score=nan", 422, "min_score"),
        ("find?q=a&limit=1001", 422, "limit"),
        ("find?q=a&name=b", 400, "was not searched for"),
        ("find?q=a&language=zz-zz", 400, "zz-zz"),
        ("like?recording=x&start=1&end=2", 404, "no indexed recording"),
        ("advice?word=ab*", 400, "prefix"),
        ("advice?" + "word=a&" * 21, 400, "20 words"),
        ("results/x/export?format=doc", 422, "format: "),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_mistake_gets_one_line(client, address, status, cause):
    response = client.get(f"api/{address}")
    assert response.status_code == status
    assert cause in response.json()["detail"]
    assert "\n" not in response.json()["detail"]


def test_a_list_that_is_unclear_or_too_long_is_refused(client):
    for text, cause in [
        ("Zoë\nSmith, John", "the list:2: "),
        ("a\n" * (limits.NAMES + 1), "1,000 lines"),
        ("a;" * 100_000, "4,000 aliases"),
    ]:
        assert cause in client.post("api/names", json={"text": text}).json()["detail"]


def test_status_puts_failures_first_with_their_cause(client):
    assert get(client, "status")["states"] == {"indexed": 7, "pending": 0, "failed": 1, "skipped": 1}
    first = get(client, "recordings")["recordings"][0]
    assert (first["name"], first["problem"]) == ("broken.mp3", "not a recording that FFmpeg can read")


def test_advice_puts_the_better_keyword_first(client):
    assert [one["word"] for one in get(client, "advice", word=["an", "Fitzgerald"])] == ["Fitzgerald", "an"]


def test_an_export_has_all_pages_but_nothing_discarded(client):
    page = get(client, "find", q="Fitzgerald", limit=1)
    client.put("api/decisions", json=hits_of(page)[0] | {"decision": "discard"})
    address = f"api/results/{page['id']}/export?format="
    rows = list(csv.DictReader(io.StringIO(client.get(address + "csv").content.decode("utf-8-sig"))))
    assert [row["file"].rpartition("/")[2] for row in rows] == ["broadcast.ts", "camera.mp4"]
    assert [json.loads(line)["query"] for line in client.get(address + "jsonl").text.splitlines()] == ["Fitzgerald"] * 2
    assert len(zipfile.ZipFile(io.BytesIO(client.get(address + "srt").content)).namelist()) == 2


def test_exported_lines_are_what_clip_reads(client, tmp_path):
    lines = client.get(f"api/results/{get(client, 'find', q='Holzapfel')['id']}/export?format=jsonl").text
    assert run(tmp_path, "clip", input=lines).returncode == 0
    assert len(list((tmp_path / "clips").iterdir())) == 1


@pytest.mark.parametrize("form", Export)
def test_every_format_is_offered_for_hits_and_transcripts(client, form):
    assert form in get(client, "status")["formats"]
    result = get(client, "find", q="projector")["id"]
    for address in (f"results/{result}", f"recordings/{id_of(client, 'lecture')}"):
        response = client.get(f"api/{address}/export", params={"format": form})
        assert response.status_code == 200
        assert b"projector" in response.content


def test_openapi_describes_the_routes_and_the_manual_lists_them(client, pytestconfig):
    manual = (pytestconfig.rootpath / "docs" / "web.md").read_text()
    paths = get(client, "openapi.json")["paths"]
    assert "/api/find" in paths
    assert [
        f"{verb} {path}" for path in paths for verb in paths[path] if f"`{verb.upper()} {path}`" not in manual
    ] == []
    assert client.get("docs").status_code == 404  # that viewer loads from a CDN
