"""Choosing a game by the form or by a link."""

import re

from pages import GAMES, QUICK, await_time, choose, enter, go_to, link, rewind, score_of
from playwright.sync_api import expect

import hamelin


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
