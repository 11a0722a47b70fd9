"""The viewer, in headless Chromium."""

import io
import os
import re
import shutil
import subprocess
import zipfile
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import Error, expect, sync_playwright

import hamelin
from hamelin._binary import BINARY

GAMES = ["pipers", "chemotaxis", "rescue"]
TOKEN = "+open+sesame="
BRIEFLY = ["--steps", 200, "--envs", 2, "--episodes", 2, "--hidden", 8]
# Games that are over in a moment.
QUICK = {
    "pipers": "game=pipers&field=60&rats=10&pipers=2",
    "chemotaxis": "game=chemotaxis&size=12&goal=3&budget=6&limit=120&map=maze",
    "rescue": "game=rescue&map=town&limit=40",
}


def run(*words):
    return subprocess.run([BINARY, *map(str, words)], check=True, capture_output=True, text=True).stdout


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
    context, faults, hosts = browser.new_context(viewport={"width": 1280, "height": 800}), [], set()
    page = context.new_page()
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
    page.on("request", lambda request: hosts.update(re.findall(r"^https?://[^/]+", request.url)))
    yield page
    context.close()
    assert not faults and len(hosts) == 1


@pytest.fixture
def server(serve):
    return serve(env={"HAMELIN_TOKEN": TOKEN})


@pytest.fixture
def watch(page, server):
    """Opens a link, waits for its episodes to be played, and pauses at their start."""

    def open_link(query):
        page.goto(f"{server.http}/?{query}&token={TOKEN}")
        rewind(page)

    return open_link


def train(folder, *params):
    run("train", "pipers", "rats=2", "field=20", "limit=50", *params, *BRIEFLY, "--out", folder)
    return folder / "policy.safetensors"


def score_of(tmp_path, query, policy):
    """The score that the command line gives the game of a link."""
    game, *params = query.removeprefix("game=").split("&")
    said = run("record", game, *params, "--policy", policy, "--out", tmp_path / "scored.replay")
    return float(re.search(r"score (\S+)", said)[1])


def link(page):
    return dict(parse_qsl(urlsplit(page.url).query))


def enter(page, name, value):
    page.fill(f"[name={name}]", value)
    page.press(f"[name={name}]", "Enter")


def go_to(page, clock):
    page.locator("#scrub").fill(str(clock))
    await_time(page, clock)


def save(page, extension="replay"):
    with page.expect_download() as download:
        page.locator(f"[data-extension={extension}]").first.click()
    return download.value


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
            const box = {x: x + matrix.e, y: y + matrix.f, width, height};
            return Object.fromEntries(Object.entries(box).map(([name, value]) => [name, Math.round(value)]));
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


@pytest.mark.parametrize("game", GAMES)
def test_the_page_draws_what_render_does(game, page, watch):
    # In a small picture, the two ways of drawing a hairline would outweigh the rest.
    page.set_viewport_size({"width": 1280, "height": 1020})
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
    enter(page, "goal", "2")
    expect(page.locator("#title")).to_contain_text(f"goal=2 map=./{name}")
    expect(page.locator("#title")).not_to_contain_text(re.compile("size=|shaping="))
    page.reload()
    expect(page.locator("#title")).to_contain_text(f"goal=2 map=./{name}")
    rewind(page)
    result = page.locator(".result").inner_text()
    replay = save(page).path()

    watch("game=pipers&limit=10")
    choose(page, lambda: page.click("#open-replay"), replay)
    expect(page.locator("#title")).to_contain_text(name)
    expect(page.locator(".result")).to_have_text(result)


def test_checkpoints_are_named_by_their_runs_and_outlive_a_reload(page, serve, tmp_path):
    first, second = train(tmp_path / "runs/a"), train(tmp_path / "runs/b", "view=entities", "hold=10")
    page.goto(serve("--checkpoint", first).link + "&game=pipers&rats=2&field=20&limit=10&hold=10")
    rewind(page)
    page.select_option("#game", "chemotaxis")
    assert "safetensors" not in page.inner_text("[name=policy]")
    choose(page, lambda: page.click("#open-checkpoint"), [first, second])
    names = ["runs/a/policy.safetensors", "runs/b/policy.safetensors"]
    expect(page.locator(".pane .name")).to_have_text(names)
    enter(page, "limit", "50")
    expect(page.locator("#title")).to_contain_text("limit=50")
    page.reload()
    expect(page.locator(".pane .name")).to_have_text(names)
    expect(page.locator(".result")).to_have_text(["unfinished: 50 ticks"] * 2)
    page.select_option("#agent", "0,1")
    expect(page.locator(".decision h3")).to_have_text(
        [f"What its {v} view holds" for v in ["compact", "entities"]]
    )
    page.select_option("[name=policy]", str(first))
    expect(page.locator(".pane .name").first).to_have_text(str(first))

    page.click("#forget")
    expect(page.locator("#forget")).to_be_hidden()
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text(names[1])
    expect(page.locator("[name=versus]")).to_have_attribute("aria-invalid", "true")


