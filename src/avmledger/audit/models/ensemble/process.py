"""Gaussian-process regression. Large data is cut into overlapping cells, so cost grows linearly."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg.blas import dsyrk
from scipy.spatial.distance import cdist

from avmledger.arrays import Floats, Ints
from avmledger.audit.models.ensemble.kernel import (
    Kernel,
    Points,
    distances,
    factorise,
    inverse_root,
    solve,
    tune,
)
from avmledger.audit.models.interface import chunks, evenly_spaced
from avmledger.audit.models.robust import outlying

MAX_SALES_IN_ONE_CELL = 2500
SALES_IN_CELL = 750
SALES_WITH_BORDER = 1400
SALES_IN_TUNING_BLOCK = 300
MAX_TUNING_BLOCKS = 6
ROWS_IN_CACHE = 96
COMPARABLES = 10


@dataclass(frozen=True)
class Estimates:
    mean: Floats
    isolation: Floats  # The mean distance to the most comparable training sales.


@dataclass(frozen=True)
class Cell:
    features: Floats  # Weighted.
    places: Floats
    sale_weights: Floats  # Each sale's weight in an estimate.
    coefficients: Floats  # The additive part, summed over the sales.


@dataclass(frozen=True)
class Process:
    kernel: Kernel
    cells: list[Cell]
    centres: Floats

    def predict(self, points: Points, coordinates: Floats) -> Estimates:
        mean, isolation = np.empty((2, len(coordinates)))
        nearest = cdist(coordinates, self.centres).argmin(axis=1)
        for number in np.unique(nearest):
            cell, inside = self.cells[number], np.flatnonzero(nearest == number)
            for strip in chunks(len(inside), ROWS_IN_CACHE):
                rows = inside[strip]
                apart = distances(points.features[rows] * self.kernel.weights, cell.features)
                curved = self.kernel.curved_part(apart, points.places[rows], cell.places)
                mean[rows] = curved @ cell.sale_weights + points.columns[rows] @ cell.coefficients
                isolation[rows] = _isolation(apart)
        return Estimates(mean, isolation)


def needs_cells(n_sales: int) -> bool:
    return n_sales > MAX_SALES_IN_ONE_CELL


def fit_process(
    points_at: Callable[[Ints], Points],
    coordinates: Floats,
    target: Floats,
    tamed_target: Floats,
    noisiness: Floats,
    owners: Ints,
    start: Kernel,
    seed: int,
) -> tuple[Process, Estimates]:
    """The process, and each sale's estimate with its property left out.

    Cells are cut along `coordinates`. The kernel is tuned on the target with its outliers tamed.
    `noisiness` multiplies each sale's noise, so that an outlier counts for less.
    """
    n_cells = math.ceil(len(target) / SALES_IN_CELL) if needs_cells(len(target)) else 1
    members = _cut(coordinates, np.arange(len(target)), n_cells)
    centres = np.array([coordinates[inside].mean(axis=0) for inside in members])
    bordered = [_with_border(coordinates, *cell) for cell in zip(members, centres, strict=True)]
    blocks = _tuning_blocks(bordered, np.random.default_rng([seed, n_cells]))
    kernel = tune(start, [(points_at(block), tamed_target[block]) for block in blocks])
    cells, (mean, isolation) = [], np.empty((2, len(target)))
    for inside, sales in zip(members, bordered, strict=True):
        # A property is left out whole, so its sales in the border go last, with the cell's own.
        border = sales[len(inside) :]
        is_kin = np.isin(owners[border], owners[inside])
        order = np.concatenate([border[~is_kin], border[is_kin], inside])
        n_last = len(inside) + int(is_kin.sum())
        cell, left_out = _fit_cell(
            kernel, points_at(order), target[order], noisiness[order], owners[order], n_last
        )
        cells.append(cell)
        mean[inside] = left_out.mean[-len(inside) :]
        isolation[inside] = left_out.isolation[-len(inside) :]
    return Process(kernel, cells, centres), Estimates(mean, isolation)


def _cut(coordinates: Floats, sales: Ints, n_cells: int) -> list[Ints]:
    """Equal cells, by cutting across the widest coordinate again and again."""
    if n_cells == 1:
        return [sales]
    widest = coordinates[sales].std(axis=0).argmax()
    ordered = sales[np.argsort(coordinates[sales, widest], kind="stable")]
    n_first = n_cells // 2
    first, second = np.split(ordered, [len(sales) * n_first // n_cells])
    return _cut(coordinates, first, n_first) + _cut(coordinates, second, n_cells - n_first)


def _with_border(coordinates: Floats, inside: Ints, centre: Floats) -> Ints:
    """The cell's own sales, then the others nearest to its centre."""
    if len(inside) == len(coordinates):
        return inside
    apart = cdist(centre[None], coordinates)[0]
    apart[inside] = np.inf
    # Ties go by position: which of them a partition picks depends on the processor.
    n_border = SALES_WITH_BORDER - len(inside)
    near = np.flatnonzero(apart <= np.partition(apart, n_border)[n_border])
    return np.concatenate([inside, near[np.argsort(apart[near], kind="stable")[:n_border]]])


