"""The live image, with its clipped areas striped."""

from functools import lru_cache

import cv2
import numpy as np

from noisebench.image.arrays import Image
from noisebench_app.gui.stage.look import paint
from noisebench_app.gui.stage.scene import Preview, Scene
from noisebench_app.gui.stage.tiles import Region, Tile

BLOWN, CRUSHED = (255, 48, 48), (48, 120, 255)
_STRIPE_WIDTH, _STRIPE_PERIOD = 3, 10


def preview_live(scene: Scene, region: Region, *, stripes: bool) -> Preview:
    pixels = scene.draw(region)
    if stripes:
        _stripe_clipped(pixels, scene, region)
    return Preview(scene, (Tile(pixels, region),), lambda: scene.draw(scene.whole))


def _stripe_clipped(tile: Image, scene: Scene, region: Region) -> None:
    pixels, encoding = scene.picture
    if pixels.dtype.kind == "f" and not encoding.white_level:
        return  # Float data has no limits of its own.
    # Single pixels, not averages: an average hides that part of its pixels are clipped.
    levels = cv2.resize(region.crop(pixels), region.size, interpolation=cv2.INTER_NEAREST)
    white = scene.look.white(scene.picture)
    margin = white * 1e-6 if pixels.dtype.kind == "f" else 1
    unclipped = {CRUSHED: (margin, 1e9), BLOWN: (-1e9, white - margin)}
    for color, (low, high) in unclipped.items():
        fine = cv2.inRange(levels, (low,) * 4, (high,) * 4)
        if cv2.countNonZero(fine) < fine.size:
            paint(tile, cv2.subtract(_stripes(*region.size), fine), color)


@lru_cache(maxsize=2)
def _stripes(width: int, height: int) -> Image:
    diagonal = np.arange(width + height) % _STRIPE_PERIOD < _STRIPE_WIDTH
    rows = np.lib.stride_tricks.sliding_window_view(diagonal, width)[:height]
    return rows.astype(np.uint8) * np.uint8(255)
