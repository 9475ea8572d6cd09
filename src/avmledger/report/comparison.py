"""The report on a comparison: gathered from the ledger first, and drawn afterwards."""

import json
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from avmledger.errors import InputError
from avmledger.ledger.reader import Reader, Row
from avmledger.ledger.store import LedgerFile
from avmledger.report import comparison_wording as words
from avmledger.report.blocks import Column, Figure, Query, Section, ask
from avmledger.report.comparison_chart import KEY, LOWEST_DRAWN, fold_scores_chart
from avmledger.report.formats import moment, p_value
from avmledger.report.page import render
from avmledger.report.snapshot import sealed_snapshot
from avmledger.report.write import write_page
from avmledger.wording import amount, counted, listed, promised

_MOST_CANDIDATES = 500
_MOST_NAMED = 100
_MODELS = {
    "ols": "least squares",
    "tree": "one regression tree",
    "forest": "a random forest",
    "knn": "an average of the most similar sales",
    "mlp": "a neural network",
    "boosted": "gradient-boosted trees",
    "ensemble": "a blend of several models",
}
_MODEL = Column("Model", "model", style="word")
_PARAMS = Column("Parameters", "params", lambda text: words.parameters(json.loads(text)), "code")
_CV_MEAN = Column("Validation R²", "cv_mean", words.score)
_CV_VARIANCE = Column("Fold variance", "cv_variance", words.variance)
_TEST_SCORE = Column("Test R²", "test_score", words.score)


@dataclass(frozen=True)
class ComparisonPage:
    comparison: Row  # With its dataset's columns.
    checkpoint: str
    is_decided: bool
    ruling: str
    findings: list[str]
    sections: list[Section]

    def render(self) -> str:
        ids = [self.comparison["comparison_id"]]
        return render("comparison.html", "comparison", ids, self.checkpoint, page=self)


def render_comparison(reader: Reader, comparison_id: int) -> str:
    return _gather(reader, comparison_id).render()


def write_comparison(ledger: LedgerFile, comparison_id: int, path: Path) -> None:
    with sealed_snapshot(ledger) as snapshot:
        page = _gather(snapshot, comparison_id)
    write_page(page.render(), path)


def _gather(reader: Reader, comparison_id: int) -> ComparisonPage:
    where = f"where comparison_id = {int(comparison_id)}"
    comparison = reader.row(
        "select comparisons.*, name, sha256, n_sales, n_excluded, options, credit "
        f"from comparisons inner join datasets using (dataset_id) {where}"
    )
    if comparison is None:
        raise InputError(f"There is no comparison {comparison_id} in {reader.path}.")
    models = ask(
        reader,
        f"""
        select model, cv_mean, cv_variance, test_score, gap, test_mae
        from model_comparison {where}
        order by model_rank
        """,
    )
    pairs = ask(
        reader,
        f"""
        select model_rank, model, other_model, difference, t, p_value, holm_p_value, is_significant
        from pairwise_tests {where}
        order by model_rank, other_rank
        """,
    )
    tests = [_pairs(pairs, comparison), _anova(reader, where)]
    sections = [
        Section("Scores", [_fold_scores(reader, where, comparison), _against_test(models)]),
        Section("Do the models differ?", tests),
        Section("The search", [_candidates(reader, where)], points=_method(comparison)),
        Section("Provenance", points=_provenance(comparison)),
    ]
    return ComparisonPage(
        comparison,
        reader.checkpoint,
        words.is_decided(models.rows, pairs.rows),
        words.ruling(models.rows, pairs.rows),
        words.findings(comparison, models.rows, pairs.rows),
        [section for section in sections if section],
    )


def _fold_scores(reader: Reader, where: str, comparison: Row) -> Figure:
    query = ask(
        reader,
        f"""
        select
            model, params, cv_mean, test_score, min(score) as lowest, max(score) as highest,
            list(score order by fold) as fold_scores
        from model_comparison
        inner join cv_scores using (comparison_id, model, params)
        {where}
        group by model_rank, model, params, cv_mean, test_score
        order by model_rank
        """,
    )
    is_cut = any(min(row["lowest"], row["test_score"]) < LOWEST_DRAWN for row in query.rows)
    return Figure(
        "Each model's best candidate, fold by fold",
        f"{words.protocol(comparison)} R² is 1 for perfect valuations, and 0 for ones no better "
        "than the mean price.",
        query,
        [
            _MODEL,
            _PARAMS,
            Column("Lowest fold", "lowest", words.score),
            Column("Mean", "cv_mean", words.score),
            Column("Highest fold", "highest", words.score),
        ],
        chart=partial(fold_scores_chart, query.rows),
        key=KEY,
        notes=[f"Scores under {LOWEST_DRAWN:g} are drawn at {LOWEST_DRAWN:g}."] if is_cut else [],
    )


