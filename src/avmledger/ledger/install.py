"""Setting up a ledger's tables, macros and views: for a new file, or after an older release.

Formats only ever add tables and nullable columns. Sealed rows are never rewritten, so old
checkpoints keep verifying.
"""

import re
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from avmledger.ledger import definitions
from avmledger.ledger.connection import Connection, attach, connect, literal, quoted
from avmledger.ledger.definitions import Definition

# These repeat down long stretches of rows, so DuckDB need not try each way to compress them.
_KEY_COLUMN = re.compile(
    r"^    (entry_no|dataset_id|run_id|split_no) integer not null", re.MULTILINE
)


def prebuilt_blank() -> Path:
    """The empty ledger that is built with the package: copying is far quicker than making one."""
    return definitions.SQL_FOLDER / f"blank-{definitions.fingerprint()[:16]}.duckdb"


def make_blank(path: Path) -> None:
    """A ledger with no entries."""
    if prebuilt_blank().exists():
        shutil.copyfile(prebuilt_blank(), path)
        return
    with connect() as connection:
        attach(connection, path, "create")
        connection.execute("begin")
        install(connection, {}, [])
        connection.execute("commit; checkpoint ledger")


def install(
    connection: Connection, present: Mapping[str, Mapping[str, str]], outdated: Sequence[Definition]
) -> None:
    """Add what the `present` tables lack, and replace the `outdated` views and macros."""
    released = definitions.released()
    statements = [
        f"drop {'view' if old.kind == 'view' else 'macro'}"
        f"{' table' if ' as table' in old.statement else ''} if exists {quoted(old.name)};"
        for old in outdated
        if old.kind in ("view", "macro")
    ]
    for definition in definitions.in_dependency_order(released, released):
        name = definition.name
        if name in present and definition.kind == "table":
            statements += [
                f"alter table {name} add column {quoted(column)} {sql_type};"
                for column, sql_type in definition.column_types.items()
                if column not in present[name]
            ]
        else:
            statements.append(_KEY_COLUMN.sub(r"\g<0> using compression rle", definition.statement))
    connection.execute("use ledger;" + "\n".join(statements))
    add_comments(connection, definitions.to_seal())
    connection.execute("use memory")


def add_comments(connection: Connection, sealed: Mapping[str, Definition]) -> None:
    views = {name: found for name, found in sealed.items() if found.kind == "view"}
    comments = [f"comment on view {quoted(n)} is {literal(v.meaning)};" for n, v in views.items()]
    if glossary := sealed.get(definitions.GLOSSARY):
        columns = connection.execute(
            "select table_name, column_name from duckdb_columns() where database_name = 'ledger'"
        ).fetchall()
        comments += [
            f"comment on column {quoted(view)}.{quoted(column)} is {literal(meaning)};"
            for view, column in columns
            if view in views
            and (meaning := definitions.column_meaning(view, column, glossary.source))
        ]
    connection.execute("\n".join(comments))
