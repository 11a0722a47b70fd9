"""Saved episodes, and the viewer in headless Chromium."""

import io
import os
import re
import shutil
import subprocess
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

import hamelin
from hamelin._binary import BINARY

SMALL = {"pipers": {"field": 30, "rats": 5}, "chemotaxis": {"size": 8, "goal": 3}, "rescue": {"limit": 20}}


def run(*words):
    return subprocess.run([BINARY, *map(str, words)], check=True, capture_output=True, text=True).stdout


def finish(envs, env=0):
    """Follows greedy's advice until the env's episode ends."""
    while True:
        for episode in envs.step(envs.advise("greedy")).episodes:
            if episode["env"] == env:
                return episode


@pytest.mark.parametrize("view", ["compact", "full"])
@pytest.mark.parametrize("game", SMALL)
def test_a_saved_episode_replays_to_its_score(game, view, tmp_path):
    with hamelin.make(game, 2, record=True, view=view, **SMALL[game]) as envs:
        envs.reset(seed=[10, 11])
        episode = finish(envs, env=1)
        envs.save_replay(tmp_path / "a.replay", env=1)
        envs.save_replay(tmp_path / "a.gif", env=1, size=100, frames=5)
    said = run("record", tmp_path / "a.replay", "--out", tmp_path / "a.png")
    assert "seed 11:" in said and f"score {episode['score']:.6g} " in said
    with Image.open(tmp_path / "a.gif") as film:
        assert max(film.size) < 120 and 2 <= film.n_frames <= 5


def test_the_episode_in_progress_can_be_saved_after_a_restore(tmp_path):
    with hamelin.make("chemotaxis", roles="controller", record=True) as envs:
        envs.reset(seed=1)
        finish(envs)
        envs.step(envs.sample_actions())
        envs.restore(envs.snapshot())
        for _ in range(3):
            envs.step(envs.sample_actions())
        envs.save_replay(str(tmp_path / "a.png"), current=True, size=200)
        assert np.array_equal(np.asarray(Image.open(tmp_path / "a.png"))[:200], envs.render(size=200))


def test_a_refused_save_leaves_the_file_alone(tmp_path):
    (path := tmp_path / "a.gif").write_text("old")
    for record, settings, cause in [
        (False, {}, "record=True"),
        (True, {"env": 1}, "env is 1"),
        (True, {"fps": 99}, "fps"),
    ]:
        with hamelin.make("pipers", record=record) as envs, pytest.raises(hamelin.RequestError, match=cause):
            envs.reset()
            envs.save_replay(path, **settings)
    assert path.read_text() == "old"


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        names = ("chromium", "chromium-browser", "google-chrome", playwright.chromium.executable_path)
        found = next(filter(None, map(shutil.which, names)), None)
        if not found:
            pytest.skip(
                "needs Chromium: run `apt install chromium` or `.venv/bin/playwright install chromium`"
            )
        yield playwright.chromium.launch(executable_path=found)


@pytest.fixture
def page(browser):
    """A page that must raise no error, break no policy and ask only its own server."""
    page, faults, hosts = browser.new_page(viewport={"width": 1280, "height": 800}), [], set()
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
    page.on("request", lambda request: hosts.update(re.findall(r"^https?://[^/]+", request.url)))
    yield page
    page.close()
    assert not faults and len(hosts) == 1


@pytest.fixture
def watch(page, serve):
    """Opens a link, waits for its episodes to be played, and pauses at their start."""
    server = serve(env={"HAMELIN_TOKEN": "+open+sesame="})

    def open_link(query):
        page.goto(f"{server.http}/?{query}&token=+open+sesame=")
        rewind(page)

    return open_link


def rewind(page):
    expect(page.locator(".result").last).to_contain_text(":")
    expect(page.locator(".result").first).to_contain_text(":")
    page.locator(".stage canvas").first.press("Home")
    await_time(page, 0)


def await_time(page, clock):
    """Waits until the first pane has drawn that time, and its discs have arrived."""
    expect(page.locator("#clock")).to_contain_text(f"time {clock} ")
    page.evaluate(
        """async clock => {
            const arrived = ({stage}) => stage.frame?.clock === clock && stage.glide === 1 && !stage.stale;
            do await new Promise(requestAnimationFrame); while (player.loading || !arrived(player.panes[0]));
        }""",
        clock,
    )


def picture(page):
    """The game's part of the first canvas."""
    box = page.evaluate(
        """() => {
            const {canvas, matrix, frame} = player.panes[0].stage, {x, y} = canvas.getBoundingClientRect();
            const [width, height] = [frame.width * matrix.a, frame.height * matrix.d];
            return {x: x + matrix.e, y: y + matrix.f, width, height};
        }"""
    )
    return Image.open(io.BytesIO(page.screenshot(clip=box))).convert("RGB")


def difference(a, b):
    """The mean distance in levels, once edges are blurred away."""
    a, b = (np.asarray(image.resize((50, 50), Image.Resampling.BILINEAR), float) for image in (a, b))
    return np.abs(a - b).mean()


