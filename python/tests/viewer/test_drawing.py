"""The picture, the keys and the layout."""

import io
import re

import numpy as np
import pytest
from pages import (
    GAMES,
    QUICK,
    await_time,
    difference,
    enter,
    go_to,
    link,
    picture,
)
from PIL import Image
from playwright.sync_api import expect

import hamelin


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
