"""Changes that many pixels share, which noise never does: flicker, bands, drift and vibration.

Each follows a few time courses, whatever its pattern in the image. They are found from sums over
many pixels, and taken out of every pixel at the price of one degree of freedom each. Nothing is
assumed of the tone curve, the black level or the noise's correlation between pixels.
"""

import numpy as np

from noisebench.image.arrays import BoolArray, FloatArray, IntArray

_CONTROL_PIXELS = 4000
_LEAST_SHAKE = 0.05  # Pixels rms. Bands that cross an edge can pass for less than this.


def quiet_courses(
    changes: FloatArray, rows: FloatArray, motion: FloatArray, bands: int, *, shaken: float
) -> FloatArray:
    """An orthonormal basis, (frame, course), of the time courses that hold only noise.

    Every argument has frames on its first axis. `changes` are the pixels less their means, `rows`
    their sums along the tiles' rows, which lie in `bands` rows of the image, and `motion` their
    products with the image's derivatives. Shaking adds the variance `shaken` to flat pixels.
    """
    frames = len(changes)
    control = _finest_detail(changes)
    basis = np.linalg.svd(np.ones((frames, 1)))[0][:, 1:].astype(np.float32)
    # A tile's eight derivatives overlap, and tiles side by side share their row noise.
    least, series = frames // 2, [(rows, bands), (motion, motion[0].size // 4)]
    # With no flat area to fall back on, even the faint courses of shaking under bands must go.
    if shaken > np.median(np.square(control)):
        steep = changes[:, :, : motion.shape[2]].reshape(frames, -1)
        series.append((steep, min(steep.shape[1], control.shape[1]) // 2))
        least = min(least, max(4, frames // 4))
    for sums, independent in series:
        while (size := basis.shape[1]) > least:
            whitening = np.linalg.inv(np.linalg.cholesky(_gram(basis, control)))
            power, courses = np.linalg.eigh(whitening @ _gram(basis, sums) @ whitening.T)
            # Marchenko-Pastur: chance alone spreads the eigenvalues about this far.
            chance = (1 + np.sqrt(size / max(independent, 1))) ** 3.5
            quiet = max(least, int((power <= chance * power[(size - 1) // 3]).sum()))
            if quiet == size:
                break
            basis = basis @ np.linalg.qr(whitening.T @ courses[:, :quiet])[0].astype(np.float32)
    return basis


def _finest_detail(changes: FloatArray) -> FloatArray:
    """(frame, place): what is finer than a lens draws, and so is noise even in a shaking scene.

    It shows how noise alone spreads over the courses, also under temporal denoising.
    """
    side = changes.shape[-1]
    tiles = changes.reshape(len(changes), -1, side, side)
    tiles = tiles[:, :: tiles.shape[1] * (side // 4) ** 2 // _CONTROL_PIXELS or 1]
    third = np.kron(np.eye(side // 4), np.array([1, -3, 3, -1]) / 20**0.5).astype(np.float32)
    finest = tiles.reshape(-1, side**2) @ np.kron(third, third).T
    return np.asarray(finest).reshape(len(changes), -1)


def without_fading(
    basis: FloatArray, changes: FloatArray, squares: FloatArray, level: FloatArray
) -> FloatArray:
    """`basis` less the course that `changes` follow in proportion to `level`, if there is one.

    A few bright cells that bleach are too small a part of the picture for `quiet_courses`.
    """
    pattern = (level - level.mean()).ravel()
    pattern /= np.abs(pattern).max() + np.float32(1e-20)
    course = basis.T @ (changes.reshape(len(changes), -1) @ pattern)
    if np.square(course, dtype=float).sum() <= 8 * float(np.square(pattern) @ squares.ravel()):
        return basis
    return np.asarray(basis @ np.linalg.svd(course[:, None])[0][:, 1:], np.float32)


def _gram(basis: FloatArray, series: FloatArray) -> FloatArray:
    """The mean outer product of `series` within `basis`, each scaled so that none dominates."""
    inside = basis.T @ series.reshape(len(series), -1)
    inside /= np.sqrt(np.einsum("kn,kn->n", inside, inside)) + np.float32(1e-20)
    gram = inside @ inside.T / inside.shape[1]
    return np.asarray(gram + 1e-5 * (np.trace(gram) or 1) * np.eye(len(gram)))


def remove_common_light(changes: FloatArray, mean: FloatArray, usable: BoolArray) -> None:
    """Take out each frame's change that is one smooth function of the level.

    This serves a few frames, which have no degree of freedom to spare for a time course.
    """
    for channel, (level, use) in enumerate(zip(mean, usable, strict=True)):
        if use.sum() < 16:
            continue
        scaled = (level - level.mean()) / (level.std() + np.float32(1e-20))
        terms = np.stack([use, use * scaled, use * scaled**2], dtype=np.float32).reshape(3, -1)
        inverse = np.linalg.pinv(terms.astype(float) @ terms.T, rcond=1e-6).astype(np.float32)
        values = changes[:, channel].reshape(len(changes), -1)
        values -= values @ terms.T @ inverse @ terms


def band_power(rows: FloatArray, signal: FloatArray, bands: IntArray, *, lag: int) -> float:
    """Relative covariance of the light in image rows that lie `lag` apart, times the frames.

    `rows` is (frame, channel, tile, row), and `signal` the same for the mean frame. The estimate
    multiplies the rows of different tiles, so pixel noise does not enter it, and keeps only the
    part that grows with the signal, so the sensor's row noise does not either. It is 0 unless it
    stands clear of chance.
    """
    members = (np.unique(bands)[:, None] == bands).astype(np.float32)

    def paired(values: FloatArray) -> FloatArray:
        """Per image row, summed over the frames if there are any."""
        tiles = values.reshape(-1, *values.shape[-2:])
        whole, own = (
            np.einsum("tny,tny->ny", each[..., lag:], each[..., : -lag or None])
            for each in (members @ tiles, tiles)
        )
        return np.asarray(whole - members @ own, float).ravel()

    unit = float(signal.mean()) or 1.0
    relative, lit = signal / np.float32(unit), (signal > 0).astype(np.float32)
    weights = [lit.sum(axis=0), relative.sum(axis=0), np.square(relative).sum(axis=0)]
    additive, scaling = (np.einsum("tcny,cny->tny", rows, w) / unit for w in (lit, relative))
    flicker = scaling.sum(axis=(1, 2), keepdims=True) / (weights[2].sum() + 1e-30)
    observed = [paired(additive - flicker * weights[1]), paired(scaling - flicker * weights[2])]
    ones, mixed, squares = (paired(each).sum() for each in weights)
    normal = np.array([[1.02 * ones, mixed], [mixed, squares]])  # On a tie, it is the light.
    parts = np.linalg.pinv(normal)[1] @ observed
    return float(parts.sum()) if parts.sum() > 3 * np.linalg.norm(parts) else 0.0


def remove_bands(changes: FloatArray, signal: FloatArray, bands: IntArray) -> None:
    """Take out each image row's change of brightness, for bands that follow no few time courses."""
    side_by_side = (bands[:, None] == bands).astype(np.float32)
    total = side_by_side @ np.einsum("cnyx->ny", signal) + np.float32(1e-20)
    gain = side_by_side @ np.einsum("tcnyx->tny", changes) / total
    changes -= gain[:, None, :, :, None] * signal
    # Each pixel's own share of the gain took that much of its variance along.
    changes /= np.sqrt(np.maximum(1 - signal / total[..., None], np.float32(0.5)))


def motion_patterns(mean: FloatArray) -> FloatArray:
    """(channel, tile, pixel, 8): the image's 3×3 derivatives, less what light would change.

    Together they make up any shift of under a pixel. The first two are the slopes.
    """
    across = _derivatives(mean.swapaxes(2, 3))
    derivatives = [_derivatives(values.swapaxes(2, 3)) for values in across]
    order = (1, 0), (0, 1), (2, 0), (0, 2), (1, 1), (2, 1), (1, 2), (2, 2)
    patterns = np.stack([derivatives[x][y] for x, y in order], axis=2)
    patterns = patterns.reshape(*patterns.shape[:3], -1)
    patterns -= patterns.mean(axis=3, keepdims=True)
    level = mean.reshape(*mean.shape[:2], 1, -1) - mean.mean(axis=(2, 3), keepdims=True)
    level /= np.linalg.norm(level, axis=3, keepdims=True) + np.float32(1e-20)
    patterns -= (patterns * level).sum(axis=3, keepdims=True) * level
    return patterns.swapaxes(2, 3)


def _derivatives(values: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray]:
    """`values`, and their first and second derivatives down the tiles."""
    curvature = np.zeros_like(values)
    curvature[:, :, 1:-1] = np.diff(values, 2, axis=2)
    return values, np.gradient(values, axis=2), curvature


def shake_power(motion: FloatArray, patterns: FloatArray) -> float:
    """Variance of the image's position along one axis, in pixels².

    The estimate multiplies the shifts that different tiles show, so their noise does not enter it.
    """
    shifts = motion[..., :2].sum(axis=1, dtype=float)
    weight = np.square(patterns[..., :2]).sum(axis=(0, 2), dtype=float)
    shared = np.square(shifts.sum(axis=1)).sum() - np.square(shifts).sum()
    scale = np.square(weight.sum(axis=0)).sum() - np.square(weight).sum()
    # A chance product of the tiles' noise has this spread.
    chance = np.sqrt(2 * np.square(np.square(shifts).sum(axis=1)).sum())
    if scale <= 0 or shared <= 4 * chance:
        return 0.0
    power = float(shared / scale / (len(motion) - 1))
    return power if power > _LEAST_SHAKE**2 else 0.0


def gentle_slope(level: FloatArray) -> float:
    """The squared slope, per pixel², that two thirds of the pixels exceed."""
    down, across = (np.gradient(level, axis=axis) for axis in (2, 3))
    return float(np.quantile((down**2 + across**2)[:, :, ::2, ::2], 1 / 3))


def without_shifts(rows: FloatArray, motion: FloatArray) -> FloatArray:
    """`rows` less what follows the image's position: a shaking edge is no change of light."""
    shifts = motion[..., :2].sum(axis=(1, 2))
    flat = rows.reshape(len(rows), -1)
    return np.asarray(flat - shifts @ (np.linalg.pinv(shifts, rcond=1e-4) @ flat)).reshape(
        rows.shape
    )


def off_edges(signal: FloatArray) -> FloatArray:
    """The rows' `signal`, but 0 beside a horizontal edge, which shakes like a band."""
    padded = np.pad(signal, ((0, 0), (0, 0), (2, 2)), mode="edge")
    near = np.lib.stride_tricks.sliding_window_view(padded, 5, axis=2)
    return np.asarray(signal * (np.ptp(near, axis=3) < 0.3 * signal))
