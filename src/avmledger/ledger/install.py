"""Setting up a ledger's tables, macros and views: for a new file, or after an older release.

Formats only ever add tables and nullable columns. Sealed rows are never rewritten, so old
checkpoints keep verifying.
"""

from collections.abc import Mapping

from avmledger.ledger import definitions
from avmledger.ledger.connection import Connection, literal, quoted
from avmledger.ledger.part import Part


def install(
    connection: Connection, present: Mapping[str, Mapping[str, str]], outdated: Mapping[str, str]
) -> Part:
    """Add what `present` tables lack and replace the `outdated` views and macros, by kind.

    Returns the rows that seal the definitions.
    """
    released = definitions.released()
    statements = [f"drop {kind} if exists {quoted(name)};" for name, kind in outdated.items()]
    for definition in definitions.in_dependency_order(released, released):
        name = definition.name
        if name in present and definition.kind == "table":
            statements += [
                f"alter table {name} add column {quoted(column)} {sql_type};"
                for column, sql_type in definition.column_types.items()
                if column not in present[name]
            ]
        else:
            statements.append(definition.statement)
        if definition.kind == "view":
            statements.append(f"comment on view {name} is {literal(definition.meaning)};")
    connection.execute("use ledger;" + "\n".join(statements))
    columns = connection.execute(
        "select table_name, column_name from duckdb_columns() "
        "where database_name = 'ledger' and not starts_with(table_name, 'stored_')"
    ).fetchall()
    comments = [
        f"comment on column {view}.{quoted(column)} is {literal(meaning)};"
        for view, column in columns
        if view in released and (meaning := definitions.column_meaning(view, column))
    ]
    connection.execute("\n".join(comments) + "use memory")
    return Part.of_rows(
        "stored_definitions",
        [
            {"name": found.name, "kind": found.kind, "source": found.source}
            for found in released.values()
        ],
    )