def test_bad_input_is_named_and_leaves_the_game_on_show(page, watch, tmp_path):
    watch("game=pipers&limit=10")
    page.fill("[name=rats]", "<b>many</b>")
    page.click("#watch")
    expect(page.get_by_role("alert")).to_contain_text('rats is "<b>many</b>"; allowed: a whole number')
    (tmp_path / "empty").touch()
    choose(page, lambda: page.click("#open-replay"), tmp_path / "empty")
    expect(page.get_by_role("alert")).to_contain_text("not a Hamelin replay")
    choose(page, lambda: page.click("#open-checkpoint"), tmp_path / "empty")
    expect(page.get_by_role("alert")).to_contain_text(re.compile("empty: .* not a safetensors file"))
    page.click("#forward")
    await_time(page, 1)


def test_a_mistyped_link_is_refused(page, serve):
    server = serve()
    for query, cause in [
        ("game=chess", 'game "chess"'),
        ("game=pipers&ratz=5", 'name "ratz"'),
        ("game=pipers&shaping=0", "shaping=0 has no effect"),
        ("game=chemotaxis&map=./mine.map", "not kept in this browser"),
        ("replay=mine.replay", "not kept in this browser"),
        ("batch=a&env=1.5", 'env is "1.5"; allowed'),
    ]:
        page.goto(f"{server.link}&{query}")
        expect(page.get_by_role("alert")).to_contain_text(cause)


def test_two_replays_state_their_own_terms_and_must_share_a_game(page, watch, tmp_path):
    files = [tmp_path / f"{seed}.replay" for seed in range(3)]
    for seed, game in enumerate(["pipers", "pipers", "chemotaxis"]):
        run("record", game, "limit=20", "--seed", seed, "--out", files[seed])
    watch("game=pipers&limit=10")
    choose(page, lambda: page.click("#open-replay"), files[:2])
    expect(page.locator("#title")).to_contain_text(re.compile("seed 0 .* versus seed 1 "))
    expect(page.locator("#lead")).to_contain_text("neither side wins")
    choose(page, lambda: page.click("#open-replay"), files[1:])
    expect(page.get_by_role("alert")).to_contain_text("pipers and chemotaxis")


def test_watching_a_client_leaves_its_results_alone(page):
    with hamelin.make("rescue", 2) as watched, hamelin.make("rescue", 2) as alone:
        page.goto(watched.viewer_url)
        expect(page.get_by_role("alert")).to_contain_text("Waiting for the client")
        watched.reset(seed=[3, 4])
        alone.reset(seed=[3, 4])
        for cycle in range(1, 4):
            actions = alone.advise("greedy")
            watched.step(actions)
            alone.step(actions)
            expect(page.locator(".status")).to_contain_text(f"cycle {cycle}:")
        expect(page.get_by_role("alert")).to_be_hidden()
        expect(page.locator("#form")).to_be_hidden()
        enter(page, "env", "2")
        expect(page.locator("#env")).to_have_attribute("aria-invalid", "true")
        enter(page, "env", "1")
        expect(page.locator("#title")).to_contain_text("seed 4")
        assert link(page)["env"] == "1"
        assert np.array_equal(watched.state(), alone.state())
        watched.reset(params={"fires": 17})
        expect(page.locator("#title")).to_contain_text("fires=17")
        expect(page.locator("#lead")).to_have_text("The run is going on.")
    expect(page.locator("#lead")).to_contain_text("The run has ended")


