"""`sample`: valuations for review, which nobody picks and anybody can draw again."""

from pathlib import Path

import numpy as np

from avmledger.audit.sampling import draw
from avmledger.errors import InputError
from avmledger.ledger.overview import run_overview
from avmledger.ledger.part import Part, stamp
from avmledger.ledger.reader import Reader, Row
from avmledger.ledger.store import LedgerFile
from avmledger.options.choosing import SampleOptions
from avmledger.options.values import parse_group
from avmledger.spreadsheets import SPREADSHEET, Sheet, write_sheets
from avmledger.templating import phrases
from avmledger.wording import listed
from avmledger.workflows.dataset_rows import stored_sales
from avmledger.workflows.output import check_writable
from avmledger.workflows.run import grouping


def sample(options: SampleOptions, ledger: LedgerFile) -> Row:
    if options.output:
        check_writable(ledger, Path(options.output), SPREADSHEET, options)
    with ledger.read() as reader:
        run_id, *others = reader.run_ids([options.run])
        if others:
            raise InputError(
                f"Which run is the sample of: {listed(map(str, [run_id, *others]), last='or')}? "
                f"Give its number, as in `avmledger sample {run_id} …`."
            )
        parts = sample_rows(reader, run_id, options.size or 0, options.by)
    # The draw is sealed before anyone sees it.
    with ledger.write() as writer:
        sample_id = writer.next_id("stored_samples", "sample_id")
        checkpoint = writer.append("sample", stamp(parts, sample_id=sample_id))
    with ledger.read() as reader:
        [drawn] = reader.select(Row, "sample_draws", sample_id=sample_id)
        sales = reader.select(Row, "sampled_sales", "pick_no", sample_id=sample_id, run_id=run_id)
    summary = {**drawn, "checkpoint": checkpoint, "sales": sales}
    if options.output:
        table = Sheet("Sample", list(sales[0]), [list(sale.values()) for sale in sales])
        notes = [[note] for note in phrases.sample.all_remarks(summary)]
        write_sheets(Path(options.output), [table, Sheet("Notes", ["note"], notes)])
    return summary


def sample_rows(reader: Reader, run_id: int, size: int, by: str | None) -> list[Part]:
    """The seed is the run's checkpoint, not the latest, which any later entry would change."""
    run = run_overview(reader, run_id)
    sale_nos = reader.fetch_arrays("sample/valued", run_id=run_id)["sale_no"]
    if size > len(sale_nos):
        raise InputError(f"Run {run_id} has {len(sale_nos):,} valuations, so not {size:,} to draw.")
    labels, strata = ["all"], np.zeros(len(sale_nos), np.int32)
    if by:
        sales = stored_sales(reader, run["dataset_id"])
        grouping.stored_column(sales, parse_group(by)[0])
        groups = grouping.by_column(sales, by, as_codes=True)
        labels, strata = list(groups.labels), groups.codes[sale_nos - 1]
    sizes = np.bincount(strata)
    if (n_strata := np.count_nonzero(sizes)) > size:
        raise InputError(f"'{by}' has {n_strata:,} groups, so --size must be at least that.")
    picks = draw(run["checkpoint"], sale_nos, strata, size)
    record = {"run_id": run_id, "seed": run["checkpoint"], "size": size, "strata": by}
    picked = {
        "pick_no": np.arange(1, size + 1),
        "sale_no": sale_nos[picks],
        "stratum": np.array(labels, object)[strata[picks]],
        "n_valued": sizes[strata[picks]],
    }
    return [Part.of_rows("stored_samples", [record]), Part("stored_sampled_sales").add(picked)]
