"""A run's rows as columns, beside the rows of the input that they were made from."""
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import Any

from mkfan._table import Column, Table, spread
from mkfan._values import without_lone_surrogates

Row = dict[str, Any]


class _Cursor:
    """Walks an input beside the rows, which do not say whose they are: a machine may filter or replace its lists."""

    def __init__(self, name: str, table: Table) -> None:
        self.table = table
        self._items = table.items(name)
        self._place = -1
        self._item: Any = None

    def has(self, item: Any, place: int) -> bool:
        if place >= len(self.table):
            return False
        while self._place < place:
            self._place, self._item = self._place + 1, next(self._items)
        own = self._item
        if self.table.headers is not None and self.table.places is None and isinstance(item, dict):
            own, item = list(own.values()), list(item.values())
        return bool(own == item or without_lone_surrogates(own) == item)


class Rows:
    """`read` gives the rows each time that it is called. `states` are those that were joined, if any were."""

    def __init__(self, read: Callable[[], Iterator[Row]], tables: Mapping[str, Table], states: Sequence[str]) -> None:
        self.places: list[int] = []
        """Where in its list each row's item stood."""
        self._items: list[Any] = []
        self._outputs: list[Any] = []
        self._states = states
        self._is_sample = False
        self._last: dict[str, list[Any]] = {name: [] for name in ("tier", "agreement", "status", "error")}
        cursors = [_Cursor(name, table) for name, table in sorted(tables.items(), key=lambda each: len(each[1]) > 0)]
        texts: dict[str | None, str | None] = {}  # One object for a million equal statuses.
        for row in read():
            self._is_sample = "input_index" in row
            place = row["input_index" if self._is_sample else "index"]
            cursors = [each for each in cursors if each.has(row["item"], place)]
            self.places.append(place)
            self._outputs.append(row["output"])
            for name, column in self._last.items():
                column.append(texts.setdefault(text := row.get(name), text))
            if not tables:
                self._items.append(row["item"])
        self.table = cursors[0].table if cursors else None
        """The input whose rows these are."""
        if tables and not cursors:
            self._items = [row["item"] for row in read()]

    def item_columns(self) -> list[Column]:
        return spread(self._items, "item") if self.table is None else self.table.columns(self.places)

    def beside(self, labels: Sequence[Hashable], has_index: bool = True) -> tuple[list[Hashable], list[Column]]:
        """New labels for the input's columns, and the columns that follow them, named as in the program's tables."""
        last: list[Column] = [(name, column) for name, column in self._last.items()
                              if name in ("status", "error") or any(column)]
        if self._is_sample and not has_index:
            last.insert(0, ("input_index", self.places))
        own = {name for name, _ in last}
        taken = {*own, *labels}
        kept = [_free_name(label, "input_", taken) if label in own else label for label in labels]
        added: list[Column] = []
        for state in self._states or ["output"]:
            columns = spread([each[state] for each in self._outputs] if self._states else self._outputs, state)
            clashing = taken.intersection(label for label, _ in columns)
            taken.update(label for label, _ in columns)
            added += [(_free_name(label, f"{state}_", taken) if label in clashing else label, values)
                      for label, values in columns]
        return kept, added + last


def _free_name(label: Hashable, prefix: str, taken: set[Hashable]) -> Hashable:
    while label in taken:
        label = f"{prefix}{label}"
    taken.add(label)
    return label
