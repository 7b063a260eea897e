"""Frames, lists and files: what the machine gets of them, and what comes back."""
import dataclasses
import datetime
import decimal
import enum
import uuid

import harness
import mkfan
import numpy
import pandas
import polars
import polars.testing
import pyarrow
import pytest

MOMENT = datetime.datetime(2026, 3, 4, 5, 6, 7)

# A column of two rows, and what the machine gets of it.
PANDAS_COLUMNS = {
    "text": (pandas.Series(["007 \r\n\0\u2028😀", None]), ["007 \r\n\0\u2028😀", None]),
    "surrogate": (pandas.Series(["a\ud83d", "b"], dtype=object), ["a\ufffd", "b"]),
    "nullable": (pandas.Series([2**62 + 1, None], dtype="Int64"), [2**62 + 1, None]),
    "unsigned": (pandas.Series([2**64 - 1, 0], dtype="uint64"), [2**64 - 1, 0]),
    "huge": (pandas.Series([10**40, pandas.NA], dtype=object), [10**40, None]),
    "float": (pandas.Series([0.1 + 0.2, 2.2250738585072011e-308]), [0.1 + 0.2, 2.2250738585072011e-308]),
    "not_finite": (pandas.Series([numpy.nan, -numpy.inf]), [None, None]),
    "single": (pandas.Series([0.1, None], dtype="float32"), [0.1, None]),
    "flag": (pandas.Series([True, None], dtype="boolean"), [True, None]),
    "moment": (pandas.Series([MOMENT, pandas.NaT]), ["2026-03-04T05:06:07", None]),
    "zoned": (pandas.Series([MOMENT, None]).dt.tz_localize("Asia/Kolkata"), ["2026-03-04T05:06:07+05:30", None]),
    "precise": (pandas.Series([pandas.Timestamp(1), None]), ["1970-01-01T00:00:00.000000001", None]),
    "span": (pandas.Series([pandas.Timedelta(hours=26), None]), ["1 days 02:00:00", None]),
    "period": (pandas.Series(pandas.period_range("2026-03", periods=2, freq="M")), ["2026-03", "2026-04"]),
    "amount": (pandas.Series([decimal.Decimal("19.90"), decimal.Decimal("NaN")]), ["19.90", None]),
    "category": (pandas.Series(pandas.Categorical(["b", None], ["b", "a"], ordered=True)), ["b", None]),
    "arrow": (pandas.Series([[1, None], None], dtype=pandas.ArrowDtype(pyarrow.list_(pyarrow.int64()))),
              [[1, None], None]),
    "nested": (pandas.Series([{"at": MOMENT.date(), 1: (numpy.int8(2), numpy.nan)}, numpy.array([[1.5]])]),
               [{"at": "2026-03-04", "1": [2, None]}, [[1.5]]]),
    "other": (pandas.Series([b"\xff", uuid.UUID(int=1)]), ["ff", "00000000-0000-0000-0000-000000000001"]),
}
POLARS_COLUMNS = {
    "huge": (polars.Series([10**30, None], dtype=polars.Int128), [10**30, None]),
    "single": (polars.Series([0.1, float("nan")], dtype=polars.Float32), [0.1, None]),
    "zoned": (polars.Series([MOMENT, None]).dt.replace_time_zone("UTC"), ["2026-03-04T05:06:07+00:00", None]),
    "amount": (polars.Series([decimal.Decimal("19.90"), None]), ["19.90", None]),
    "category": (polars.Series(["b", None], dtype=polars.Enum(["b", "a"])), ["b", None]),
    "nested": (polars.Series([{"tags": ["x"]}, None]), [{"tags": ["x"]}, None]),
}


def run_over(items, **options):
    return mkfan.run("map.mkl", inputs={"items": items}, **options)


def numbered(count):
    return [{"id": number} for number in range(count)]


def assert_sent(run, columns):
    items = [row["item"] for row in run.rows()]
    assert {name: [item[name] for item in items] for name in columns} == {
        name: sent for name, (_, sent) in columns.items()}


def test_a_pandas_frame_keeps_its_types(project):
    project.echo()
    frame = pandas.DataFrame({"id": ["a", "b"], **{name: column for name, (column, _) in PANDAS_COLUMNS.items()}})
    run = run_over(frame)
    assert_sent(run, PANDAS_COLUMNS)
    table = run.to_pandas()
    assert list(table.columns) == [*frame.columns, "output", "status", "error"]
    pandas.testing.assert_frame_equal(table[frame.columns], frame, check_exact=True)
    assert run.to_polars().select("nullable", "surrogate").rows() == [(2**62 + 1, "a\ufffd"), (None, "b")]


