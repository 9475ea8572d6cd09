"""`avmledger diff`, `cascade` and `sample`."""

from avmledger.cli.review import Listing
from avmledger.cli.session import Session
from avmledger.options.choosing import CascadeOptions, DiffOptions, SampleOptions
lazy from avmledger.workflows.cascade import cascade as cascade_workflow
lazy from avmledger.workflows.diff import diff as diff_workflow
lazy from avmledger.workflows.sample import sample as sample_workflow


def diff(session: Session, options: DiffOptions, listing: Listing) -> None:
    """Say what differs between two runs, and whether it is more than chance.

    avmledger diff 1 2
    """
    session.show("diff", diff_workflow.diff(options, session.ledger), show_all=listing.all)


def cascade(session: Session, options: CascadeOptions, listing: Listing) -> None:
    """Rank suppliers in each area and value tier, and seal the table.

    avmledger cascade 1 2 3 --by county --tiers 250000,500000 -o cascade.xlsx
    """
    result = cascade_workflow.cascade(options, session.ledger_to_record_in())
    session.show("cascade", result, output=options.output, show_all=listing.all)


def sample(session: Session, options: SampleOptions) -> None:
    """Draw and seal a random sample of a run's valuations, for review.

    avmledger sample 1 --size 50 --by county -o sample.xlsx
    """
    result = sample_workflow.sample(options, session.ledger_to_record_in())
    session.show("sample", result, output=options.output)
