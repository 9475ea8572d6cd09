"""How alike two properties' prices should be, with settings learnt by marginal likelihood."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack
from scipy.optimize import minimize
from scipy.spatial.distance import cdist

from avmledger.arrays import Floats

TUNING_STEPS = 15
MAX_LOG_MOVE = 5.0
JITTER = 1e-6


@dataclass(frozen=True)
class Points:
    features: Floats
    places: Floats  # No columns where there is no map: the local part is then a constant.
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
    def from_logs(cls, logs: Floats) -> "Kernel":
        smooth, local, local_decay, additive, noise = np.exp(logs[:5])
        return cls(smooth, local, local_decay, additive, noise, np.exp(logs[5:]))

    def logs(self) -> Floats:
        sizes = [self.smooth, self.local, self.local_decay, self.additive, self.noise]
        return np.asarray(np.log([*sizes, *self.weights]))

    def curved_part(self, apart: Floats, apart_on_map: Floats) -> Floats:
        """The covariance without its additive part. Overwrites `apart_on_map`, to spare memory."""
        apart_on_map *= -self.local_decay
        covariance = np.exp(apart_on_map, out=apart_on_map)
        covariance *= self.local
        covariance += np.exp(-apart) * (self.smooth + self.smooth * apart)
        covariance += 1
        return covariance


def tune(start: Kernel, blocks: list[tuple[Points, Floats]]) -> Kernel:
    """The most probable settings, with blocks taken as independent and a log-normal prior."""
    prior = start.logs()
    prepared = [
        (
            points.features,
            cdist(points.places, points.places),
            points.columns @ points.columns.T,
            target,
        )
        for points, target in blocks
    ]

    def cost(logs: Floats) -> tuple[float, Floats]:
        kernel = Kernel.from_logs(logs)
        costs, gradients = zip(*(misfit(kernel, *block) for block in prepared), strict=True)
        return sum(costs) + np.sum((logs - prior) ** 2) / 2, sum(gradients) + logs - prior

    limits = np.column_stack([prior - MAX_LOG_MOVE, prior + MAX_LOG_MOVE])
    options = {"maxfun": TUNING_STEPS, "maxiter": TUNING_STEPS}
    return Kernel.from_logs(
        minimize(cost, prior, jac=True, method="L-BFGS-B", bounds=limits, options=options).x
    )


def distances(these: Floats, those: Floats) -> Floats:
    """Fast in many columns, but rough near 0: the map's kernel is sharp there, so uses cdist."""
    squares = (-2 * these) @ those.T
    squares += (these**2).sum(axis=1)[:, None]
    squares += (those**2).sum(axis=1)
    return np.asarray(np.sqrt(np.maximum(squares, 0, out=squares), out=squares))


def invert(covariance: Floats, noise: Floats | float) -> tuple[Floats, float]:
    """The inverse and log determinant of covariance + noise. Overwrites `covariance`."""
    diagonal = np.diag_indices(len(covariance))
    covariance[diagonal] += noise + JITTER
    factor, failed_at = lapack.dpotrf(covariance.T, lower=True, overwrite_a=True)
    if failed_at:
        raise np.linalg.LinAlgError("the covariance is not positive definite")
    log_determinant = 2 * float(np.log(factor.diagonal()).sum())
    half = lapack.dpotri(factor, lower=True, overwrite_c=True)[0]
    inverse = half + half.T
    inverse[diagonal] /= 2
    return inverse, log_determinant


def misfit(
    kernel: Kernel, features: Floats, apart_on_map: Floats, products: Floats, target: Floats
) -> tuple[float, Floats]:
    """The negative log likelihood and its gradient in the settings' logarithms."""
    weighted = features * kernel.weights
    apart = distances(weighted, weighted)
    covariance = kernel.curved_part(apart, apart_on_map.copy()) + kernel.additive * products
    inverse, log_determinant = invert(covariance, kernel.noise)
    sale_weights = inverse @ target
    slope = inverse - np.outer(sale_weights, sale_weights)
    smooth = slope * kernel.smooth * np.exp(-apart)
    local = slope * kernel.local * np.exp(-kernel.local_decay * apart_on_map)
    by_size = [
        smooth.sum() + np.vdot(smooth, apart),
        local.sum(),
        -kernel.local_decay * np.vdot(local, apart_on_map),
        kernel.additive * np.vdot(slope, products),
        kernel.noise * np.trace(slope),
    ]
    by_weight = 2 * (
        ((smooth @ weighted) * weighted).sum(axis=0) - smooth.sum(axis=1) @ weighted**2
    )
    return float(target @ sale_weights + log_determinant) / 2, np.concatenate(
        [by_size, by_weight]
    ) / 2
