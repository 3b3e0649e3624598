import csv
import re

import pytest
from playwright.sync_api import expect

import earmark
from tests.sounds import greeting, join, silence, write
from tests.web.collection import HOSTILE, projector
from tests.web.serving import chromium, serving

PATIENCE_MILLISECONDS = 120_000
expect.set_options(timeout=PATIENCE_MILLISECONDS)
# Notes where each playback begins, since it has moved on by the time that a test can look.
NOTE_STARTS = """
window.starts = [];
let sought = 0;
addEventListener("seeking", ({ target }) => (sought = target.currentTime), true);
addEventListener("playing", ({ target }) => starts.push([target.currentSrc, sought]), true);
"""


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    """Its microphone says a phrase of the lecture. It lasts one module, as Playwright holds an event loop."""
    voice = write(tmp_path_factory.mktemp("voice") / "voice.wav", join(silence(0.5), projector(), silence(60)))
    microphone = "--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream"
    with chromium(*microphone, f"--use-file-for-fake-audio-capture={voice}") as browser:
        yield browser


@pytest.fixture
def page(browser, client):
    """It must throw nothing, and ask for nothing but the server's."""
    with browser.new_context(base_url=str(client.base_url)) as context:
        context.set_default_timeout(PATIENCE_MILLISECONDS)
        page, problems = context.new_page(), []
        page.add_init_script(NOTE_STARTS)
        page.on("pageerror", problems.append)
        page.on("console", lambda message: "Content Security Policy" in message.text and problems.append(message.text))
        page.on("request", lambda asked: "//127.0.0.1:" in asked.url or problems.append(asked.url))
        yield page
    assert problems == []


def first_playback(page):
    """Its address, and its time in the recording."""
    page.wait_for_function("() => starts.length")
    source, time = page.evaluate("starts[0]")
    return source, time + int((re.findall(r"start=(\d+)", source) or [0])[0])


def test_typing_finds_hits_and_the_address_holds_the_search(page):
    page.goto("/")
    page.get_by_role("textbox", name="Search").press_sequentially("Kawahara", delay=20)
    expect(page.locator(".hit mark")).to_have_text(["kawahara", "kawahara's"])
    expect(page).to_have_url(re.compile("#q=Kawahara$"))
    page.reload()
    expect(page.locator("#query")).to_have_value("Kawahara")
    expect(page.locator("#summary")).to_have_text("2 hits in 1 recording")


@pytest.mark.parametrize(
    ("term", "name", "way", "width"),
    [
        ("Holzapfel", "lecture.opus", "/media", 0),
        ("Fitzgerald", "camera.mp4", "/media", 64),
        ("Fitzgerald", "broadcast.ts", "picture=true", 64),
        ("radio", "two tracks.mka", "track=1", 0),
    ],
)
def test_a_click_plays_from_just_before_the_hit(page, library, term, name, way, width):
    (hit,) = library.find(term, library.index.parent / name)
    page.goto(f"/#q={term}")
    page.locator(".group", has_text=name).locator(".listen").click()
    source, time = first_playback(page)
    assert way in source
    assert time == pytest.approx(hit.start - 1.5, abs=0.05)
    assert page.evaluate("media.videoWidth") == width
    expect(page.locator("#transcript .found.said").first).to_be_visible()
    expect(page.locator("#waveform path")).to_have_attribute("d", re.compile("V"))


def test_a_picture_that_the_browser_cannot_decode_is_converted(page):
    page.goto("/#q=welcome")
    page.locator(".group", has_text="phone.mp4").locator(".listen").click()
    page.wait_for_function("() => media.videoWidth && !media.paused")
    expect(page.locator("#media")).to_be_visible()


def test_a_converted_recording_plays_on_past_its_first_stretch(page):
    page.goto("/#view=recordings")
    page.get_by_role("button", name="broadcast.ts", exact=True).click()
    first_playback(page)
    page.evaluate("media.currentTime = 11.5")
    page.wait_for_function("() => starts.some(([source]) => source.includes('start=12'))")
    expect(page.locator("#clock")).to_contain_text(re.compile(r"^0:[1-3]\d"))


def test_keys_step_through_hits_and_the_kept_ones_are_exported(page):
    page.goto("/")
    page.keyboard.type("Fitzgerald\n")
    expect(page.locator("#playing")).to_have_text(HOSTILE)
    for key in "ynyku":
        page.keyboard.press(key)
    expect(page.locator("#kept-count")).to_have_text("2")
    expect(page.locator(".hit.discard")).to_have_count(0)
    page.get_by_role("link", name="Kept").click()
    expect(page.locator("#summary")).to_have_text("2 kept hits in 2 recordings")
    with page.expect_download() as download:
        page.get_by_role("button", name="Export").click()
    with open(download.value.path(), encoding="utf-8-sig", newline="") as file:
        assert [row["file"].rpartition("/")[2] for row in csv.DictReader(file)] == [HOSTILE, "camera.mp4"]
    assert download.value.suggested_filename.endswith(".csv")


