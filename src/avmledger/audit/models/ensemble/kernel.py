"""How alike two properties' prices should be, with settings learnt by marginal likelihood."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack
from scipy.optimize import minimize
from scipy.spatial.distance import cdist

from avmledger.arrays import Floats
from avmledger.audit.models.rounding import COARSE, on_grid

TUNING_STEPS = 20
MAX_LOG_MOVE = 5.0
JITTER = 1e-6


@dataclass(frozen=True)
class Points:
    features: Floats
    places: Floats  # No columns where there is no map, and then no local part.
    columns: Floats  # The additive model's basis.


@dataclass(frozen=True)
class Kernel:
    """1 + a Matérn 3/2 in weighted features + an exponential on the map + an additive part."""

    smooth: float
    local: float
    local_decay: float
    additive: float
    noise: float
    weights: Floats

    @classmethod
    def from_logs(cls, logs: Floats) -> Kernel:
        smooth, local, local_decay, additive, noise = np.exp(logs[:5])
        return cls(smooth, local, local_decay, additive, noise, np.exp(logs[5:]))

    def logs(self) -> Floats:
        sizes = [self.smooth, self.local, self.local_decay, self.additive, self.noise]
        return np.asarray(np.log([*sizes, *self.weights]))

    def curved_part(self, apart: Floats, places: Floats, other_places: Floats) -> Floats:
        """The covariance without its additive part."""
        covariance = _decayed(apart, 1.0, self.smooth)
        covariance += covariance * apart
        if places.shape[1]:
            covariance += _decayed(cdist(places, other_places), self.local_decay, self.local)
        covariance += 1
        return covariance


def tune(start: Kernel, blocks: list[tuple[Points, Floats]]) -> Kernel:
    """The most probable settings, with blocks taken as independent and a log-normal prior."""
    prior = on_grid(start.logs(), COARSE)
    prepared = [
        (
            points.features,
            cdist(points.places, points.places) if points.places.shape[1] else None,
            points.columns @ points.columns.T,
            target,
        )
        for points, target in blocks
    ]

    def cost(logs: Floats) -> tuple[float, Floats]:
        kernel = Kernel.from_logs(logs)
        costs, gradients = zip(*(misfit(kernel, *block) for block in prepared), strict=True)
        moved = logs - prior
        return sum(costs) + float(moved @ moved) / 2, sum(gradients) + moved

    limits = np.column_stack([prior - MAX_LOG_MOVE, prior + MAX_LOG_MOVE])
    options = {"maxfun": TUNING_STEPS, "maxiter": TUNING_STEPS}
    found = minimize(cost, prior, jac=True, method="L-BFGS-B", bounds=limits, options=options)
    return Kernel.from_logs(on_grid(found.x, COARSE))


def distances(these: Floats, those: Floats) -> Floats:
    """Fast in many columns, but rough near 0: the map's kernel is sharp there, so uses cdist."""
    left = np.column_stack([-2 * these, (these**2).sum(axis=1), np.ones(len(these))])
    right = np.column_stack([those, np.ones(len(those)), (those**2).sum(axis=1)])
    squares = left @ right.T
    # A floor above 0, where the root would magnify the rounding between identical properties.
    return np.asarray(np.sqrt(np.maximum(squares, JITTER, out=squares), out=squares))


def factorise(covariance: Floats, noise: Floats | float) -> Floats:
    """The lower Cholesky factor of covariance + noise, from its upper half. Overwrites it."""
    covariance[np.diag_indices(len(covariance))] += noise + JITTER
    factor, failed_at = lapack.dpotrf(covariance.T, lower=True, overwrite_a=True)
    if failed_at:
        raise np.linalg.LinAlgError("the covariance is not positive definite")
    return np.asarray(factor)


def solve(factor: Floats, target: Floats) -> Floats:
    return np.asarray(lapack.dpotrs(factor, target, lower=True)[0])


def invert(factor: Floats) -> Floats:
    """The inverse of the matrix with this factor. Overwrites `factor`."""
    half = lapack.dpotri(factor, lower=True, overwrite_c=True)[0]
    inverse = half + half.T
    inverse[np.diag_indices(len(half))] /= 2
    return np.asarray(inverse)


def inverse_root(factor: Floats) -> Floats:
    """R, where R.T @ R is `invert(factor)`, in half the time. Overwrites `factor`."""
    return np.asarray(lapack.dtrtri(factor, lower=True, overwrite_c=True)[0])


def misfit(
    kernel: Kernel, features: Floats, apart_on_map: Floats | None, products: Floats, target: Floats
) -> tuple[float, Floats]:
    """The negative log likelihood and its gradient in the settings' logarithms."""
    weighted = features * kernel.weights
    apart = distances(weighted, weighted)
    smooth = _decayed(apart, 1.0, kernel.smooth)
    covariance = smooth * apart
    covariance += smooth
    covariance += kernel.additive * products
    covariance += 1
    if apart_on_map is not None:
        local = _decayed(apart_on_map, kernel.local_decay, kernel.local)
        covariance += local
    factor = factorise(covariance, kernel.noise)
    sale_weights = solve(factor, target)
    cost = target @ sale_weights / 2 + np.log(factor.diagonal()).sum()
    slope = invert(factor)
    slope -= np.outer(sale_weights, sale_weights, out=covariance)
    smooth *= slope
    by_local = [0.0, 0.0]
    if apart_on_map is not None:
        local *= slope
        by_local = [local.sum(), -kernel.local_decay * float(np.vdot(local, apart_on_map))]
    totals = smooth.sum(axis=1)
    by_size = [
        totals.sum() + np.vdot(smooth, apart),
        *by_local,
        kernel.additive * np.vdot(slope, products),
        kernel.noise * np.trace(slope),
    ]
    by_weight = 2 * (((smooth @ weighted) * weighted).sum(axis=0) - totals @ weighted**2)
    return float(cost), np.concatenate([np.array(by_size), by_weight]) / 2


def _decayed(apart: Floats, rate: float, size: float) -> Floats:
    """size × exp(−rate × apart), in one new array."""
    values = apart * -rate
    np.exp(values, out=values)
    values *= size
    return values
