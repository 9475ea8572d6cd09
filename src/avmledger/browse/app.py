"""The addresses, and the pages that say what went wrong."""

from collections.abc import Callable

from flask import Flask
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from avmledger.browse import groups, properties, queries, runs
from avmledger.browse.site import Site, render
from avmledger.errors import AvmledgerError, InputError
from avmledger.ledger.connection import LedgerBusyError

_RUN = "/runs/<int(max=999999999):run_id>"
_PAGES: dict[str, Callable[..., ResponseReturnValue]] = {
    "/": runs.runs_page,
    _RUN: runs.report_page,
    "/side-by-side": runs.side_by_side_page,
    "/comparisons/<int(max=999999999):comparison_id>": runs.comparison_page,
    f"{_RUN}/groups": groups.groups_page,
    f"{_RUN}/groups/<int(max=999999999):subgroup_no>": groups.group_page,
    f"{_RUN}/group": groups.named_group,
    f"{_RUN}/property": properties.property_page,
    "/find": properties.find_page,
    "/sql": queries.sql_page,
    "/sql.csv": queries.download,
    "/schema/<name>": queries.schema_page,
}
_RETRY_SECONDS = "3"


def new_app(site: Site) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.extensions["site"] = site
    for address, page in _PAGES.items():
        app.get(address)(page)
    app.register_error_handler(LedgerBusyError, _busy)
    app.register_error_handler(AvmledgerError, _refused)
    app.register_error_handler(HTTPException, _not_served)
    return app


def _busy(error: Exception) -> ResponseReturnValue:
    return (
        render("busy", holder=str(error)),
        503,
        {"Retry-After": _RETRY_SECONDS, "Refresh": _RETRY_SECONDS},
    )


def _refused(error: AvmledgerError) -> ResponseReturnValue:
    if isinstance(error, InputError):
        return render("problem", heading="Not found", message=str(error)), 404
    return render("problem", heading="The ledger cannot be read", message=str(error)), 500


def _not_served(error: HTTPException) -> ResponseReturnValue:
    heading = error.name.capitalize()
    return render("problem", heading=heading, message=error.description), error.code or 500