def test_stepping_crosses_pages(page):
    page.goto("/#q=" + "|".join(f"{first}{second}*" for first in "abcfhimrstw" for second in "aehinor"))
    expect(page.locator("#results")).to_have_attribute("aria-busy", "false")
    page.locator(".listen").nth(49).click()
    page.keyboard.press("j")
    expect(page.locator("#pager")).to_contain_text("51")
    expect(page.locator(".listen").first).to_be_focused()


def test_a_recorded_example_is_found(page):
    page.goto("/")
    page.get_by_role("button", name="Record").click()
    expect(page.locator("#record")).to_have_text("Stop")
    page.wait_for_timeout(4000)  # for the voice to finish
    page.get_by_role("button", name="Stop").click()
    expect(page.locator(".hit mark").first).to_contain_text("slide")


def test_a_dropped_example_is_found(page, tmp_path):
    page.goto("/")
    content = list(write(tmp_path / "clip.wav", projector()).read_bytes())
    files = (
        "data => { const all = new DataTransfer(); all.items.add(new File([new Uint8Array(data)], 'a')); return all }"
    )
    page.dispatch_event("body", "drop", {"dataTransfer": page.evaluate_handle(files, content)})
    expect(page.locator(".hit mark").first).to_contain_text("slide")
    page.reload()
    expect(page.locator("#hits")).to_contain_text("Record it again")


def test_a_stretch_of_the_waveform_is_an_example(page):
    page.goto("/#q=Fitzgerald")
    page.locator(".group", has_text="camera.mp4").locator(".listen").click()
    first_playback(page)
    page.keyboard.press("Space")
    box = page.locator("#waveform .hit-span").bounding_box()
    page.mouse.move(box["x"], box["y"] + 9)
    page.mouse.down()
    page.mouse.move(box["x"] + 2 * box["width"], box["y"] + 9)
    page.mouse.up()
    page.get_by_role("button", name="More like this").click()
    expect(page.locator("#summary")).to_contain_text("3 hits like 0:")
    expect(page.locator(".hit mark").first).to_contain_text("about")


def test_a_pasted_list_has_a_count_for_each_name(page):
    page.goto("/")
    page.locator("#query").fill("Kawahara\nNobody Atall\nNASA")
    expect(page.locator("#counts td:nth-child(2)")).to_have_text(["2", "0", "1"])
    page.locator("#counts").get_by_role("button", name="NASA").click()
    expect(page.locator(".hit")).to_have_count(1)
    page.goto("/#q=NASA")
    expect(page.get_by_role("radio", name="Words")).to_be_checked()


def test_the_slider_shows_what_it_adds_even_if_the_server_has_forgotten_the_search(page, client, library):
    added = len(library.find("Zoey", min_score=0)) - len(library.find("Zoey"))
    with page.expect_response(re.compile("api/find")) as found:
        page.goto("/#q=Zoey")
    expect(page.locator("#results")).to_have_attribute("aria-busy", "false")
    client.delete(f"api/results/{found.value.json()['id']}")
    page.locator("#min-score").press("Home")
    expect(page.locator("#threshold-effect")).to_contain_text(f"Adds {added} hit")
    expect(page.locator(".hit.weak")).to_have_count(added)


def test_names_and_queries_stay_text_and_fit_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto("/#mode=rank&q=radio archive")
    page.locator(".group", has_text=HOSTILE).locator(".listen").first.click()
    expect(page.locator("#playing")).to_have_text(HOSTILE)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.goto("/#q=<img src=x>東")
    expect(page.locator("#hits")).to_contain_text("<img src=x>東")
    expect(page.locator(".columns img")).to_have_count(0)


def test_offline_media_failures_and_advice_are_explained(page):
    page.goto("/#q=radio")
    page.locator(".group", has_text="unplugged.wav").locator(".listen").click()
    expect(page.locator("#unplayable")).to_contain_text("Connect its drive")
    expect(page.locator("#transcript .found")).to_have_text("radio")
    page.get_by_role("link", name="1 failed").click()
    expect(page.locator("#files tbody tr").first).to_contain_text("broken.mp3not a recording")
    page.goto("/#view=advice&q=an, Fitzgerald")
    expect(page.locator("#verdicts .badge")).to_have_text(["good", "poor"])


def test_the_page_follows_another_indexer_and_says_when_the_server_has_gone(page, archive, tmp_path):
    with serving(earmark.Archive(archive.index)) as client:
        page.goto(f"{client.base_url}#q=radio")
        expect(page.locator("#hits")).to_contain_text("Nothing is indexed yet")

        def look(progress):
            if progress.step is earmark.Step.LOADING:
                expect(page.locator("#indexing")).to_contain_text("0 of 1 file indexed")

        archive.add(write(tmp_path / "talk.wav", greeting()), progress=look)
        expect(page.locator(".hit mark")).to_have_text("radio")
    page.locator("#query").fill("message")
    expect(page.locator("#hits")).to_contain_text("Earmark is not answering")
