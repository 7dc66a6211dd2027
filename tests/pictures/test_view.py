"""`tetrace view`, and its page in headless Chromium."""

import base64
import importlib.util
import io
import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import tetrace
from support import ONE_OF_EACH_MACHINE, RECORDED, command, needs, random_buttons, shared
from tetrace.render.picture import cells
from tetrace.render.tiles import atlas
from tetrace.runtime import playback
from tetrace.tools.viewer.viewer import view

GAME = RECORDED / "nes-ntsc" / "ntsc-a00-human.csv.xz"
BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome")


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, BROWSERS)), None)
    needs(program and importlib.util.find_spec("playwright"), "needs Chromium and playwright")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser):
    """Opens a page offline, and fails the test if it errs or asks for any other file."""
    context, faults = browser.new_context(offline=True), []

    def visit(path, link=""):
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", faults.append)
        page.on("request", lambda ask: ask.url.startswith(path.as_uri()) or faults.append(ask))
        page.goto(path.as_uri() + link)
        page.wait_for_selector("#page")
        return page

    yield visit
    context.close()
    assert not faults


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "game.html"
    assert command("view", GAME, "--frames", "300-2500", "-o", path).status == 0
    return path


def frame_of(page):
    return int(page.input_value("#frame"))


def go_to(page, frame):
    page.fill("#frame", str(frame))
    page.locator("#frame").blur()


def readouts(page, name):
    texts = page.locator(f"#{name} :is(dt, dd)").all_text_contents()
    return dict(zip(texts[::2], texts[1::2], strict=True))


@pytest.mark.parametrize("variant", ONE_OF_EACH_MACHINE)
def test_the_page_shows_what_the_engine_played(visit, tmp_path, variant):
    movie = tetrace.Movie(random_buttons(5, 700, allowed=0xF3), variant)
    view(movie, tmp_path / "a.html", extra=0)
    page = visit(tmp_path / "a.html")
    (trace,) = playback.columns(playback.begin(movie), movie.buttons, "")
    ledger = tetrace.replay(movie, extra=0).ledger
    frames = [int(trace["frame"][row]) for row in (0, 333, 699)]
    for scene in playback.scenes(playback.begin(movie), movie.buttons, frames):
        go_to(page, scene.frame)
        png = base64.b64decode(page.evaluate("field.toDataURL()").split(",")[1])
        blocks = atlas(scene.look)[cells(scene)]
        assert np.array_equal(
            Image.open(io.BytesIO(png)).convert("RGB"), np.vstack([np.hstack(r) for r in blocks])
        )
        assert readouts(page, "counters") == dict(scene.counters)
        row = {name: column[scene.frame - frames[0]] for name, column in trace.items()}
        assert {"piece": row["piece"]}.items() <= readouts(page, "state").items() <= row.items()
        assert page.is_visible("#legend") == any(entry.banked for entry in ledger)
        held = page.eval_on_selector_all("#pad .held", "keys => keys.map(key => key.classList[0])")
        assert "".join(held) == row["buttons"]


def test_keys_and_buttons_step_by_frame_and_by_piece(visit, recorded):
    movie = tetrace.read_movie(GAME)
    (trace,) = playback.columns(playback.begin(movie), movie.buttons, "")
    spawns = [n for n in range(1000, 2000) if trace["phase"][n - 1 : n + 1] == ["spawn", "falling"]]
    page = visit(recorded, f"#{spawns[0]}")
    for key, frame in [
        ("ArrowRight", spawns[0] + 1),
        ("Shift+ArrowRight", spawns[1]),
        ("Shift+ArrowLeft", spawns[0]),
        ("End", 2500),
        ("ArrowRight", 2500),
        ("Home", 300),
    ]:
        page.keyboard.press(key)
        assert frame_of(page) == frame
    go_to(page, spawns[0])
    for button, frame in [
        ("next-piece", spawns[1]),
        ("previous-frame", spawns[1] - 1),
        ("previous-piece", spawns[0]),
        ("next-frame", spawns[0] + 1),
    ]:
        page.click(f"#{button}")
        assert frame_of(page) == frame


def test_it_plays_at_the_games_speed_and_pauses(visit, recorded):
    page = visit(recorded)
    page.clock.install()
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 3600)
    page.keyboard.press("Space")
    page.clock.run_for(1000)
    page.click("#play")
    page.clock.run_for(1000)
    assert frame_of(page) == pytest.approx(360, abs=3)


def test_the_ledger_the_chart_and_the_slider_jump(visit, recorded):
    page, ledger = visit(recorded), tetrace.replay(GAME).ledger
    page.locator("button.entry", has_text=ledger[1].reason).first.click()
    assert frame_of(page) == next(e.frame for e in ledger if e.reason == ledger[1].reason)
    page.keyboard.press("Home")
    page.check("#quirks-only")
    page.keyboard.press("]")
    quirk = next(entry for entry in ledger if entry.quirk)
    assert frame_of(page) == quirk.frame
    assert quirk.quirk in page.text_content(".entry.current")
    page.fill("#scrub", "1234")
    assert frame_of(page) == 1234
    page.click(
        "#chart", position={"x": page.locator("#chart").bounding_box()["width"] - 3, "y": 50}
    )
    assert frame_of(page) == 2500


def test_a_users_text_stays_text(visit, tmp_path):
    markup = '</script><img src=x onerror="console.log(1)"><b>$data &amp; 名'
    movie = tetrace.Movie(np.zeros(1, np.uint8), "nes-ntsc", source="<i>.fm2")
    view(replace(movie, authors=(markup,), comments=(markup,)), tmp_path / "a.html", extra=0)
    page = visit(tmp_path / "a.html")
    assert markup in page.text_content("#facts")
    assert page.text_content("#comments pre") == markup
    assert page.title() == "<i>.fm2 - tetrace"
    assert page.locator("header :is(img, b, i)").count() == 0


def test_the_record_fits_in_a_small_page(visit, tmp_path):
    tas = shared("reference/nes/movies/tasvideos_4853m.fm2")
    assert command("view", tas, "-o", tmp_path / "a.html", "--json").json["last_frame"] == 10462
    assert (tmp_path / "a.html").stat().st_size < 300_000
    page = visit(tmp_path / "a.html", "#10462")
    assert readouts(page, "counters") == {"SCORE": "999999", "LINES": "172", "LEVEL": "23"}


def test_a_long_movie_needs_a_range(tmp_path):
    (tmp_path / "long.txt").write_text(".*300000", "utf-8")
    start = ["view", tmp_path / "long.txt", "--variant", "nes", "-o", tmp_path / "a.html"]
    refused = command(*start)
    assert refused.status == 2
    assert "--frames 0-249999" in refused.err
    assert not (tmp_path / "a.html").exists()
    assert command(*start, "--frames", "299900-", "--json").json["first_frame"] == 299_900


def test_the_page_cannot_take_a_movies_place(tmp_path):
    assert "name it .html" in command("view", GAME, "-o", tmp_path / "run.fm2").err
