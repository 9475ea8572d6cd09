"""Whether the views, macros and comments that other clients run are the ones that were sealed."""

from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from avmledger.ledger import definitions
from avmledger.ledger.connection import Connection, attach, connect, first_line, quoted, seal_off
from avmledger.ledger.definitions import Definition
from avmledger.ledger.digest import json_digest
from avmledger.ledger.install import add_comments, make_blank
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
    union all
    select 'comment', schema_name, view_name, comment
    from system.main.duckdb_views() where database_name = 'ledger' and comment <> ''
    union all
    select 'comment', schema_name, table_name, comment
    from system.main.duckdb_tables() where database_name = 'ledger' and comment <> ''
    union all
    select 'column comment', schema_name, table_name || '.' || column_name, comment
    from system.main.duckdb_columns() where database_name = 'ledger' and comment <> ''
"""
# Format 1 sealed no column comments. For release 0.1.0's definitions, this is the digest of them.
_UNSEALED_COMMENTS = {
    "e9c6a1f41789555404b20acc9d13c60d12c07708b2223ae1b2306b4976bc0ba7": (
        "23a3e16ac88e1f7bffbea3bd00df0d0e3bb5fa60e107db85d6c5225994b5aa90"
    )
}


def check_catalog(reader: Reader, users_tables: Collection[str]) -> Iterator[Problem]:
    rows = reader.rows(
        "select entry_no, name, kind, source from stored_definitions "
        "where entry_no = (select max(entry_no) from stored_definitions)"
    )
    entry_no = rows[0]["entry_no"] if rows else None
    sealed = {row["name"]: Definition(row["name"], row["kind"], row["source"]) for row in rows}
    if reader.head is None:
        sealed = definitions.to_seal()
    if reader.is_current and sealed != definitions.to_seal():
        yield Problem(entry_no, "stored_definitions", "these are not the definitions it names")
        sealed = definitions.to_seal()
    with ThreadPoolExecutor(1) as other_core:
        rebuilding = other_core.submit(_rebuilt, sealed)
        types = _column_types(reader.connection)
        for name, definition in sealed.items():
            if definition.kind == "table":
                stored = types[name] if name in reader.table_names else None
                yield from _check_table(stored, entry_no, name, definition)
        found = _catalog(reader.connection)
    try:
        expected = rebuilding.result()
    except (duckdb.Error, LookupError, TypeError, ValueError, AttributeError) as error:
        yield Problem(entry_no, "stored_definitions", f"they do not run: {first_line(error)}")
        return
    found = {
        key: sql
        for key, sql in found.items()
        if key[1].split(".")[0] not in users_tables or "comment" not in key[0]
    }
    if definitions.GLOSSARY not in sealed:
        comments = {key[1]: found.pop(key) for key in list(found) if key[0] == "column comment"}
        digest = _UNSEALED_COMMENTS.get(reader.head_manifest.get("definitions", ""))
        if digest not in (None, json_digest(comments)):
            yield Problem(entry_no, "stored_definitions", "a column's comment has been changed")
    for key in sorted(expected.keys() | found.keys()):
        kind, name = key
        if key not in found:
            yield Problem(entry_no, name, f"the {kind} is missing")
        elif key not in expected:
            yield Problem(None, name, f"no entry created this {kind}")
        elif found[key] != expected[key]:
            yield Problem(entry_no, name, f"the {kind} has been replaced")


def _column_types(connection: Connection) -> dict[str, dict[str, str]]:
    listed = connection.execute(
        "select table_name, column_name, lower(data_type) from system.main.duckdb_columns() "
        "where database_name = 'ledger' and schema_name = 'main'"
    )
    types: dict[str, dict[str, str]] = {}
    for table, column, sql_type in listed.fetchall():
        types.setdefault(table, {})[column] = sql_type
    return types


def _check_table(
    found: dict[str, str] | None, entry_no: int | None, name: str, definition: Definition
) -> Iterator[Problem]:
    if found is None:
        yield Problem(entry_no, name, "the table is missing")
    elif found != definition.column_types:
        changed = sorted({column for column, _ in found.items() ^ definition.column_types.items()})
        yield Problem(entry_no, name, f"its columns are not those sealed: {', '.join(changed)}")


def _rebuilt(sealed: dict[str, Definition]) -> dict[tuple[str, str], list[str]]:
    """What the sealed definitions come to in an empty file. They are declared, never run."""
    if sealed == definitions.to_seal():
        return _released_catalog()
    return _catalog_of(partial(_declare, sealed))


@cache
def _released_catalog() -> dict[tuple[str, str], list[str]]:
    return _catalog_of(make_blank)


def _catalog_of(make: Callable[[Path], None]) -> dict[tuple[str, str], list[str]]:
    with TemporaryDirectory() as folder, connect() as scratch:
        path = Path(folder, "scratch.duckdb")
        make(path)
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
        add_comments(scratch, sealed)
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