def test_a_polars_frame_keeps_its_types(project):
    project.echo()
    frame = polars.DataFrame({"id": ["a", "b"], **{name: column for name, (column, _) in POLARS_COLUMNS.items()}})
    run = run_over(frame.lazy())
    assert_sent(run, POLARS_COLUMNS)
    polars.testing.assert_frame_equal(run.to_polars().drop("output", "status", "error"), frame)
    assert run.to_pandas()["huge"].tolist() == [10**30, None]


@pytest.mark.parametrize("index", [
    pandas.Index([7, 7, 3], name="twins"),
    pandas.MultiIndex.from_tuples([("x", 1), ("x", 1), ("a", None)], names=["p", "q"]),
    pandas.date_range("2026-01-01", periods=3, tz="Europe/Rome"),
    pandas.CategoricalIndex(["c", "a", "c"]),
])
def test_the_index_stays_with_its_rows(project, index):
    project.echo()
    frame = pandas.DataFrame({"id": ["a", "rotten", "c"]}, index=index)
    with pytest.warns(mkfan.FailedRowsWarning):
        run = run_over(frame)
    table = run.to_pandas()
    pandas.testing.assert_index_equal(table.index, index, check_freq=True)
    pandas.testing.assert_index_equal(run.to_pandas(status="ok").index, index[[0, 2]], check_freq=False)
    assert table["output"].isna().tolist() == table["error"].notna().tolist() == [False, True, False]


@pytest.mark.parametrize("option", ["sample", "limit"])
def test_a_part_of_a_frame_keeps_its_index(project, option):
    project.echo()
    frame = pandas.DataFrame({"id": harness.ids(25_000)}, index=range(25_000, 0, -1))
    with pytest.warns(mkfan.RunWarning, match=option) as caught:
        table = run_over(frame, **{option: 5}).to_pandas()
    assert len(caught) == 1 and len(table) == 5
    assert table["output"].tolist() == frame.loc[table.index, "id"].tolist()


def test_a_sample_in_polars_says_where_its_rows_stood(project):
    project.echo()
    with pytest.warns(mkfan.RunWarning, match="is a sample"):
        table = run_over(polars.DataFrame({"id": range(100)}), sample=5).to_polars()
    assert table["input_index"].to_list() == table["id"].to_list() == [int(each) for each in table["output"]]


def test_placeholders_find_columns_as_they_do_in_a_file(project):
    project.echo()
    project.machine("ECHO[{{item.ticket_id}}]")
    frame = pandas.DataFrame([["a", 1, 2, 3, 4, 5]], columns=["Ticket ID", 0, "twin", "twin", "", "--help"])
    run = run_over(frame)
    assert list(run.rows()[0]["item"]) == ["ticket_id", "0", "twin", "twin_2", "column_5", "--help"]
    for table in (run.to_pandas(), mkfan.open(run.id, inputs={"items": frame}).to_pandas()):
        assert list(table.columns) == [*frame.columns, "output", "status", "error"] and table["output"][0] == "a"
    assert run.to_polars().columns[:4] == ["Ticket ID", "0", "twin", "twin_2"]
    with pytest.raises(mkfan.InputError, match="could mean"):
        run_over(pandas.DataFrame([[1, 2]], columns=["ticket_id", "ticket_id"]))


def test_columns_may_have_levels(project):
    project.echo()
    project.machine("ECHO[{{item.ticket_id}}]")
    table = run_over(pandas.DataFrame({("ticket", "id"): ["a"], ("status", "was"): ["new"]})).to_pandas()
    assert table.columns.tolist()[:2] == [("ticket", "id"), ("input_status", "was")]
    assert table["status"].tolist() == ["ok"]


def test_a_name_that_is_taken_is_changed_as_in_a_file(project):
    project.answers({"team": "new", "status": "mine"})
    frame = pandas.DataFrame([{"id": 0, "status": "open", "error": "none", "team": "old", "output": "kept"}])
    run = run_over(frame, output="rows.csv")
    assert list(run.to_pandas().columns) == run.to_polars().columns == list(pandas.read_csv("rows.csv").columns)
    assert run.to_polars().row(0) == (0, "open", "none", "old", "kept", "new", "mine", "ok", None)


