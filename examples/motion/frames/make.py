#!/usr/bin/env python3
"""Writes the bundled frames: a still table, and a cat's face pasted in as it crosses.

Needs scikit-image, which ships both photographs.
"""

from pathlib import Path

import numpy as np
from PIL import Image
from skimage import data

HERE = Path(__file__).resolve().parent
WIDTH, HEIGHT = 160, 120
FACE = 44
# The face's top left corner in each frame. The first is empty, to serve as the background.
CORNERS = [None, (10, 66), (56, 52), (104, 62)]
NOISE = 2.0


def main() -> None:
    table = Image.fromarray(data.coffee()[:, 33:566]).resize((WIDTH, HEIGHT))
    face = Image.fromarray(data.chelsea()[10:300, 95:385]).resize((FACE, FACE))
    y, x = np.indices((FACE, FACE)) - (FACE - 1) / 2
    disc = Image.fromarray(np.hypot(y, x) < FACE / 2)
    rng = np.random.default_rng(565)
    for number, corner in enumerate(CORNERS):
        scene = table.copy()
        if corner:
            scene.paste(face, corner, disc)
        noisy = np.asarray(scene) + rng.normal(0, NOISE, (HEIGHT, WIDTH, 1))
        frame = Image.fromarray(noisy.round().clip(0, 255).astype(np.uint8))
        frame.save(HERE / f"{number}.png", optimize=True)


if __name__ == "__main__":
    main()
