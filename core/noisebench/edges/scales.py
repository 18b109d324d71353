"""The three scales at which `contour` takes gradients, and the noise that each lets through."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from noisebench.image.arrays import FloatArray
from noisebench.model.profile import Profile

BINOMIAL = np.array([1, 4, 6, 4, 1]) / 16
_BILINEAR = {
    "red or blue": np.outer([1, 2, 1], [1, 2, 1]) / 16,
    "green": np.array([[0, 1, 0], [1, 4, 1], [0, 1, 0]]) / 8,
}


@dataclass(frozen=True, eq=False)
class Scale:
    """A separable gradient filter on one level of a Gaussian pyramid."""

    octave: int
    """How often the image has been halved."""
    across: FloatArray
    """Five taps across the edge, which give DN per pixel of this level."""
    along: FloatArray
    """Five taps along it."""

    @property
    def pitch(self) -> int:
        """Full-size pixels per pixel of this level."""
        return 1 << self.octave

    @cached_property
    def whole_taps(self) -> tuple[FloatArray, FloatArray, float]:
        """Both filters from their middles out, scaled to end in 1; and the factor that undoes it.

        The taps are then whole numbers, and a gradient of bytes stays within int16.
        """
        across, along = (np.trim_zeros(taps[2:], "b") for taps in (self.across, self.along))
        return across / across[-1], along / along[-1], float(across[-1] * along[-1])

    @cached_property
    def full_size(self) -> FloatArray:
        """The same horizontal gradient as one filter on the image itself."""
        taps = [self.along, self.across]
        for _ in range(self.octave):
            taps = [np.convolve(np.kron(each, [1, 0])[:-1], BINOMIAL) for each in taps]
        return np.outer(*taps)

    @cached_property
    def noise_gain(self) -> float:
        """Variance of the gradient over that of independent pixels."""
        return float(np.sum(self.full_size**2))

    @cached_property
    def step_response(self) -> float:
        """The gradient at a sharp step of 1 DN."""
        return float(self.full_size.clip(0).sum())

    def covariance(self, profile: Profile) -> FloatArray:
        """Of the gradients of mono or R, G and B, each over its pixels' standard deviation."""
        measured = profile.spatial.pooling if profile.spatial else ()
        relative: FloatArray = np.eye(len(profile.channels))
        if measured:
            relative = measured[min(self.octave, len(measured) - 1)].covariance
        if profile.bayer:
            red, green, other_green, blue = np.diag(relative)
            sparse, dense = (self._interpolated(each) for each in _BILINEAR.values())
            return np.diag([4 * red * sparse, (green + other_green) * dense, 4 * blue * sparse])
        # Channels are less alike in some colors than on average; leave room for that.
        variances = np.diag(np.diag(relative))
        likeness = np.abs(relative - variances).max() / variances.max()
        return np.asarray(self.noise_gain * (relative + 0.25 * likeness * variances))

    def _interpolated(self, weights: FloatArray) -> float:
        """`noise_gain` after interpolation by 3×3 `weights`."""
        padded = np.pad(self.full_size, 1)
        shifted = (weights[at] * np.roll(padded, at, axis=(0, 1)) for at in np.ndindex(3, 3))
        return float(np.sum(np.sum(list(shifted), axis=0) ** 2))


_SOBEL = np.array([0, -1, 0, 1, 0]) / 2, np.array([0, 1, 2, 1, 0]) / 4
SCALES = (Scale(0, np.array([-1, -2, 0, 2, 1]) / 8, BINOMIAL), Scale(1, *_SOBEL), Scale(2, *_SOBEL))
"""Like derivatives of Gaussians with σ of 1.0, 1.8 and 3.7 pixels."""
