"""The smooth map from places on a chart to pixels: a perspective, with a bow if one shows."""

import numpy as np

from noisebench.image.arrays import FloatArray

_POWERS = np.array([(i, degree - i) for degree in range(4) for i in range(degree + 1)])
# The unknowns are a cubic for x, one for y, and the two slopes of the divisor that they share.
# A plane in perspective costs nothing; bending does, and cubic bending most.
_BENDING = np.array([0, 0, 1, 100])[_POWERS.sum(axis=1)]
_PENALTY = np.diag([*_BENDING, *_BENDING, 0, 0])
_STIFFNESSES = np.array([100, 10, 1, 0.1, 0.01])
_NEAR_HORIZON = 0.05
_TINY = 1e-9


def locate(
    wanted: FloatArray, nodes: FloatArray, points: FloatArray, weights: FloatArray | float = 1.0
) -> FloatArray:
    """Where the `wanted` places lie, given that `nodes` lie at `points`. All are `(N, 2)`.

    Perspective and bow are fitted together: a perspective fitted first takes up part of the bow,
    and then misplaces whatever is covered or outside the image.
    """
    middle, origin, size = nodes.mean(axis=0), points.mean(axis=0), points.std(axis=0).sum()
    known, places, targets = nodes - middle, wanted - middle, (points - origin).T / (size + _TINY)
    divisor_terms = -(targets[..., None] * known).reshape(-1, 2)
    design = np.hstack([np.kron(np.eye(2), _monomials(known)), divisor_terms])
    rows = np.broadcast_to(weights, targets.shape).ravel()
    solution = _likeliest_fit(design * rows[:, None], targets.ravel() * rows)
    cubics, slopes = solution[:-2].reshape(2, -1), solution[-2:]
    divisor = np.maximum(1 + places @ slopes, _NEAR_HORIZON)
    return np.asarray(origin + size * (_monomials(places) @ cubics.T) / divisor[:, None])


def _monomials(places: FloatArray) -> FloatArray:
    return np.asarray(places[:, :1] ** _POWERS[:, 0] * places[:, 1:] ** _POWERS[:, 1])


def _likeliest_fit(design: FloatArray, targets: FloatArray) -> FloatArray:
    """Ridge regression at the stiffness of best marginal likelihood, so a flat chart stays flat."""
    ridges = np.multiply.outer(_STIFFNESSES, _PENALTY) + _TINY * np.eye(len(_PENALTY))
    normal, projected = design.T @ design + ridges, design.T @ targets
    solutions = np.linalg.solve(normal, projected)
    misfit = np.maximum(targets @ targets - solutions @ projected, _TINY)
    penalized = np.count_nonzero(_PENALTY)
    freedom = len(targets) - (len(_PENALTY) - penalized)
    complexity = np.linalg.slogdet(normal).logabsdet - penalized * np.log(_STIFFNESSES)
    return np.asarray(solutions[np.argmin(freedom * np.log(misfit) + complexity)])
