"""What the viewer's tests do with a page."""

import io
import re
from urllib.parse import parse_qsl, urlsplit

import numpy as np
from helpers import run
from PIL import Image
from playwright.sync_api import expect

GAMES = ["pipers", "chemotaxis", "rescue"]
TOKEN = "+open+sesame="
BRIEFLY = ["--steps", 200, "--envs", 2, "--episodes", 2, "--hidden", 8]
# Games that are over in a moment.
QUICK = {
    "pipers": "game=pipers&field=60&rats=10&pipers=2",
    "chemotaxis": "game=chemotaxis&size=12&goal=3&budget=6&limit=120&map=maze",
    "rescue": "game=rescue&map=town&limit=40",
}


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