def test_a_live_page_saves_the_episode_on_show_and_outlives_its_server(page, server):
    envs = hamelin.make("pipers", url=server.url, token=TOKEN, record=True, limit=30)
    envs.reset(seed=3)
    while not envs.step(envs.advise("greedy")).episodes:
        pass
    for _ in range(2):
        envs.step(envs.advise("greedy"))
    page.goto(envs.viewer_url)
    expect(page.locator(".status")).to_contain_text(re.compile("tick [12]0:"))
    seed = re.search(r"seed (\d+)", page.inner_text("#title"))[1]
    replay = save(page)
    assert seed != "3" and replay.suggested_filename == f"pipers-env-0-seed-{seed}.replay"
    assert f"seed {seed}:" in run("record", replay.path(), "--out", f"{replay.path()}.png")
    server.process.kill()
    expect(page.locator("#lead")).to_contain_text("The run has ended")
    expect(page.locator(".status")).to_contain_text("tick")
    envs.close()


def test_frames_go_on_while_a_gif_is_made(page, watch):
    watch("game=rescue&policy=idle&limit=100")
    with page.expect_download() as download:
        with page.expect_request(re.compile("export")):
            page.click("[data-extension=gif]")
        waited = page.evaluate(
            """async () => {
                for (const clock of [1, 2, 3]) await player.panes[0].fetch(clock);
                return !document.querySelector("[data-extension=gif]").disabled;
            }"""
        )
    assert not waited and download.value.suggested_filename == "rescue-idle-seed-0.gif"


@pytest.mark.parametrize("game, loser", [("pipers", "greedy"), ("chemotaxis", "idle"), ("rescue", "idle")])
def test_the_page_says_who_leads_and_who_wins(game, loser, page, watch, tmp_path):
    margin = abs(score_of(tmp_path, QUICK[game], loser) - score_of(tmp_path, QUICK[game], "expert"))
    watch(f"{QUICK[game]}&policy={loser}&versus=expert")
    expect(page.locator("#lead")).to_have_text("At time 0, they are level.")
    expect(page.locator("#outcome")).to_contain_text("In the end, expert wins by")
    stated = re.search(r"by (?:more than )?([\d.]+)", page.inner_text("#outcome"))[1]
    assert float(stated) == pytest.approx(margin, abs=0.01)
    better = "Higher is better" if game == "rescue" else "Lower is better"
    expect(page.locator("#score-help")).to_contain_text(re.compile(f"The score is.*{better}"))
    page.keyboard.press("End")
    expect(page.locator("#lead")).to_contain_text("Result: expert wins by")
    expect(page.locator(".pane h2", has_text="wins")).to_contain_text("expert")


def test_a_draw_and_a_race_that_nobody_finishes_are_called_so(page, watch):
    watch(f"{QUICK['chemotaxis']}&policy=greedy&versus=greedy")
    expect(page.locator("#outcome")).to_contain_text(re.compile(r"a draw, each with \d+ turns"))
    expect(page.locator(".pane .name")).to_have_text(["greedy (left)", "greedy (right)"])
    page.select_option("[name=policy]", "idle")
    enter(page, "goal", "99")
    by_progress = r"greedy wins by \d+ agents? delivered \(\d+ against 0\); neither finished"
    expect(page.locator("#outcome")).to_contain_text(re.compile(by_progress))


def test_a_replay_that_was_cut_short_has_no_score_and_does_not_lose(page, watch, tmp_path):
    files = [tmp_path / "cut.replay", tmp_path / "whole.replay"]
    with hamelin.make("pipers", record=True, field=30, rats=3) as envs:
        envs.reset(seed=0)
        envs.step(envs.advise("greedy"))
        envs.save_replay(files[0])
    run("record", "pipers", "field=30", "rats=3", "--out", files[1])
    watch("game=pipers&limit=10")
    choose(page, lambda: page.click("#open-replay"), files)
    expect(page.locator(".result").first).to_have_text("no score: cut short at time 10")
    rewind(page)
    expect(page.locator("#lead")).to_contain_text("level")
    page.keyboard.press("End")
    expect(page.locator("#lead")).to_be_empty()
    expect(page.locator("#outcome")).to_have_text(
        "cut.replay was cut short at time 10, so neither side wins."
    )


