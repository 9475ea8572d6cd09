"""The grid search: score every candidate on every fold, then test each model's best."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from avmledger.arrays import Floats
from avmledger.audit.comparison.design import HELD_OUT, N_FOLDS, Design
from avmledger.audit.comparison.grids import Candidate
from avmledger.audit.comparison.jobs import Job, plan_jobs, score_job, value_job
from avmledger.errors import InputError

# Gives `work(design, job)` for each job, in order.
Spread = Callable[[Callable[[Design, Job], Any], Design, Sequence[Job]], Iterator[Any]]

_SEARCH_PERCENT = 95  # The rest is the last fit of each model's best.


@dataclass(frozen=True)
class Search:
    """Candidates are known by their positions."""

    candidates: list[Candidate]
    scores: Floats  # Candidates by folds. NaN throughout for one that failed on any fold.
    failures: dict[int, str]
    best: list[int]  # One for each model, from the highest mean score to the lowest.
    valuations: dict[int, Floats]  # Of the held-out sales, by each of the best.


def search(
    design: Design, candidates: list[Candidate], spread: Spread, on_percent: Callable[[int], None]
) -> Search:
    on_percent(0)
    jobs = plan_jobs(dict(enumerate(candidates)), range(N_FOLDS))
    scores = np.empty((len(candidates), N_FOLDS))
    failures: dict[int, str] = {}
    done, total = 0.0, sum(job.cost for job in jobs)
    for job, outcomes in zip(jobs, spread(score_job, design, jobs), strict=True):
        for position, outcome in zip(job.candidates, outcomes, strict=True):
            if isinstance(outcome, str):
                failures.setdefault(position, outcome)
            else:
                scores[position, job.fold] = outcome
        done += job.cost
        on_percent(int(_SEARCH_PERCENT * done / total))
    # A mean over fewer folds could not be set beside the others.
    scores[list(failures)] = np.nan
    best = _best_of_each_model(candidates, scores.mean(axis=1), failures)
    valuations = _test({position: candidates[position] for position in best}, design, spread)
    on_percent(100)
    return Search(candidates, scores, failures, best, valuations)


def _best_of_each_model(
    candidates: Sequence[Candidate], means: Floats, failures: Mapping[int, str]
) -> list[int]:
    best: dict[str, int] = {}
    for position in np.argsort(-means, kind="stable").tolist():  # NaN sorts last.
        best.setdefault(candidates[position].model, position)
    for model, position in best.items():
        if position in failures:
            raise InputError(
                f"No candidate for '{model}' could be scored, so change its grid or leave it out "
                f"with --model. {failures[position]}"
            )
    return list(best.values())


def _test(best: Mapping[int, Candidate], design: Design, spread: Spread) -> dict[int, Floats]:
    jobs, valuations = plan_jobs(best, [HELD_OUT]), {}
    for job, [outcome] in zip(jobs, spread(value_job, design, jobs), strict=True):
        [(position, candidate)] = job.candidates.items()
        if isinstance(outcome, str):
            raise InputError(
                f"The best '{candidate.model}' failed on the held-out sales. {outcome}"
            )
        valuations[position] = outcome
    return dict(sorted(valuations.items()))
