"""The monthly routine, as real processes."""

import duckdb
import pandas as pd
import pytest
from support import strict_json

from avmledger import InputError


def test_the_routine_from_the_command_line(cli, audited, later_sales, tmp_path):
    sales = later_sales(120)
    sales.loc[0, "parcel"] = "=1+1"
    sales.drop(columns=["price", "sold"])[:-1].to_csv(tmp_path / "homes.csv", index=False)
    sales.assign(price=sales["price"] * 1.3).to_csv(tmp_path / "sales.csv", index=False)

    valued = cli("value", "homes.csv", "--date", "2023-01-01", "-o", "out.csv").stdout
    assert "119 sealed" in valued and "Checkpoint: 3:" in valued
    assert pd.read_csv(tmp_path / "out.csv")["property_id"][0] == "'=1+1"
    assert "No alarm" in cli("monitor").stdout
    settled = cli("settle", "sales.csv").stdout
    assert "1 no interval" in settled and sales["parcel"].iloc[-1] in settled
    assert strict_json(cli("settle", "sales.csv", "--json"))["n_new"] == 0

    before = audited.file.path.read_bytes()
    assert "ALARM: all sales on 2023-01" in cli("monitor", expect=1).stdout
    assert audited.file.path.read_bytes() == before
    renewed = cli("value", "homes.csv", "--date", "2023-02-01", "--recalibrate", "--json")
    assert len(strict_json(renewed)["valuations"]) == 119
    assert strict_json(cli("monitor", "--json"))["earlier_alarms"]

    story = cli("explain", sales["parcel"][1], "--split", "3").stdout
    for step in ("Together they come to", "in recalibration 1", "set by property", "is above"):
        assert step in story


def test_parquet_output_is_typed_and_no_output_replaces_an_input(audited, later_sales, tmp_path):
    homes, output = tmp_path / "homes.csv", tmp_path / "out.parquet"
    later_sales().to_csv(homes, index=False)
    for path in (homes, tmp_path / "out.xlsx", tmp_path / "nowhere" / "out.csv"):
        with pytest.raises(InputError):
            audited.value(homes, output=path)
    assert audited.sql("from valuations").empty
    audited.value(homes, output=output)
    columns = "property_id, valued_on, valuation, lower_bound, upper_bound, outside_training"
    written = duckdb.execute(f"select {columns} from read_parquet(?)", [str(output)]).df()
    recorded = audited.sql(f"select {columns} from valuations order by valuation_no")
    pd.testing.assert_frame_equal(written, recorded)
