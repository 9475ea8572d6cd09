"""`schema`: what the views and their columns mean."""

from avmledger.errors import InputError
from avmledger.ledger import definitions
from avmledger.ledger.connection import quoted
from avmledger.ledger.reader import Row, selection
from avmledger.ledger.store import LedgerFile
from avmledger.templating import phrases
from avmledger.wording import nearest


def schema(ledger: LedgerFile, name: str | None = None) -> list[Row]:
    """Every view and dataset table or, given a name, that one's columns."""
    with ledger.read() as reader:
        meanings = {n: d.meaning for n, d in definitions.released().items() if d.kind == "view"}
        for dataset in reader.select(Row, "datasets", "dataset_id"):
            meanings[dataset["table_name"]] = phrases.schema.dataset_table(dataset)
        if name is None:
            return [{"name": view, "meaning": meaning} for view, meaning in meanings.items()]
        name = name.lower()
        if name not in meanings:
            raise InputError(f"There is no view '{name}': {nearest(name, meanings)}")
        described = reader.execute(f"{selection(quoted(name))} limit 0").description
    is_view = name in definitions.released()
    columns = [
        {
            "name": column,
            "type": str(sql_type).lower(),
            "meaning": definitions.column_meaning(name, column)
            if is_view or column == "sale_no"
            else None,
        }
        for column, sql_type, *_ in described
    ]
    return [{"name": name, "meaning": meanings[name], "columns": columns}]
