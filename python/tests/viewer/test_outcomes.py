"""Who leads, and who wins."""

import re

import pytest
from helpers import run
from pages import QUICK, choose, enter, go_to, rewind, score_of
from playwright.sync_api import expect

import hamelin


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
