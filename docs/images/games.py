"""Makes games.png, the README's picture: python docs/images/games.py"""

from pathlib import Path
from typing import Any

from PIL import Image, ImageDraw, ImageFont

import hamelin

SIDE, GAP, CAPTION = 440, 12, 40
# A title, a game, its parameters, a seed, and the steps to play.
PANELS: list[tuple[str, str, dict[str, Any], int, int]] = [
    ("Pied Pipers", "pipers", {"field": 70, "rats": 60}, 3, 230),
    ("Chemotaxis", "chemotaxis", {"map": "rooms", "size": 22, "period": 3, "goal": 20}, 7, 90),
    ("RoboCup Rescue", "rescue", {"map": "town", "fires": 7, "brigades": 7, "police": 5}, 5, 16),
]

picture = Image.new("RGB", (len(PANELS) * (SIDE + GAP) + GAP, GAP + SIDE + CAPTION), "#1b1f27")
for i, (title, game, params, seed, steps) in enumerate(PANELS):
    with hamelin.make(game, view="full", **params) as envs:
        envs.reset(seed=seed)
        for _ in range(steps):
            envs.step(envs.advise("greedy" if game == "chemotaxis" else "expert"))
        panel = Image.fromarray(envs.render(size=SIDE))
    left = GAP + i * (SIDE + GAP)
    picture.paste(panel.getpixel((0, 0)) or 0, (left, GAP, left + SIDE, GAP + SIDE))
    picture.paste(panel, (left + (SIDE - panel.width) // 2, GAP + (SIDE - panel.height) // 2))
    middle = (left + SIDE / 2, GAP + SIDE + CAPTION / 2)
    ImageDraw.Draw(picture).text(middle, title, "white", ImageFont.load_default(19), anchor="mm")
picture.save(Path(__file__).with_suffix(".png"), optimize=True)
