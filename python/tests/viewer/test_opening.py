"""Opening maps, checkpoints and replays."""

import os
import re
from pathlib import Path

import pytest
from helpers import extract_cases, run
from pages import (
    BRIEFLY,
    QUICK,
    choose,
    enter,
    link,
    rewind,
    save,
    score_of,
)
from playwright.sync_api import expect


def train(folder, *params):
    run("train", "pipers", "rats=2", "field=20", "limit=50", *params, *BRIEFLY, "--out", folder)
    return folder / "policy.safetensors"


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


def test_a_league_folder_is_played_with_its_settings_and_its_note(page, watch, tmp_path):
    folder = extract_cases(tmp_path) / "ignored-settings"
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