def test_rats_that_are_being_led_count_toward_the_lead(page, watch):
    watch(f"{QUICK['pipers']}&limit=400&policy=idle&versus=greedy")
    go_to(page, 150)
    led = re.fullmatch(r"0 rats moved, (\d+) being led", page.locator(".standing").last.inner_text())[1]
    assert int(led) > 1
    lead = f"At time 150, greedy leads by {led} rats moved or being led ({led} against 0)."
    expect(page.locator("#lead")).to_have_text(lead)


def test_a_picked_agents_sentences_are_its_own_and_in_words(page, watch):
    watch(f"{QUICK['rescue']}&policy=expert")
    for clock in range(1, 13):
        go_to(page, clock)
    everything = page.inner_text(".log")
    assert "heard by" in everything and "will live until" in everything and "kind" not in everything
    page.select_option("#agent", label="ambulance 0")
    expect(page.locator(".heading")).to_have_text("What ambulance 0 sent and heard")
    lines = page.locator(".log li").all_text_contents()
    assert all(re.match(r"\d+(heard from|ambulance_0 )", line) for line in lines)
    assert len({re.match(r"\d+", line)[0] for line in lines}) > 3
    expect(page.locator(".status")).to_contain_text("alive")


def test_a_chemotaxis_agent_does_not_know_its_place(page, watch):
    watch("game=chemotaxis&map=open&limit=30")
    go_to(page, 6)
    page.select_option("#agent", label="agent 0")
    expect(page.locator(".details")).to_contain_text("moves from the target")
    page.check("#knows")
    expect(page.locator(".details")).to_contain_text("north: ")
    assert not re.search(r"target|spawned|\(\d", page.inner_text(".details") + page.inner_text(".status"))
    points = "player.panes[0].stage.frame.shapes.map(shape => shape.points)"
    before = page.evaluate(points)
    go_to(page, 9)
    assert page.evaluate(points) == before


def test_a_learned_policy_shows_its_chances_its_value_and_its_view(page, watch):
    watch("game=pipers&limit=40&policy=learned&versus=greedy")
    go_to(page, 13)
    page.locator(".stage canvas").first.press("n")
    panel = page.locator(".decision").first
    expect(panel).to_contain_text(re.compile(r"decision at time 12\. Value -?\d"))
    expect(page.locator(".decision").last).to_be_hidden()
    chances = panel.locator(".chances").first.inner_text()
    assert chances.count("(taken)") == 1
    assert sum(map(float, re.findall(r"([\d.]+)%", chances))) == pytest.approx(100, abs=0.5)

    go_to(page, 0)
    section = panel.locator("details").first
    section.locator("summary").click()
    expect(section.locator("td").first).to_be_visible()
    shown = [float(word) for word in " ".join(section.locator("td + td").all_text_contents()).split()]
    with hamelin.make("pipers", limit=40, view="entities") as envs:
        observation = envs.reset(seed=0).obs["piper"][0, 0, :16]  # the field "self"
    assert shown == pytest.approx(list(observation), abs=0.01)


def test_typing_goes_on_while_a_checkpoint_is_added(page, watch, tmp_path):
    checkpoint, held = train(tmp_path), []
    watch(QUICK["pipers"])
    page.route("**/api/checkpoints", lambda route: held.append(route))
    with page.expect_request("**/api/checkpoints"):
        choose(page, lambda: page.click("#open-checkpoint"), checkpoint)
    page.fill("[name=limit]", "4")
    held[0].continue_()
    expect(page).to_have_url(re.compile("safetensors"))
    page.keyboard.type("0\n")
    expect(page).to_have_url(re.compile("safetensors.*limit=40"))


def test_a_views_parameters_appear_with_it_and_its_symbols_are_named(page, watch, tmp_path):
    run("train", "rescue", "map=town", "limit=3", "view=graph", "symbols=2", *BRIEFLY, "--out", tmp_path)
    watch(QUICK["rescue"])
    expect(page.locator("[name=symbols]")).to_be_hidden()
    choose(page, lambda: page.click("#open-checkpoint"), tmp_path / "policy.safetensors")
    expect(page).to_have_url(re.compile("safetensors"))
    page.select_option("[name=view]", "graph")
    enter(page, "symbols", "2")
    expect(page.locator("#title")).to_contain_text("symbols=2")
    rewind(page)
    go_to(page, 5)
    expect(page.locator(".log")).to_contain_text(re.compile(r": symbol [01]\b"))
    page.select_option("#agent", label="fire 0")
    page.click(".sections summary:has-text('edges')")
    expect(page.locator(".sections [open]")).to_contain_text(re.compile(r"row \d+row \d+"))


