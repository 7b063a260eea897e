"""The rows of an input that is in memory, whichever library holds them."""
from __future__ import annotations

import abc
import io
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence, Set
from typing import Any

from mkfan._errors import InputError
from mkfan._values import AS_THEY_ARE, fields_of, is_from, plain

Column = tuple[Hashable, list[Any]]

CHUNK_ROWS = 10_000
MOST_SPREAD_KEYS = 1000  # As in the tables that the program writes.


class Table(abc.ABC):
    """A copy, so that what the caller does with the original changes nothing."""

    headers: list[str] | None = None
    """Of a frame, whose items are objects with a key for each column."""
    places: Mapping[str, int] | None = None
    """The column of each such key, when the machine has told."""

    @abc.abstractmethod
    def __len__(self) -> int: ...

    @abc.abstractmethod
    def cells(self, start: int, stop: int) -> list[list[Any]]:
        """Those rows as Python's values, by column. Without `headers`, there is one column."""

    @abc.abstractmethod
    def columns(self, rows: Sequence[int]) -> list[Column]:
        """Those rows as Python's values, for a frame of another library."""

    def items(self, name: str) -> Iterator[object]:
        """Each row as the machine gets it."""
        places = self.places or {str(place): place for place in range(len(self.headers or ()))}
        for start in range(0, len(self), CHUNK_ROWS):
            columns = [self._plain_cells(cells, name, start, place)
                       for place, cells in enumerate(self.cells(start, start + CHUNK_ROWS))]
            if self.headers is None:
                yield from columns[0]
            else:
                yield from (dict(zip(places, row)) for row in zip(*(columns[place] for place in places.values())))

    def _plain_cells(self, cells: list[Any], name: str, start: int, place: int) -> list[object]:
        if AS_THEY_ARE.issuperset(map(type, cells)):
            return cells
        made: list[object] = []
        try:
            made.extend(map(plain, cells))
        except (TypeError, ValueError, RecursionError) as cause:
            column = f", column {self.headers[place]!r}" if self.headers else ""
            raise InputError(f"{name}, row {start + len(made)}{column}: {cause}") from None
        return made


class ListTable(Table):
    def __init__(self, rows: Iterable[object]) -> None:
        self._rows = [row.copy() if type(row) is dict else row for row in rows]

    def __len__(self) -> int:
        return len(self._rows)

    def cells(self, start: int, stop: int) -> list[list[Any]]:
        return [self._rows[start:stop]]

    def columns(self, rows: Sequence[int]) -> list[Column]:
        return spread([self._rows[row] for row in rows], "item")


def table_of(content: Any, name: str) -> Table:
    if is_from(content, "pandas") and hasattr(content, "iloc"):
        from mkfan._pandas import PandasTable

        table: Table = PandasTable(content)
    elif is_from(content, "polars") and (hasattr(content, "lazy") or hasattr(content, "to_frame")):
        from mkfan._polars import PolarsTable

        table = PolarsTable(content)
    elif isinstance(content, io.IOBase):  # Its lines would be the items, with a table's header among them.
        raise InputError(f"{name} is an open file; give its path, or a list of its lines")
    elif hasattr(content, "to_pylist"):  # Arrow's tables iterate over their columns.
        table = ListTable(content.to_pylist())
    elif not isinstance(content, Iterable) or isinstance(content, (Mapping, Set, bytes)) or hasattr(content, "columns"):
        raise InputError(f"{name} is a {type(content).__name__}; give a pandas or Polars frame, a list or a path, "
                         "or put a single value in `set`")
    else:
        table = ListTable(content)
    if table.headers == [] and len(table) > 0:
        raise InputError(f"{name} has no columns; `reset_index()` makes one of the index")
    return table


def spread(values: list[Any], whole: str) -> list[Column]:
    """A column for each key of the values that are objects, and the column `whole` for the others."""
    objects = [fields_of(each) for each in values]
    keys = dict.fromkeys(key for fields in objects if fields for key in fields)
    if not 0 < len(keys) <= MOST_SPREAD_KEYS:
        return [(whole, values)]
    columns: list[Column] = [(key, [fields.get(key) if fields else None for fields in objects]) for key in keys]
    others = [each if fields is None else None for each, fields in zip(values, objects)]
    return [*columns, (whole, others)] if any(each is not None for each in others) else columns


def number_type(values: Iterable[Any], kinds: Set[type]) -> type | None:
    """`int` or `float`, if 64 bits of it hold all of `values`, whose types are `kinds`, without loss."""
    if not kinds or not kinds <= {int, float}:
        return None
    bound = 2**53 if float in kinds else 2**63
    if any(type(each) is int and not -bound <= each < bound for each in values):
        return None
    return float if float in kinds else int
