"""The page in real Chromium, opened as a file."""

import json
import os
from contextlib import closing

import numpy as np
import pytest

import segengine
from segengine.footage import encode_srgb
from segengine.review import page
from segengine.review.overlay import TINTS
from tests.review.browser import CHROMIUM, Browser
from tests.shot.tiny import Tiny

pytestmark = pytest.mark.skipif(
    not CHROMIUM or os.name != "posix", reason="Needs Chromium on PATH (Debian's package chromium), and POSIX pipes."
)

PLATE = (200, 100, 40)
MARKUP = "</script><!--<img src=x onerror='window.broken=1'>&amp;\u2028ü"
CHECK = {1300: ("front", 900), 1700: (MARKUP, 500), 1010: ("front", 100)}
FRONT, HALF, BACK, EMPTY = (0.1, 0.5), (0.3, 0.5), (0.55, 0.5), (0.85, 0.5)


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    with closing(Browser(tmp_path_factory.mktemp("profile"))) as browser:
        browser.start()
        yield browser


@pytest.fixture(scope="module")
def long_page(tmp_path_factory):
    """Frames 1001 to 2000, all alike but the last, which is blue. Frame 1002 is locked."""
    mattes = np.zeros((2, 90, 160), np.uint8)
    mattes[0, :, :32], mattes[0, :, 32:64], mattes[1, :, 80:96] = 255, 128, 255
    encoded = [encode_srgb(matte, "png") for matte in mattes]
    usual, last = (
        page.frame(page.Pictures(encode_srgb(np.full((90, 160, 3), colour, np.uint8), "jpg"), encoded))
        for colour in (PLATE, (0, 0, 255))
    )

    def doubt(subject, frame):
        whose, pixels = CHECK.get(frame, (None, 0))
        regions = [{"box": [480, 270, 960, 810], "pixels": pixels, "reason": "chatter"}] * (subject == whose)
        return {"subject": subject, "frame": frame, "pixels": pixels, "regions": regions, "locked": frame == 1002}

    frames, subjects = list(range(1001, 2001)), ["front", MARKUP]
    summary = {"source": MARKUP, "colorspace": MARKUP, "size": [1920, 1080], "rate": 24, "subjects": subjects}
    summary["frames"], summary["doubts"] = frames, [doubt(one, frame) for frame in frames for one in subjects]
    summary["check"] = [{"subject": subject, "frame": frame} for frame, (subject, _) in CHECK.items()]
    path = tmp_path_factory.mktemp("page") / "long.html"
    path.write_text(page.opening() + usual * 999 + last + page.closing(summary), encoding="utf-8")
    return path


@pytest.fixture
def browser(chromium, long_page):
    chromium.open(long_page)
    yield chromium
    assert not chromium.complaints


def text(browser, selector):
    browser.wait("!drawing")
    return browser.value(f"document.querySelector({json.dumps(selector)}).textContent")


def frame(browser):
    return int(text(browser, "#number"))


def colour(browser, place, canvas="picture"):
    browser.wait("!drawing")
    x, y = f"{place[0]} * $('{canvas}').width", f"{place[1]} * $('{canvas}').height"
    return np.array(browser.value(f"[...$('{canvas}').getContext('2d').getImageData({x}, {y}, 1, 1).data]")[:3])


def test_each_view_and_each_subject(browser):
    plate, near = np.array(PLATE), lambda value: pytest.approx(value, abs=4)
    square = colour(browser, EMPTY)
    assert square[0] == square[2] > 50 and colour(browser, FRONT) == near(plate)
    assert any(colour(browser, HALF) == near((plate + grey) / 2) for grey in (0x8C, 0x5E))
    views = {
        "1": [plate, plate / 2, plate, 0],
        "3": [plate + share * (TINTS[one] - plate) for share, one in ((0.45, 0), (0.225, 0), (0.45, 1), (0, 0))],
        "5": [plate] * 4,
        "4": [255, 128, 255, 0],
    }
    for key, expected in views.items():
        browser.press(key)
        for place, value in zip((FRONT, HALF, BACK, EMPTY), expected, strict=True):
            assert colour(browser, place) == near(value), (key, place)
    browser.drag("#subjects button", 0.5)
    assert (colour(browser, FRONT)[0], colour(browser, BACK)[0]) == (0, 255)
    browser.press("n")
    assert frame(browser) == 1700


def test_keys_and_the_mouse_scrub_and_only_what_is_shown_is_decoded(browser):
    assert frame(browser) == 1001 and browser.value("decoded.size") == 1
    for key, shift, expected in [
        ("ArrowLeft", 0, 1001),
        ("ArrowRight", 1, 1011),
        ("ArrowLeft", 0, 1010),
        ("End", 0, 2000),
    ]:
        browser.press(key, shift)
        assert frame(browser) == expected
    assert colour(browser, FRONT)[2] > 250
    browser.drag("#timeline", *np.linspace(0.1, 0.5005, 30))
    assert abs(frame(browser) - 1501) <= 1 and browser.value("decoded.size <= KEPT")
    browser.drag("#stage", 0.5, 0.4)
    assert 1480 < frame(browser) < 1499
    browser.drag("#timeline", 0.5, -0.01)
    assert frame(browser) == 1001


def test_doubt_is_on_the_timeline_boxed_and_a_key_away(browser):
    assert [colour(browser, (x, 0.5), "graph")[0] for x in (0.2995, 0.5)] == [255, 0]
    for key, expected in [("n", 1010), ("n", 1300), ("n", 1700), ("n", 1010), ("p", 1700)]:
        browser.press(key)
        assert frame(browser) == expected
    browser.drag("#check button", 0.5)
    assert frame(browser) == 1300 and text(browser, ".box") == "chatter"
    box, stage = (
        browser.value(f"document.querySelector('{one}').getBoundingClientRect().toJSON()") for one in (".box", "#stage")
    )
    assert (box["x"] - stage["x"], box["height"]) == pytest.approx((stage["width"] / 4, stage["height"] / 2), abs=1)
    assert stage["width"] / stage["height"] == pytest.approx(16 / 9, abs=0.01)
    browser.press("b")
    assert not text(browser, "#boxes")


def test_play_runs_past_the_end_and_pauses(browser):
    browser.press("End")
    browser.drag("#play", 0.5)
    browser.wait("$('number').textContent > 1002 && $('number').textContent < 1999")
    browser.press(" ")
    paused = frame(browser)
    browser.value("new Promise(done => setTimeout(done, 150))")
    assert frame(browser) == paused and text(browser, "#play") == "Play"


def test_locks_are_marked_and_users_text_stays_text(browser):
    assert frame(browser) == 1001 and browser.value("$('locked').hidden")
    browser.press("ArrowRight")
    assert text(browser, "#locked") == f"Locked: front, {MARKUP}" and not browser.value("$('locked').hidden")
    assert text(browser, "h1") == text(browser, "#subjects button + button") == MARKUP
    assert browser.value("document.images.length === 0 && !window.broken")


def test_a_page_from_the_engine(chromium, tmp_path, monkeypatch):
    monkeypatch.delenv("OCIO", raising=False)
    shot = Tiny(tmp_path, range(1, 2))
    chromium.open(segengine.review_shot(shot.file, tmp_path / "review.html", cache=shot.cache).files[0])
    chromium.press("b")
    assert frame(chromium) == 1 and not chromium.complaints
    stage = chromium.value("$('stage').getBoundingClientRect().toJSON()")
    middle = chromium.screenshot()[round(stage["y"] + stage["height"] / 2), round(stage["x"] + stage["width"] / 2)]
    assert middle.tolist() == pytest.approx((200, 60, 40), abs=12)
