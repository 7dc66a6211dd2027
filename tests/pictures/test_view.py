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
from support import IDS, ONE_OF_EACH_MACHINE, RECORDED, command, needs, random_buttons, shared
from tetrace.render.picture import cells
from tetrace.render.tiles import atlas
from tetrace.runtime import playback
from tetrace.tools.viewer.scenes import SceneFinder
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
    context = browser.new_context(offline=True, permissions=["clipboard-read", "clipboard-write"])
    faults = []

    def visit(path, link="", width=1280):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 740})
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
        state = readouts(page, "state")
        assert "piece" in state
        assert all(row[name] in (value, "") for name, value in state.items())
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


def test_the_address_follows_the_frame(visit, recorded):
    page = visit(recorded, "#1,462")
    assert frame_of(page) == 1462
    page.keyboard.press("ArrowRight")
    assert page.url == f"{recorded.as_uri()}#1463"
    page.reload()
    page.wait_for_selector("#page")
    assert frame_of(page) == 1463
    page.click("#link")
    assert page.evaluate("navigator.clipboard.readText()") == page.url
    for link, frame in [("#2%2C001", 2001), ("#1 500", 1500), ("#17x", 1500), ("#99999", 2500)]:
        page.goto(recorded.as_uri() + link)
        page.wait_for_url(f"**#{frame}")
        assert frame_of(page) == frame
    # A held key outruns the rate at which a browser lets the address change.
    page.evaluate("for (let n = 0; n < 400; n++) document.getElementById('previous-frame').click()")
    page.wait_for_url("**#2100")


def test_the_keys_work_after_every_control(visit, recorded):
    page = visit(recorded)
    page.click("#frame")
    page.keyboard.type("1,200\n")
    page.keyboard.press("ArrowRight")
    assert frame_of(page) == 1201
    page.select_option("#speed", "0.1")
    page.check("#quirks-only")
    for control in ("#speed", "#quirks-only", "#scrub", "#next-frame", "#link", "#frame"):
        page.focus(control)
        for label in ("Pause", "Play"):
            page.keyboard.press("Space")
            assert page.text_content("#play") == label, control
    assert page.is_checked("#quirks-only") and page.input_value("#speed") == "0.1"


@pytest.mark.parametrize("width", [360, 1280, 1920])
def test_a_reason_is_whole_and_a_quirk_is_explained(visit, recorded, width):
    entry = next(entry for entry in tetrace.replay(GAME).ledger if entry.quirk)
    (quirk,) = tetrace.quirks(entry.quirk)
    page = visit(recorded, f"#{entry.frame}", width)
    shown = page.inner_text("#ledger .why")
    assert quirk.why in shown and all(source in shown for source in quirk.sources)
    overflows = "all => all.filter(e => e.scrollWidth > e.clientWidth).map(e => e.textContent)"
    assert not page.eval_on_selector_all("html, #ledger, .entry span, .why", overflows)
    ledger, why = (page.locator(name).bounding_box() for name in ("#ledger", ".why"))
    assert ledger["y"] < why["y"] < ledger["y"] + ledger["height"]


@pytest.mark.slow
def test_a_tally_is_one_row_and_its_banner_hides_nothing(visit, tmp_path):
    path = RECORDED / "bps-famicom" / "s4r2-lives.csv.xz"
    view(tetrace.read_movie(path), tmp_path / "a.html")
    page = visit(tmp_path / "a.html", "#2700")
    assert page.locator("button.entry").count() == 1397 - 1261 + 3
    rows = page.locator("button.entry", has_text="tally, in").locator("span:nth-child(2)")
    assert rows.all_text_contents() == ["+807", "+1,581", "+475"]
    banner, field = (page.locator(name).bounding_box() for name in ("#banner", "#field"))
    assert page.text_content("#banner") == "TALLY" and banner["y"] + banner["height"] <= field["y"]


@pytest.mark.slow
def test_a_phone_gets_a_wide_field_and_values_outlast_their_row(visit, tmp_path):
    path = RECORDED / "new-tetris" / "03-spin-moves.csv.xz"
    view(tetrace.read_movie(path), tmp_path / "a.html", frames="5000-5100")
    page = visit(tmp_path / "a.html", width=360)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.locator("#field").bounding_box()["width"] == 240
    assert {"next": "SIO", "rows_cleared": "25"}.items() <= readouts(page, "state").items()


@pytest.mark.slow
def test_a_long_ledger_scrolls_from_end_to_end(visit, tmp_path):
    movie = tetrace.read_movie(RECORDED / "nes-ntsc" / "ntsc-a19-marathon.csv.xz")
    view(movie, tmp_path / "a.html")
    page = visit(tmp_path / "a.html")
    last = f"{tetrace.replay(movie).events[-1].frame:,}"
    assert last not in page.text_content("#entries")
    page.wait_for_function(
        "last => { ledger.scrollTop += 2000; return entries.textContent.includes(last) }", arg=last
    )


@pytest.mark.parametrize("variant", IDS)
def test_the_reused_scenes_are_those_that_the_machine_makes(variant):
    game = playback.begin(tetrace.Movie([0], variant))
    ((history, _),) = game.record(random_buttons(3, 400, allowed=0xF3))
    finder = SceneFinder(game.machine, game.rules)
    changes = {row: seen for row, *seen in finder.changes(history)}
    seen = changes[0]
    for row in range(len(history)):
        scene, piece, ghost = seen = changes.get(row, seen)
        if row % 5 == 0:
            made = game.machine.scene(history[row], game.rules[0])
            found = replace(scene, piece=piece, ghost=ghost)
            assert np.array_equal(found.field, made.field)
            assert replace(found, field=None) == replace(made, field=None)


def test_a_users_text_stays_text(visit, tmp_path):
    markup = '</script><img src=x onerror="console.log(1)"><b>$data &amp; 名'
    movie = tetrace.Movie(np.zeros(1, np.uint8), "nes-ntsc", source="<i>.fm2")
    view(replace(movie, authors=(markup,), comments=(markup,)), tmp_path / "a.html", extra=0)
    page = visit(tmp_path / "a.html")
    assert markup in page.text_content("#facts")
    assert page.text_content("#comments pre") == markup
    assert page.title() == "<i>.fm2 - tetrace"
    assert page.locator("header :is(img, b, i)").count() == 0


@pytest.mark.slow
def test_a_notebook_shows_the_page(visit, tmp_path):
    made = tetrace.view(GAME, frames="300-400")
    assert repr(made) == "<Page of nes-ntsc: frames 300 to 400>"
    (tmp_path / "notebook.html").write_text(f"<p id=page>In [1]</p>{made._repr_html_()}", "utf-8")
    cell = visit(tmp_path / "notebook.html").frame_locator("iframe")
    cell.locator("#next-frame").click()
    assert cell.locator("#frame").input_value() == "301"
    assert not cell.locator("#link").is_visible()


@pytest.mark.slow
def test_a_crash_is_shown(visit, tmp_path):
    view(RECORDED / "nes-ntsc" / "cycle-level" / "ntsc-crash-155.csv.xz", tmp_path / "a.html")
    page = visit(tmp_path / "a.html", "#35")
    assert page.text_content("#banner") == "CRASH" and page.is_visible("#warning-key")
    assert "the console crashes" in page.text_content(".entry.warning.current")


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