def _against_test(models: Query) -> Figure:
    return Figure(
        "Validation against test",
        words.steadiness(models.rows),
        models,
        [
            _MODEL,
            _CV_MEAN,
            _CV_VARIANCE,
            _TEST_SCORE,
            Column("Gap", "gap", words.gap),
            Column("Test MAE", "test_mae", amount),
        ],
        notes=[
            "The validation score chose the candidate, so it flatters it a little. All models "
            "share one test set, so an easy or a hard one moves their gaps together."
        ],
    )


def _pairs(pairs: Query, comparison: Row) -> Figure:
    n_significant = sum(pair["is_significant"] for pair in pairs.rows)
    return Figure(
        "Pairwise tests",
        f"The difference is significant for {n_significant} of {counted(len(pairs.rows), 'pair')}, "
        f"with the chance of any false alarm set at {promised(comparison['false_alarm_rate'])}.",
        pairs,
        [
            Column("Higher", "model", style="word"),
            Column("Lower", "other_model", style="word"),
            Column("Lead in R²", "difference", words.score),
            Column("t", "t", words.statistic),
            Column("p", "p_value", p_value),
            Column("Holm's p", "holm_p_value", p_value),
            Column("Significant", "is_significant", words.yes_or_no, "word"),
        ],
        notes=[
            "Each is a two-sided t test of the differences on the same folds, with Nadeau and "
            "Bengio's correction for overlapping training sets, and Holm's for the number of pairs."
        ],
    )


def _anova(reader: Reader, where: str) -> Figure:
    return Figure(
        "Analysis of variance",
        f"An F above the critical F suggests that the models differ. {words.ANOVA_CAUTION}",
        ask(
            reader,
            f"""
            select scope, df_between, df_within, f, f_critical, p_value
            from anova {where}
            order by scope
            """,
        ),
        [
            Column("Over", "scope", words.SCOPE_NAMES.__getitem__, "word"),
            Column("Degrees of freedom", "df_between df_within", "{}, {}".format),
            Column("F", "f", words.statistic),
            Column("Critical F", "f_critical", words.statistic),
            Column("p", "p_value", p_value),
        ],
    )


def _candidates(reader: Reader, where: str) -> Figure:
    query = ask(
        reader,
        f"""
        select model, params, cv_mean, cv_variance, failure, count(*) over () as n_in_all
        from candidates {where}
        order by cv_mean desc nulls last, candidate_no
        limit {_MOST_CANDIDATES}
        """,
    )
    has_failure = any(row["failure"] for row in query.rows)
    failure = [Column("Not scored because", "failure", style="text")] if has_failure else []
    return Figure(
        "Every candidate",
        f"{counted(query.n_in_all, 'candidate')}, from the highest validation score to the lowest.",
        query,
        [_MODEL, _PARAMS, _CV_MEAN, _CV_VARIANCE, *failure],
        is_folded=True,
    )


def _method(comparison: Row) -> list[tuple[str, str]]:
    grids = json.loads(comparison["settings"])["grids"]
    return [
        (
            "Models.",
            "; ".join(f"{name} is {told}" for name, told in _MODELS.items() if name in grids) + ".",
        ),
        (
            "Folds.",
            "A random quarter of the properties is held out, and every candidate is scored on the "
            "same folds of the rest. The sales of one property stay together. Missing values, "
            "scales and categories are learnt from each fold's training sales alone.",
        ),
        *(
            (f"Grid of {model}.", f"{words.parameters(grid)}.")
            for model, grid in grids.items()
            if grid
        ),
        (
            "Limits.",
            "The result holds for these grids, and for sales drawn at random from this market. It "
            "says nothing of later sales, of subgroups or of intervals.",
        ),
    ]


def _provenance(comparison: Row) -> list[tuple[str, str]]:
    options = json.loads(comparison["options"])
    filters, derived = (listed(options["reading"][name]) for name in ("where", "derive"))
    software = json.loads(comparison["environment"])
    points = [
        (
            "Data.",
            f"{comparison['name']}, with SHA-256 `{comparison['sha256']}`: "
            f"{counted(comparison['n_sales'], 'sale')} used, "
            f"{counted(comparison['n_excluded'], 'row')} excluded.",
        ),
        ("Filters.", filters and f"{filters}."),
        ("Derived columns.", derived and f"{derived}."),
        ("Features.", f"{listed(options['features'], _MOST_NAMED)}."),
        ("Credit.", comparison["credit"]),
        (
            "Comparison.",
            f"Sealed on {moment(comparison['recorded_at'])}, at checkpoint "
            f"`{comparison['checkpoint']}`.",
        ),
        ("Software.", "; ".join(map(" ".join, software.items())) + "."),
    ]
    return [point for point in points if point[1]]
