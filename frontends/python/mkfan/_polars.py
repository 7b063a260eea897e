"""Polars, in and out. It is imported only for a caller that uses it."""
import contextlib
import datetime
import decimal
import json
from collections.abc import Sequence
from typing import Any

import polars

from mkfan._rows import Rows
from mkfan._table import MOST_SPREAD_KEYS, Column, Table, number_type
from mkfan._values import plain, without_lone_surrogates

INFERRED = (datetime.date, datetime.time, datetime.timedelta, decimal.Decimal, bytes)


class PolarsTable(Table):
    def __init__(self, content: Any) -> None:
        if isinstance(content, polars.Series):
            self.frame = content.to_frame(content.name or "item").clone()
        else:
            self.frame = content.collect() if isinstance(content, polars.LazyFrame) else content.clone()
            self.headers = self.frame.columns

    def __len__(self) -> int:
        return self.frame.height

    def cells(self, start: int, stop: int) -> list[list[Any]]:
        return [_values(column) for column in self.frame[start:stop].get_columns()]

    def columns(self, rows: Sequence[int]) -> list[Column]:
        return [(column.name, _values(column)) for column in self.take(rows).get_columns()]

    def take(self, rows: Sequence[int]) -> polars.DataFrame:
        return self.frame[polars.Series(rows, dtype=polars.Int64)]


def _values(column: polars.Series) -> list[Any]:
    if column.dtype == polars.Float32:  # By its text, a 32-bit 0.1 stays 0.1.
        column = column.cast(polars.String).cast(polars.Float64)
    return column.to_list()


def _type_of(values: list[Any]) -> polars.DataType | None:
    """None if no type holds them all. Polars would go by the first values, and drop or convert what does not fit."""
    present = [each for each in values if each is not None]
    kinds = set(map(type, present))
    if number := number_type(present, kinds):
        return polars.Int64() if number is int else polars.Float64()
    if kinds == {list}:
        inner = _type_of([element for each in present for element in each])
        return None if inner is None else polars.List(inner)
    if kinds == {dict}:
        return _struct_of(present)
    return polars.Boolean() if kinds == {bool} else polars.String() if kinds <= {str} else None


def _struct_of(objects: list[dict[Any, Any]]) -> polars.Struct | None:
    keys = dict.fromkeys(key for each in objects for key in each)
    if not 0 < len(keys) <= MOST_SPREAD_KEYS:
        return None
    fields = {}
    for key in keys:
        if not isinstance(key, str) or (field := _type_of([each.get(key) for each in objects])) is None:
            return None
        fields[key] = field
    return polars.Struct(fields)


def _series(values: list[Any]) -> polars.Series:
    if (dtype := _type_of(values)) is not None:
        with contextlib.suppress(UnicodeEncodeError):
            return polars.Series(values, dtype=dtype)
    cells = [plain(each) for each in values]
    if (inferred := _inferred([None if cell is None else each for each, cell in zip(values, cells)])) is not None:
        return inferred
    cells = without_lone_surrogates(cells)
    if (dtype := _type_of(cells)) is not None:
        return polars.Series(cells, dtype=dtype)
    return polars.Series([each if each is None or isinstance(each, str) else json.dumps(each, ensure_ascii=False)
                          for each in cells], dtype=polars.String)


def _inferred(values: list[Any]) -> polars.Series | None:
    """None where Polars would lose something: the offset of a time of day, or a decimal that needs over 38 digits."""
    kinds = {(type(each), getattr(each, "tzinfo", None) is not None) for each in values if each is not None}
    if len(kinds) != 1 or (datetime.time, True) in kinds or not issubclass(kinds.pop()[0], INFERRED):
        return None
    with contextlib.suppress(RuntimeError, OverflowError, TypeError, ValueError, polars.exceptions.PolarsError):
        if (column := polars.Series(values)).null_count() == sum(each is None for each in values):
            return column
    return None


def to_polars(rows: Rows) -> polars.DataFrame:
    if isinstance(rows.table, PolarsTable):
        given = rows.table.take(rows.places).get_columns()
    else:
        given = [_series(values).alias(str(label)) for label, values in rows.item_columns()]
    labels, added = rows.beside([column.name for column in given], has_index=False)
    named: dict[str, polars.Series] = {}
    for label, column in [*zip(labels, given), *((label, _series(values)) for label, values in added)]:
        name, twins = str(label), 1
        while name in named:  # Polars has no two columns of one name.
            name = f"{label}_{(twins := twins + 1)}"
        named[name] = column
    table = polars.DataFrame({str(place): column for place, column in enumerate(named.values())})
    table.columns = list(named)  # The constructor would rename a column with no name.
    return table
