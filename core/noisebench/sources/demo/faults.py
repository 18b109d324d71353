"""What can go wrong at a bench, as changes to the light, the picture and the frames."""

from collections.abc import Set

import cv2
import numpy as np

from noisebench.image.arrays import FloatArray, Image

FAULTS = {
    "flicker": "The lamp's brightness swings by 3% from frame to frame.",
    "banding": "A rolling shutter turns the lamp's flicker into moving bands.",
    "drift": "The lamp slowly brightens and dims by 8%.",
    "repeated frames": "The driver delivers 30% of the frames twice.",
    "hot pixels": "0.2% of the pixels blink.",
    "overexposure": "1.6 times the light, so that bright patches clip.",
    "vibration": "The camera shakes by 0.4 pixels.",
    "temporal denoising": "The camera averages each frame with those before it.",
    "passing hand": "A hand passes before the chart now and then.",
    "bump": "The camera is knocked aside now and then.",
    "compression": "Frames arrive as JPEG, quality 85.",
    "automatic gain": "The camera keeps changing its gain.",
    "lens cap": "No light reaches the sensor, for dark frames.",
    "flat field": "An even light fills the view, for a flat field.",
}
"""The switches of the demo bench, and what each does."""

JPEG_QUALITY = 85


def move(scene: FloatArray, faults: Set[str], index: int, rng: np.random.Generator) -> FloatArray:
    """What the lens sees in frame `index`; `scene` itself if nothing changes it."""
    height, width = scene.shape[:2]
    if "lens cap" in faults or "flat field" in faults:
        return np.full_like(scene, 0 if "lens cap" in faults else 0.5)
    shift = rng.normal(0, 0.4, 2) if "vibration" in faults else np.zeros(2)
    if "bump" in faults and (index + 78) // 90 % 2:
        shift += 0.02 * width, 0.015 * height
    if shift.any():
        transform = np.column_stack([np.eye(2), shift])
        moved = cv2.warpAffine(scene, transform, (width, height), borderMode=cv2.BORDER_REPLICATE)
        scene = np.asarray(moved, np.float32)
    if "passing hand" in faults and (phase := (index - 10) % 45) < 5:
        scene = scene.copy()
        center, axes = (width * (phase + 1) // 9, height * 2 // 3), (width // 12, height // 2)
        cv2.ellipse(scene, center, axes, 12, 0, 360, (0.45, 0.28, 0.2), cv2.FILLED)
    return scene


def lamp(faults: Set[str], index: int, rows: int) -> FloatArray:
    """The lamp's brightness while each row of frame `index` is exposed."""
    brightness = np.full(rows, 1.6 if "overexposure" in faults else 1.0)
    if "flicker" in faults:
        brightness *= 1 + 0.03 * np.sin(2.1 * index)
    if "banding" in faults:
        brightness *= 1 + 0.03 * np.sin(np.linspace(0, 20, rows) + 1.3 * index)
    if "drift" in faults:
        brightness *= 1 + 0.04 * np.cos(index / 14)
    return brightness


def automatic_gain(faults: Set[str], index: int) -> float:
    """The factor by which the camera has raised its gain, shortening the exposure a little less."""
    return float(1.5 + 0.5 * np.sin(index / 7)) if "automatic gain" in faults else 1.0


def process(
    frame: Image, previous: Image | None, faults: Set[str], white: int, rng: np.random.Generator
) -> Image:
    """`frame` as it leaves the camera."""
    if "hot pixels" in faults:
        hot = np.random.default_rng(0).integers(frame.size, size=frame.size // 500)
        lit = hot[rng.random(len(hot)) < 0.5]
        frame.flat[lit] = np.minimum(frame.flat[lit].astype(int) + white // 3, white)
    if "temporal denoising" in faults and previous is not None:
        frame = cv2.addWeighted(frame, 0.5, previous, 0.5, 0)
    if compresses(faults, white):
        _, data = cv2.imencode(".jpg", frame, (cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY))
        frame = np.asarray(cv2.imdecode(data, cv2.IMREAD_UNCHANGED))
    return frame


def compresses(faults: Set[str], white: int) -> bool:
    return "compression" in faults and white == 255  # JPEG holds 8 bits.
