"""Watching a client's envs, and a server that is busy or gone."""

import re
from urllib.parse import urlsplit

import numpy as np
import pytest
from helpers import run
from pages import QUICK, TOKEN, enter, go_to, link, save
from playwright.sync_api import Error, expect

import hamelin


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