def test_back_and_changing_the_game_keep_what_the_user_chose(page, watch):
    watch("game=pipers&policy=random&versus=idle&seed=1_000&rats=7&limit=60")
    go_to(page, 25)
    page.select_option("#game", "chemotaxis")
    expect(page.locator("#title")).to_contain_text("chemotaxis seed 1000")
    expect(page.locator(".pane .name")).to_have_text(["random", "idle"])
    assert link(page)["game"] == "chemotaxis"
    page.go_back()
    expect(page.locator("#game")).to_have_value("pipers")
    await_time(page, 25)
    page.go_forward()
    expect(page.locator("#title")).to_contain_text("chemotaxis")
    page.select_option("#game", "pipers")
    expect(page.locator("#title")).to_contain_text("rats=7")
    watch("")
    assert link(page)["rats"] == "7"


def test_a_task_is_chosen_like_a_game(page, watch, tmp_path):
    task = "chemotaxis/scarce-v1"
    watch(QUICK["pipers"])
    expect(page.locator("#game option")).to_have_count(len(GAMES) + len(hamelin.tasks()))
    page.select_option("#game", task)
    expect(page.locator("#title")).to_contain_text(f"{task}, train split · seed 0")
    expect(page.locator("[name=budget]")).to_have_attribute("placeholder", "10")
    page.select_option("[name=split]", "test")
    expect(page.locator("#title")).to_contain_text(f"{task}, test split · seed {2**52}")
    assert link(page)["game"] == task and "budget" not in link(page)
    page.reload()
    rewind(page)
    expect(page.locator(".result")).to_contain_text(
        f"{score_of(tmp_path, f'{task}&--split=test', 'greedy'):.0f}"
    )
    enter(page, "budget", "11")
    expect(page.locator("#title")).to_contain_text("budget=11")
    expect(page.locator("#title")).not_to_contain_text(task)


def test_a_cancelled_or_wrong_folder_keeps_the_map(page, watch, tmp_path):
    (tmp_path / "notes.txt").write_text("no map")
    watch(QUICK["rescue"])
    with page.expect_file_chooser() as chooser:
        page.select_option("[name=map]", label="open a folder…")
    chooser.value.element.evaluate("input => input.dispatchEvent(new Event('cancel'))")
    expect(page.locator("[name=map]")).to_have_value("town")
    choose(page, lambda: page.select_option("[name=map]", label="open a folder…"), tmp_path)
    expect(page.get_by_role("alert")).to_contain_text("is no map")
    expect(page.locator("[name=map]")).to_have_value("town")
    assert link(page)["map"] == "town"


def test_replays_of_one_name_are_told_apart_and_take_the_forms_place(page, watch, tmp_path):
    files = [tmp_path / policy / "game.replay" for policy in ["idle", "greedy"]]
    for file in files:
        file.parent.mkdir()
        run(
            "record", "pipers", "field=30", "rats=3", "limit=900", "--policy", file.parent.name, "--out", file
        )
    watch(QUICK["chemotaxis"])
    choose(page, lambda: page.click("#open-replay"), files)
    expect(page.locator(".pane .name")).to_have_text(["game.replay", "game.replay (2)"])
    page.reload()
    expect(page.locator("#outcome")).to_contain_text("game.replay (2) wins")
    expect(page.locator(".author")).to_have_text(["played by idle", "played by greedy"])
    expect(page.locator("#form")).to_be_hidden()
    page.click("#leave")
    expect(page.locator("#title")).to_contain_text("budget=6")


def test_a_failed_frame_leaves_no_picture_and_its_error_ends_with_it(page, watch):
    watch(QUICK["pipers"])
    page.route(re.compile(r"frame\?clock=1&"), lambda route: route.fulfill(status=400, body="no such frame"))
    page.keyboard.press("ArrowRight")
    expect(page.get_by_role("alert")).to_have_text("no such frame")
    expect(page.locator(".status")).to_be_empty()
    assert (
        np.ptp(
            np.asarray(Image.open(io.BytesIO(page.locator(".stage").screenshot())))[9:-9, 9:-9], (0, 1)
        ).max()
        == 0
    )
    page.keyboard.press("ArrowRight")
    expect(page.locator(".status")).to_contain_text("tick 2:")
    expect(page.get_by_role("alert")).to_be_hidden()


