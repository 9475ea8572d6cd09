"""The fits of a search, cut into jobs for workers."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from avmledger.arrays import Floats
from avmledger.audit.comparison.design import SEED, Design
from avmledger.audit.comparison.grids import Candidate, bare_estimator
from avmledger.audit.comparison.sharing import SHARING, Matrices, fit_alone
from avmledger.audit.models import checked, fit_model
from avmledger.audit.models.estimators import make_estimator
from avmledger.audit.models.interface import Training
from avmledger.audit.models.own import explained
from avmledger.errors import InputError
from avmledger.wording import counted

# Sending a job to a worker takes about as long as one such fit, so a fold's fits go together.
_QUICK_MODELS = ("tree",)


@dataclass(frozen=True)
class Job:
    """Candidates of one model on one fold, by their positions among all the candidates."""

    fold: int
    candidates: dict[int, Candidate]
    cost: float  # Roughly, in units of one tree. It orders the jobs and drives the progress bar.


def plan_jobs(candidates: Mapping[int, Candidate], folds: Iterable[int]) -> list[Job]:
    """The longest come first, so that no core is left alone with a long job at the end."""
    families: defaultdict[str, dict[int, Candidate]] = defaultdict(dict)
    for position, candidate in candidates.items():
        families[_family(candidate)][position] = candidate
    costs = [(family, _family_cost(list(family.values()))) for family in families.values()]
    jobs = [Job(fold, family, cost) for fold in folds for family, cost in costs]
    return sorted(jobs, key=lambda job: -job.cost)


def value_job(design: Design, job: Job) -> list[Floats | str]:
    """Each candidate's valuations of the fold's sales, or the reason why it has none."""
    training, scored = design.rows(job.fold)
    encoder, candidates = design.encoders[job.fold], list(job.candidates.values())
    fold = Matrices(
        encoder.transform(design.properties, training),
        design.price[training],
        encoder.transform(design.properties, scored),
    )
    if len(candidates) > 1 and (sharing := SHARING.get(candidates[0].model)):
        # If the shared fit fails, separate ones show which candidates are at fault.
        with suppress(InputError), explained("The shared fit failed"):
            estimators = [make_estimator(each.model, each.params, SEED) for each in candidates]
            return [checked(values, scored, False) for values in sharing.value(estimators, fold)]
    outcomes: list[Floats | str] = []
    unfitted = f"It could not be fitted to {counted(len(training), 'sale')}"
    for candidate in candidates:
        try:
            # A fit that overflows is recorded as a failure, which says more than NumPy's warnings.
            with explained(unfitted), np.errstate(over="ignore", invalid="ignore"):
                outcomes.append(checked(_value(candidate, design, job.fold, fold), scored, False))
        except InputError as error:
            outcomes.append(str(error))
    return outcomes


def score_job(design: Design, job: Job) -> list[float | str]:
    price = design.price[design.rows(job.fold)[1]]
    return [
        outcome if isinstance(outcome, str) else _r_squared(price, outcome)
        for outcome in value_job(design, job)
    ]


def _r_squared(price: Floats, valuation: Floats) -> float | str:
    with np.errstate(over="ignore"):
        score = 1 - np.square(price - valuation).sum() / np.square(price - price.mean()).sum()
    # Past this, the squares in a variance would overflow.
    return float(score) if score > -1e100 else "Its errors are too large to score."


def _value(candidate: Candidate, design: Design, fold_no: int, fold: Matrices) -> Floats:
    if candidate.model != "ensemble":
        return fit_alone(make_estimator(candidate.model, candidate.params, SEED), fold)
    # The ensemble prepares its own features.
    rows, scored = design.rows(fold_no)
    training = Training(
        model=candidate.model,
        params=candidate.params,
        properties=design.properties,
        rows=rows,
        price=fold.price,
        log_scale=False,
        seed=SEED,
    )
    return fit_model(training).value(design.properties, scored)


def _family(candidate: Candidate) -> str:
    if candidate.model in _QUICK_MODELS:
        return candidate.model
    shared = SHARING[candidate.model].params if candidate.model in SHARING else ()
    return repr([candidate.model, *(p for p in candidate.params.items() if p[0] not in shared)])


def _family_cost(family: list[Candidate]) -> float:
    costs = [_cost(candidate) for candidate in family]
    return max(costs) if family[0].model in SHARING else sum(costs)


def _cost(candidate: Candidate) -> float:
    if candidate.model == "ensemble":
        return 100
    estimator = bare_estimator(candidate)
    if candidate.model == "forest":
        tried = estimator.max_features
        share = 1 if tried is None else tried if isinstance(tried, float) else 0.1
        return float(estimator.n_estimators * share * 0.8)
    if candidate.model == "boosted":
        return float(estimator.max_iter * 0.2)
    return 20 if candidate.model == "mlp" else 1