def choose(page, action, files):
    with page.expect_file_chooser() as chooser:
        action()
    chooser.value.set_files(files)


@pytest.mark.parametrize("game", SMALL)
def test_the_page_draws_what_render_does(game, page, watch):
    watch(f"game={game}&seed=5")
    page.keyboard.press("Shift+ArrowRight")
    await_time(page, 10)
    with hamelin.make(game, view="full") as envs:
        envs.reset(seed=5)
        for _ in range(20 if game == "chemotaxis" else 10):
            envs.step(envs.advise("greedy"))
        shown = picture(page)
        assert difference(shown, Image.fromarray(envs.render(size=max(shown.size)))) < 2
    assert page.locator("#legend li").count() > 5


def test_two_policies_keep_in_step_under_the_keys(page, watch):
    watch("game=chemotaxis&policy=greedy&versus=agent=idle&limit=150&map=open")
    expect(page.locator(".pane .name")).to_have_text(["greedy", "controller=greedy,agent=idle"])
    statuses = page.locator(".status")
    for key in ["Shift+ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft"]:
        page.keyboard.press(key)
    expect(statuses).to_have_text([re.compile(r"turn 11,")] * 2)
    page.locator("#scrub").fill("30")
    expect(statuses).to_have_text([re.compile(r"turn 30,")] * 2)
    for key in "]]]]]]] ":
        page.keyboard.press(key)
    expect(statuses.last).to_contain_text("turn 150,")
    expect(statuses.first).to_contain_text("delivered 10 of 10")
    expect(page.locator("#play")).to_have_text("Play")


def test_an_agent_can_be_hovered_picked_and_zoomed_in_on(page, watch):
    watch("game=rescue")
    page.keyboard.press("Shift+ArrowRight")
    await_time(page, 10)
    locate = """() => {
        const {canvas, matrix, frame} = player.panes[0].stage, box = canvas.getBoundingClientRect();
        const {points: [[x, y]], details} = frame.shapes.findLast(shape => shape.agent);
        return [box.x + matrix.e + x * matrix.a, box.y + matrix.f + y * matrix.d, details];
    }"""
    x, y, details = page.evaluate(locate)
    page.mouse.move(x, y)
    expect(page.locator("#tooltip")).to_have_text(details)
    page.mouse.click(x, y)
    expect(page.locator(".details")).to_have_text(details)
    expect(page.locator(".log")).to_contain_text("heard by")

    truth = picture(page)
    page.keyboard.press("k")
    expect(page.locator(".status")).to_contain_text("knows of")
    await_time(page, 10)
    known = picture(page)
    assert difference(truth, known) > 2
    page.keyboard.press("+")
    await_time(page, 10)
    assert page.evaluate(locate)[:2] != [x, y]
    page.keyboard.press("Escape")
    expect(page.locator(".status")).to_contain_text("alive")


def test_agents_glide_between_two_times(page, watch):
    watch("game=rescue")
    page.locator("#scrub").fill("4")
    await_time(page, 4)
    pictures = page.evaluate(
        """async () => {
            const {stage} = player.panes[0], seen = new Set();
            player.setSpeed(0.5);
            player.toggle();
            while (stage.frame.clock < 6) {
                await new Promise(requestAnimationFrame);
                if (stage.frame.clock === 5) seen.add(stage.canvas.toDataURL());
            }
            return seen.size;
        }"""
    )
    assert pictures >= 3


def test_a_city_patched_frame_by_frame_looks_as_if_drawn_afresh(page, watch):
    watch("game=rescue&policy=idle&limit=40")
    for clock in [10, 20, 30, 40]:
        page.keyboard.press("Shift+ArrowRight")
        await_time(page, clock)
    patched = np.asarray(picture(page), int)
    for key in "+0":
        page.keyboard.press(key)
        await_time(page, 40)
    wrong = np.abs(patched - np.asarray(picture(page))).max(axis=2) > 64
    assert wrong.sum() < 20


def test_a_brought_map_is_played_saved_and_opened_again(page, watch, tmp_path):
    name = "<img src=x onerror=alert(1)>.map"
    (tmp_path / name).write_bytes(b"\xef\xbb\xbf5\r\n1 1 5 5\r\n3 3\r\n")
    watch("game=chemotaxis")
    choose(page, lambda: page.select_option("[name=map]", label="open a file…"), tmp_path / name)
    expect(page.locator("[name=map]")).to_have_value(f"./{name}")
    page.fill("[name=goal]", "2")
    page.press("[name=goal]", "Enter")
    expect(page.locator("#title")).to_contain_text(f"goal=2 map=./{name}")
    rewind(page)
    result = page.locator(".result").inner_text()
    with page.expect_download() as download:
        page.click("[data-extension=replay]")

    watch("game=pipers&limit=10")
    choose(page, lambda: page.click("#open-replay"), download.value.path())
    expect(page.locator("#title")).to_contain_text(name)
    expect(page.locator(".result")).to_have_text(result)