def test_a_game_goes_on_after_it_is_dropped_or_the_server_restarts(page, watch, server, serve):
    watch(QUICK["pipers"])
    left = page.evaluate("player.panes[0].session.id")
    watch(QUICK["pipers"] + "&seed=1")
    with pytest.raises(Error, match="no longer holds"):
        page.evaluate(
            "async id => { for (let i = 0; i < 500; i++) await ask('POST', `sessions/${id}/advance`) }", left
        )
    go_to(page, 20)
    page.evaluate("closeSession(player.panes[0].session.id)")
    page.click("#forward")
    expect(page.locator(".status")).to_contain_text("tick 21:")
    expect(page.get_by_role("alert")).to_be_hidden()

    server.process.kill()
    page.click("#forward")
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    expect(page.locator(".status")).to_be_empty()
    serve("--addr", urlsplit(server.http).netloc, env={"HAMELIN_TOKEN": TOKEN})
    expect(page.locator(".status")).to_contain_text("tick 22:")
    expect(page.get_by_role("alert")).to_be_hidden()


@pytest.mark.parametrize("width", [390, 1024])
def test_nothing_is_cut_off_and_a_wrong_field_is_marked_on_the_screen(width, page, watch):
    page.set_viewport_size({"width": width, "height": 700})
    watch(f"{QUICK['rescue']}&policy=fire=learned,police=expert&versus=expert")
    go_to(page, 20)
    page.select_option("#agent", label="fire 0")
    expect(page.locator(".decision").first).to_be_visible()
    cut_off = """() => [...document.querySelectorAll("html, h2, p, button, .pane, #timeline, #notes")]
        .filter(node => node.scrollWidth > node.clientWidth
            || node.matches("p, h2") && node.scrollHeight > node.clientHeight + 1)
        .map(node => node.outerHTML.slice(0, 80))"""
    assert page.evaluate(cut_off) == []

    if width < 720:
        page.click("#parameters summary")
    enter(page, "limit", "many")
    expect(page.get_by_role("alert")).to_be_in_viewport(ratio=1)
    expect(page.locator("[name=limit][aria-invalid]")).to_be_in_viewport()
    assert link(page)["limit"] == "40"
    enter(page, "limit", "40")
    expect(page.get_by_role("alert")).to_be_hidden()
    expect(page.locator("[aria-invalid]")).to_have_count(0)


def test_a_league_folder_is_played_with_its_settings_and_its_note(page, watch, tmp_path):
    with zipfile.ZipFile(Path(__file__).parents[2] / "envs/rescue/testdata/cases.zip") as cases:
        cases.extractall(tmp_path)
    folder = tmp_path / "ignored-settings"
    scenario = folder / "map/scenario.xml"
    scenario.write_text(scenario.read_text().replace("civillian", "civilian"))
    watch("game=rescue&limit=20&map=town")
    choose(page, lambda: page.select_option("[name=map]", label="open a folder…"), folder)
    expect(page.locator("[name=map]")).to_have_value("ignored-settings/")
    expect(page.locator("#map-note")).to_contain_text("map ignored-settings/: the game leaves out")
    expect(page.locator("#title")).to_contain_text("config=true")
    score = score_of(tmp_path, f"game=rescue&map={folder}&limit=20", "greedy")
    expect(page.locator(".result")).to_contain_text(f"{round(score, 2):g} V")

    choose(page, lambda: page.select_option("[name=map]", label="open a folder…"), folder / "map")
    expect(page.locator("[name=map]")).to_have_value("map/")
    expect(page.locator("#map-note")).to_contain_text("no config/ came with map/")


@pytest.mark.skipif("HAMELIN_TESTDATA" not in os.environ, reason="needs the Kobe map in $HAMELIN_TESTDATA")
def test_kobe_opens_from_a_folder(page, watch):
    watch("game=rescue&limit=20")
    kobe = Path(os.environ["HAMELIN_TESTDATA"], "rescue/maps/legacy/Kobe").resolve()
    choose(page, lambda: page.select_option("[name=map]", label="open a folder…"), kobe)
    expect(page.locator("[name=map]")).to_have_value("Kobe/")
    expect(page.locator(".status")).to_contain_text("of 101 alive")
