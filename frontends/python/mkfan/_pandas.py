"""pandas, in and out. It is imported only for a caller that uses it."""
import contextlib
import datetime
from collections.abc import Hashable, Sequence
from typing import Any

import pandas

from mkfan._rows import Rows
from mkfan._table import Column, Table, number_type


class PandasTable(Table):
    def __init__(self, content: Any) -> None:
        if isinstance(content, pandas.Series):
            self.frame: pandas.DataFrame = content.to_frame("item" if content.name is None else content.name).copy()
        else:
            self.frame = content.copy()
            self.headers = [_header(label) for label in self.frame.columns]

    def __len__(self) -> int:
        return len(self.frame)

    def cells(self, start: int, stop: int) -> list[list[Any]]:
        return [_values(column) for _, column in self.frame.iloc[start:stop].items()]

    def columns(self, rows: Sequence[int]) -> list[Column]:
        return [(_header(label), _values(column)) for label, column in self.frame.take(rows).items()]


def _header(label: Hashable) -> str:
    return "_".join(str(level) for level in label if level != "") if isinstance(label, tuple) else str(label)


def _values(column: Any) -> list[Any]:
    return [None if is_missing else each for each, is_missing in zip(_boxed(column), column.isna().tolist())]


def _boxed(column: Any) -> Any:
    dtype = str(column.dtype).lower()
    if dtype in ("float32", "float[pyarrow]"):  # By its text, a 32-bit 0.1 stays 0.1.
        return [float(str(each)) for each in column.to_numpy("float32", na_value=float("nan"))]
    # A datetime is made and written several times as fast as a Timestamp, but cannot hold every one.
    if dtype.startswith("datetime64") and not column.dt.nanosecond.any():
        with contextlib.suppress(ValueError):
            return column.array.to_pydatetime()
    return column.tolist()


def _series(values: list[Any]) -> Any:
    """By itself pandas would make floats of whole numbers beside a failed row, and round the large ones."""
    kinds = set(map(type, values)) - {type(None)}
    if kinds == {bool}:
        return pandas.Series(values, dtype="boolean")
    if number := number_type(values, kinds):
        return pandas.Series(values, dtype="Int64" if number is int else "float64")
    if len(kinds) == 1 and issubclass(kinds.pop(), (str, datetime.datetime, datetime.timedelta)):
        with contextlib.suppress(UnicodeEncodeError):  # Arrow's text cannot hold half an emoji.
            return pandas.Series(values)
    return pandas.Series(values, dtype=object)


def _frame(columns: list[Column], length: int) -> pandas.DataFrame:
    frame = pandas.DataFrame({place: _series(values) for place, (_, values) in enumerate(columns)}, range(length))
    return frame.set_axis(pandas.Index([label for label, _ in columns], tupleize_cols=False), axis="columns")


def to_pandas(rows: Rows) -> pandas.DataFrame:
    if isinstance(rows.table, PandasTable):
        given = rows.table.frame.take(rows.places)
    else:
        given = _frame(rows.item_columns(), len(rows.places)).set_axis(pandas.Index(rows.places, dtype="int64"))
    levels = given.columns.nlevels
    tops, added = rows.beside(list(given.columns.get_level_values(0)))
    if levels == 1:
        labels = pandas.Index([*tops, *(label for label, _ in added)], name=given.columns.name, tupleize_cols=False)
    else:
        kept = [(top, *label[1:]) for top, label in zip(tops, given.columns)]
        padded = [(label, *[""] * (levels - 1)) for label, _ in added]
        labels = pandas.MultiIndex.from_tuples(kept + padded, names=given.columns.names)
    # By position, since labels of both kinds may repeat.
    table = pandas.concat([given.reset_index(drop=True).set_axis(range(len(tops)), axis="columns"),
                           _frame(added, len(given))], axis="columns")
    table.index, table.columns, table.attrs = given.index, labels, given.attrs
    return table