def test_a_checkpoint_is_offered_or_brought(page, serve, tmp_path):
    run("train", "pipers", "rats=2", "field=20", "limit=50", "--steps", 1000, "--out", tmp_path)
    checkpoint = tmp_path / "policy.safetensors"
    page.goto(serve("--checkpoint", checkpoint).link + "&game=pipers&limit=50")
    rewind(page)
    choose(page, lambda: page.click("#open-checkpoint"), checkpoint)
    expect(page.locator("[name=policy]")).to_have_value("policy.safetensors (1)")
    page.select_option("[name=versus]", str(checkpoint))
    page.click("#watch")
    expect(page.locator(".pane .name")).to_have_text(["policy.safetensors (1)", str(checkpoint)])
    expect(page.locator(".result")).to_have_text(["unfinished: 50 ticks"] * 2)


def test_bad_input_is_named_and_leaves_the_game_on_show(page, watch, tmp_path):
    watch("game=pipers&limit=10")
    page.fill("[name=rats]", "<b>many</b>")
    page.click("#watch")
    expect(page.get_by_role("alert")).to_contain_text('rats is "<b>many</b>"; allowed: a whole number')
    (tmp_path / "empty").touch()
    choose(page, lambda: page.click("#open-replay"), tmp_path / "empty")
    expect(page.get_by_role("alert")).to_contain_text("not a Hamelin replay")
    page.click("#forward")
    await_time(page, 1)


def test_a_mistyped_link_is_refused(page, serve):
    server = serve()
    for query, cause in [("game=chess", 'game "chess"'), ("game=pipers&ratz=5", 'name "ratz"')]:
        page.goto(f"{server.link}&{query}")
        expect(page.get_by_role("alert")).to_contain_text(cause)


def test_two_replays_state_their_own_terms_and_must_share_a_game(page, watch, tmp_path):
    files = [tmp_path / f"{seed}.replay" for seed in range(3)]
    for seed, game in enumerate(["pipers", "pipers", "chemotaxis"]):
        run("record", game, "limit=20", "--seed", seed, "--out", files[seed])
    watch("game=pipers&limit=10")
    choose(page, lambda: page.click("#open-replay"), files[:2])
    expect(page.locator("#title")).to_contain_text(re.compile("seed 0 .* versus seed 1 "))
    choose(page, lambda: page.click("#open-replay"), files[1:])
    expect(page.get_by_role("alert")).to_contain_text("pipers and chemotaxis")


def test_watching_a_client_leaves_its_results_alone(page):
    with hamelin.make("rescue", 2) as watched, hamelin.make("rescue", 2) as alone:
        watched.reset(seed=3)
        alone.reset(seed=3)
        page.goto(watched.viewer_url)
        for cycle in range(1, 4):
            actions = alone.advise("greedy")
            watched.step(actions)
            alone.step(actions)
            expect(page.locator(".status")).to_contain_text(f"cycle {cycle}:")
        page.fill("#env", "1")
        page.press("#env", "Enter")
        expect(page.locator("#title")).to_contain_text("seed 4")
        assert np.array_equal(watched.state(), alone.state())
        watched.reset(params={"fires": 17})
        expect(page.locator("#title")).to_contain_text("fires=17")
    expect(page.get_by_role("alert")).to_contain_text("batch")


def test_a_league_folder_is_played_with_its_settings_and_its_note(page, watch, tmp_path):
    with zipfile.ZipFile(Path(__file__).parents[2] / "envs/rescue/testdata/cases.zip") as cases:
        cases.extractall(tmp_path)
    folder = tmp_path / "ignored-settings"
    scenario = folder / "map/scenario.xml"
    scenario.write_text(scenario.read_text().replace("civillian", "civilian"))
    watch("game=rescue&limit=20&map=town")
    choose(page, lambda: page.select_option("[name=map]", label="open a folder…"), folder)
    expect(page.locator("[name=map]")).to_have_value("ignored-settings/")
    page.click("#watch")
    expect(page.locator("#map-note")).to_contain_text("map ignored-settings/: the game leaves out")
    expect(page.locator("#title")).to_contain_text("config=true")
    said = run("record", "rescue", f"map={folder}", "limit=20", "--out", tmp_path / "a.replay")
    score = float(re.search(r"score (\S+)", said)[1])
    expect(page.locator(".result")).to_contain_text(f"{round(score, 2):g} V")

    choose(page, lambda: page.select_option("[name=map]", label="open a folder…"), folder / "map")
    expect(page.locator("[name=map]")).to_have_value("map/")
    page.click("#watch")
    expect(page.locator("#map-note")).to_contain_text("no config/ came with map/")


@pytest.mark.skipif("HAMELIN_TESTDATA" not in os.environ, reason="needs the Kobe map in $HAMELIN_TESTDATA")
def test_kobe_opens_from_a_folder(page, watch):
    watch("game=rescue&limit=20")
    kobe = Path(os.environ["HAMELIN_TESTDATA"], "rescue/maps/legacy/Kobe").resolve()
    choose(page, lambda: page.select_option("[name=map]", label="open a folder…"), kobe)
    expect(page.locator("[name=map]")).to_have_value("Kobe/")
    page.click("#watch")
    expect(page.locator(".status")).to_contain_text("of 101 alive")