def _tuning_blocks(cells: list[Ints], generator: np.random.Generator) -> list[Ints]:
    if len(cells) == 1:
        n_blocks = math.ceil(len(cells[0]) / SALES_IN_TUNING_BLOCK)
        return list(np.array_split(generator.permutation(cells[0]), n_blocks))[:MAX_TUNING_BLOCKS]
    chosen = evenly_spaced(np.arange(len(cells)), MAX_TUNING_BLOCKS)
    return [generator.permutation(cells[number])[:SALES_IN_TUNING_BLOCK] for number in chosen]


def _fit_cell(
    kernel: Kernel, points: Points, target: Floats, noisiness: Floats, owners: Ints, n_last: int
) -> tuple[Cell, Estimates]:
    """The cell, and left-out estimates of its last sales. Those need only the factor's corner."""
    features, places, first = points.features * kernel.weights, points.places, len(target) - n_last
    covariance = dsyrk(kernel.additive, points.columns.T, trans=True, lower=True).T  # Upper half.
    isolation = np.empty(len(target))
    for strip in chunks(len(target), ROWS_IN_CACHE):
        apart, upper = distances(features[strip], features), slice(strip.start, None)
        covariance[strip, upper] += kernel.curved_part(
            apart[:, upper], places[strip], places[upper]
        )
        if strip.stop > first:
            apart[owners[strip, None] == owners] = apart.max()
            isolation[strip] = _isolation(apart)
    if not first:  # With no border, the process can afford its own opinion of the outliers.
        noisiness = _noisiness(factorise(covariance.copy(), kernel.noise), target)
    factor = factorise(covariance, kernel.noise * noisiness)
    sale_weights = solve(factor, target)
    errors = left_out_errors(factor[first:, first:], sale_weights[first:], owners[first:])
    cell = Cell(features, places, sale_weights, kernel.additive * (sale_weights @ points.columns))
    return cell, Estimates(target[first:] - errors, isolation[first:])


def _noisiness(factor: Floats, target: Floats) -> Floats:
    sale_weights, root = solve(factor, target), inverse_root(factor)
    return outlying(sale_weights / np.sqrt(np.einsum("ij,ij->j", root, root)), 0.1)


def left_out_errors(factor: Floats, sale_weights: Floats, owners: Ints) -> Floats:
    """Exactly what refitting without each property would give. Overwrites `factor`."""
    root = inverse_root(factor)
    errors = sale_weights / np.einsum("ij,ij->j", root, root)
    present, counts = np.unique(owners, return_counts=True)
    for owner in present[counts > 1]:
        sales = np.flatnonzero(owners == owner)
        errors[sales] = np.linalg.solve(root[:, sales].T @ root[:, sales], sale_weights[sales])
    return np.asarray(errors)


def _isolation(apart: Floats) -> Floats:
    count = min(COMPARABLES, apart.shape[1])
    return np.asarray(np.partition(apart, count - 1, axis=1)[:, :count].mean(axis=1))