def test_no_output_is_rounded_or_dropped(project):
    project.answers({"whole": 2**62 + 1, "mixed": 1, "deep": {"a": 1}, "huge": 10**30, "flag": True, "real": 1},
                    {"mixed": "one", "deep": {"b": [0.5, 1]}, "huge": 1, "real": 0.5}, [1])
    run = run_over(numbered(3))
    table = run.to_pandas()
    assert table.dtypes[["whole", "flag", "real"]].tolist() == ["Int64", "boolean", "float64"]
    assert (table["whole"][0], table["huge"][0], table["mixed"].tolist()) == (2**62 + 1, 10**30, [1, "one", None])
    assert table["output"].tolist() == [None, None, [1]]
    assert run.to_polars().select("whole", "mixed", "deep", "huge").rows()[:2] == [
        (2**62 + 1, "1", {"a": 1, "b": None}, str(10**30)), (None, "one", {"a": None, "b": [0.5, 1.0]}, "1")]


def test_a_list_explodes_with_its_index(project):
    project.answers(["x", "y"], [])
    run = run_over(pandas.DataFrame(numbered(2), index=["p", "q"]))
    table = run.to_pandas(explode="map")
    assert table.index.tolist() == ["p", "p", "q"] and table["output"].tolist()[:2] == ["x", "y"]


def test_states_are_joined_and_a_list_of_the_run_s_own_is_not_taken_for_the_input(project):
    project.echo()
    machine = harness.map_machine(prompt="ECHO[{{item.id}}!]", gates=[{**harness.END[0], "to": "again"}])
    machine["states"]["again"] = {"over": "{{ids}}", "prompt": "ECHO[{{item}}]", "structure": "Text.",
                                  "output": "twice", "gates": harness.END}
    project.write_machine("map.mkl", machine)
    run = run_over(pandas.DataFrame({"id": ["a"]}, index=[5]))
    table = run.to_pandas(output_state=["map", "again"])
    assert list(table.columns) == ["id", "map", "again", "status", "error"] and table.index.tolist() == [5]
    with pytest.warns(mkfan.RunWarning, match="not those of inputs"):
        assert list(run.to_pandas(output_state="again").columns) == ["item", "output", "status", "error"]


def test_a_list_beside_a_file_is_no_cause_for_a_warning(project, recwarn):
    project.echo()
    machine = harness.map_machine(prompt="{{teams}} ECHO[{{item.id}}]")
    project.write_machine("map.mkl", {**machine, "context": {"items": [], "teams": []}})
    (project.dir / "items.csv").write_text("id\na\n")
    run = mkfan.run("map.mkl", inputs={"items": "items.csv", "teams": ["billing", "sales"]})
    assert run.to_pandas()["id"].tolist() == ["a"] and not recwarn.list


def test_the_rows_find_their_own_input_among_several(project):
    project.echo()
    machine = harness.map_machine(prompt="{{teams}} ECHO[{{item.id}}]")
    project.write_machine("map.mkl", {**machine, "context": {"items": [], "teams": []}})
    inputs = {"teams": pandas.DataFrame({"id": ["x"]}, index=[1]), "items": pandas.DataFrame({"id": ["a"]}, index=[2])}
    assert mkfan.run("map.mkl", inputs).to_pandas().index.tolist() == [2]
    for items in ([{"id": "a"}], project.write("items.csv", "id\na\n")):
        run = mkfan.run("map.mkl", {"teams": pandas.DataFrame({"team": ["x"]}), "items": items})
        assert "team" not in run.to_pandas(status="failed")
    run = mkfan.run("map.mkl", {"teams": ["x"], "items": inputs["items"]})
    assert run.to_polars(status="failed").columns == ["id", "output", "status", "error"]


def test_a_later_change_to_the_input_changes_nothing(project):
    project.echo()
    frame, rows = pandas.DataFrame({"id": ["b", "a"]}), [{"id": "b"}, {"id": "a"}]
    runs = run_over(frame), run_over(rows)
    frame.loc[0, "id"] = rows[0]["id"] = "changed"
    assert [run.to_pandas()["id"].tolist() for run in runs] == [["b", "a"]] * 2


def test_an_opened_run_has_the_stored_items_until_it_is_given_its_input(project):
    project.echo()
    frame = pandas.DataFrame({"id": ["a"], "at": [MOMENT]}, index=[9])
    run = run_over(frame)
    stored = mkfan.open(run.id).to_pandas()
    assert (stored.index.tolist(), stored["at"].tolist()) == ([0], ["2026-03-04T05:06:07"])
    pandas.testing.assert_frame_equal(mkfan.open(run.id, inputs={"items": frame}).to_pandas(), run.to_pandas())


