"""What the page shows of one agent."""

import re

import pytest
from helpers import run
from pages import BRIEFLY, QUICK, await_time, choose, difference, enter, go_to, picture, rewind
from playwright.sync_api import expect

import hamelin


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
