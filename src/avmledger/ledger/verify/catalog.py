"""Whether the views and macros that other clients run are the ones that were sealed."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from avmledger.ledger import definitions
from avmledger.ledger.connection import Connection, attach, connect, first_line, quoted, seal_off
from avmledger.ledger.definitions import Definition
from avmledger.ledger.install import make_blank
from avmledger.ledger.reader import Reader
from avmledger.ledger.verify import Problem

# As DuckDB prints them, so that layout and comments make no difference.
_CATALOG = """
    select 'view', schema_name, view_name, sql
    from system.main.duckdb_views() where database_name = 'ledger' and not internal
    union all
    select 'macro', schema_name, function_name,
        [function_type, parameters::varchar, macro_definition]::varchar
    from system.main.duckdb_functions() where database_name = 'ledger' and not internal
    union all
    select 'table', schema_name, table_name, null
    from system.main.duckdb_tables() where database_name = 'ledger' and schema_name <> 'main'
    union all
    select 'trigger', schema_name, trigger_name, sql
    from system.main.duckdb_triggers() where database_name = 'ledger'
"""


def check_catalog(reader: Reader) -> Iterator[Problem]:
    rows = reader.rows(
        "select entry_no, name, kind, source from stored_definitions "
        "where entry_no = (select max(entry_no) from stored_definitions)"
    )
    entry_no = rows[0]["entry_no"] if rows else None
    sealed = {row["name"]: Definition(row["name"], row["kind"], row["source"]) for row in rows}
    if reader.head is None:
        sealed = definitions.released()
    if reader.is_current and sealed != definitions.released():
        yield Problem(entry_no, "stored_definitions", "these are not the definitions it names")
        sealed = definitions.released()
    with ThreadPoolExecutor(1) as other_core:
        rebuilding = other_core.submit(_rebuilt, sealed)
        for name, definition in sealed.items():
            if definition.kind == "table":
                yield from _check_table(reader, entry_no, name, definition)
        found = _catalog(reader.connection)
    try:
        expected = rebuilding.result()
    except duckdb.Error as error:
        yield Problem(entry_no, "stored_definitions", f"they do not run: {first_line(error)}")
        return
    for key in sorted(expected.keys() | found.keys()):
        kind, name = key
        if key not in found:
            yield Problem(entry_no, name, f"the {kind} is missing")
        elif key not in expected:
            yield Problem(None, name, f"no entry created this {kind}")
        elif found[key] != expected[key]:
            yield Problem(entry_no, name, f"the {kind} has been replaced")


def _check_table(
    reader: Reader, entry_no: int | None, name: str, definition: Definition
) -> Iterator[Problem]:
    if name not in reader.table_names:
        yield Problem(entry_no, name, "the table is missing")
    elif (found := reader.stored_column_types(name)) != definition.column_types:
        changed = sorted({column for column, _ in found.items() ^ definition.column_types.items()})
        yield Problem(entry_no, name, f"its columns are not those sealed: {', '.join(changed)}")


def _rebuilt(sealed: dict[str, Definition]) -> dict[tuple[str, str], list[str]]:
    """What the sealed definitions come to in an empty file. They are declared, never run."""
    with TemporaryDirectory() as folder, connect() as scratch:
        path = Path(folder, "scratch.duckdb")
        if sealed == definitions.released():
            make_blank(path)
        else:
            _declare(sealed, path)
        # Storing a view changes how it prints, so these must be read back from a file too.
        attach(scratch, path, "read")
        seal_off(scratch)
        return _catalog(scratch)


def _declare(sealed: dict[str, Definition], path: Path) -> None:
    with connect() as scratch:
        attach(scratch, path, "create")
        seal_off(scratch)
        scratch.execute("use ledger; begin")
        for definition in definitions.in_dependency_order(sealed, sealed):
            statements = scratch.extract_statements(_declaration(definition))
            if statements and statements[0].type == duckdb.StatementType.CREATE:
                scratch.execute(statements[0])
        scratch.execute("commit")


def _declaration(definition: Definition) -> str:
    """A statement that can only declare, whatever a stranger's ledger holds."""
    if definition.kind == "table":
        columns = ", ".join(f"{quoted(c)} {t}" for c, t in definition.column_types.items())
        return f"create table {quoted(definition.name)} ({columns})"
    declares = definition.statement.split()[:2] in (["create", "view"], ["create", "macro"])
    return definition.statement if declares else ""


def _catalog(connection: Connection) -> dict[tuple[str, str], list[str]]:
    catalog: dict[tuple[str, str], list[str]] = {}
    for kind, schema, name, sql in connection.execute(_CATALOG).fetchall():
        catalog.setdefault((kind, name if schema == "main" else f"{schema}.{name}"), []).append(sql)
    return catalog