@pytest.mark.parametrize("items, label", [
    (pandas.Series(["a", "b"], name="word"), "word"), (polars.Series("word", ["a", "b"]), "word"),
    (["a", "b"], "item"), (("a", "b"), "item"), (iter("ab"), "item"), (numpy.array(["a", "b"]), "item"),
    (pandas.Index(["a", "b"]), "item"), (pyarrow.array(["a", "b"]), "item"),
])
def test_single_values_are_items(project, items, label):
    project.echo()
    project.machine("ECHO[{{item}}]")
    run = run_over(items)
    assert run.to_pandas()[label].tolist() == run.to_polars()[label].to_list() == run.result == ["a", "b"]


def test_objects_in_a_list_keep_their_types(project):
    @dataclasses.dataclass
    class Ticket:
        id: str
        at: datetime.datetime
        team: enum.Enum

    project.echo()
    team = enum.Enum("Team", {"BILLING": "billing"}).BILLING
    run = run_over([Ticket("a", MOMENT, team)])
    assert run.rows()[0]["item"] == {"id": "a", "at": "2026-03-04T05:06:07", "team": "billing"}
    assert run.to_pandas().iloc[0, :3].tolist() == ["a", MOMENT, team]
    assert run.to_polars().row(0)[:3] == ("a", MOMENT, "billing")


def test_records_are_rows_and_what_polars_cannot_hold_is_text(project):
    project.echo()
    records = pandas.DataFrame({"id": ["a"], "amount": [decimal.Decimal("1e50")]}).to_records(index=False)
    assert run_over(records).to_polars().row(0)[:3] == ("a", str(10**50), "a")


def test_the_rows_of_iterrows_keep_their_keys(project):
    project.echo()
    frame = pandas.DataFrame({"id": ["a", "b"], "stars": [4.5, None]})
    run = run_over(row for _, row in frame.iterrows())
    assert [row["item"] for row in run.rows()] == [{"id": "a", "stars": 4.5}, {"id": "b", "stars": None}]
    assert run.to_pandas()[["id", "stars"]].equals(frame)
    with pytest.raises(mkfan.InputError, match="row 0: two of its keys are the same"):
        run_over([pandas.Series(["a", "b"], ["id", "id"])])


@pytest.mark.parametrize("values, held", [
    ([decimal.Decimal(1) / 3, decimal.Decimal(10**12)], ["0." + "3" * 28, "1000000000000"]),
    ([decimal.Decimal("Infinity"), decimal.Decimal("1.5")], [None, decimal.Decimal("1.5")]),
    ([datetime.time(9, tzinfo=datetime.timezone(datetime.timedelta(hours=2)))], ["09:00:00+02:00"]),
    ([pandas.Timestamp(MOMENT), pandas.NaT], [MOMENT, None]),
    ([pandas.Timestamp(1), pandas.Timestamp(datetime.datetime(9999, 1, 1))],
     ["1970-01-01T00:00:00.000000001", "9999-01-01T00:00:00"]),
    ([["a\ud83d"]], [["a\ufffd"]]),
    ([{"text": "a\ud83d"}], [{"text": "a\ufffd"}]),
])
def test_polars_is_left_to_lose_no_value(project, values, held):
    project.echo()
    assert run_over([{"id": "a", "value": each} for each in values]).to_polars()["value"].to_list() == held


def test_half_an_emoji_in_a_list_reaches_pandas(project):
    project.echo()
    assert run_over([{"id": "a", "text": "a\ud83d"}]).to_pandas()["text"].tolist() == ["a\ud83d"]


def test_a_polars_column_with_no_name_keeps_that(project):
    project.echo()
    frame = polars.read_csv(b",id\n0,a\n")
    assert run_over(frame).to_polars().columns == ["", "id", "output", "status", "error"]


def test_a_path_is_read_by_the_program(project):
    project.echo()
    path = project.write("-a=b.csv", "id\n007\n")
    for each in (path, path.name):
        assert run_over(each).to_pandas().iloc[0, :3].tolist() == ["007", "007", "ok"]


def test_an_empty_frame_gives_an_empty_table(project):
    project.echo()
    with pytest.warns(mkfan.RunWarning, match=r"inputs\['items'\]: the input has no rows") as caught:
        run = run_over(pandas.DataFrame({"id": pandas.Series([], dtype="int8")}))
    assert caught[0].filename == __file__
    assert run.to_pandas().dtypes["id"] == "int8" and run.to_polars().columns == ["id", "output", "status", "error"]
