"""Puts what is in memory into temporary files, which the program reads."""
import codecs
import itertools
import json
import os
import re
import tempfile
from collections.abc import Mapping
from typing import Any

from mkfan._cancellation import Cancellation
from mkfan._errors import InputError
from mkfan._options import entries, flags, path_text
from mkfan._process import Command
from mkfan._table import CHUNK_ROWS, Table, table_of
from mkfan._values import to_json


def tables_in(inputs: object) -> dict[str, Table]:
    """The inputs that are not paths, by what a message calls them."""
    return {_name_of(key): table_of(content, _name_of(key)) for key, content in entries(inputs, "inputs").items()
            if not isinstance(content, (str, os.PathLike))}


def _name_of(key: str) -> str:
    return f"inputs[{key!r}]"


class Spool:
    def __init__(self) -> None:
        self.names: dict[str, str] = {}
        """What a message calls each file."""
        self._folder = tempfile.TemporaryDirectory(prefix="mkfan-")

    def __enter__(self) -> "Spool":
        return self

    def __exit__(self, *raised: object) -> None:
        self.remove()

    def remove(self) -> None:
        self._folder.cleanup()

    def path(self, name: str, extension: str) -> str:
        # The warnings that a run stores have the path, so it says what it stood for.
        words = [str(len(self.names)), *re.findall(r"\w+", name[:100], re.ASCII)]
        path = os.path.join(self._folder.name, "-".join(words) + extension)
        self.names[path] = name
        return path

    def option_flags(self, options: Mapping[str, Any]) -> list[str]:
        schemas = entries(options.get("schema", {}), "schema")
        return flags({**options, "schema": {state: self._schema_path(state, each) for state, each in schemas.items()}})

    def input_flags(self, machine: str, inputs: Mapping[str, object], tables: Mapping[str, Table],
                    options: Mapping[str, Any]) -> list[str]:
        words = []
        for key, content in inputs.items():
            name = _name_of(key)
            path = self._write(machine, key, tables[name], options) if name in tables else _existing(content, name)
            words += ["--input", f"{key}={path}"]
        return words

    def _schema_path(self, state: str, schema: Any) -> object:
        if hasattr(schema, "model_json_schema"):
            schema = schema.model_json_schema()
        if not isinstance(schema, Mapping):
            return schema
        path = self.path(name := f"schema[{state!r}]", ".json")
        with open(path, "w", encoding="ascii") as file:
            file.write(to_json(schema, name))
        return path

    def _write(self, machine: str, key: str, table: Table, options: Mapping[str, Any]) -> str:
        name, cancellation = _name_of(key), Cancellation()
        if table.headers:
            columns = [word for header in table.headers for word in ("--column", header)]
            table.places = Command("columns", columns, machine, key).answer()
        limit = options.get("limit")
        # With one row more than the limit, the program sees that the list was cut short.
        items = itertools.islice(table.items(name), limit + 1 if isinstance(limit, int) and limit >= 0 else None)
        encode = json.JSONEncoder(check_circular=False).encode
        path = self.path(name, ".jsonl")
        with open(path, "w", encoding=_codec_of(options)) as file:
            while chunk := list(itertools.islice(items, CHUNK_ROWS)):
                cancellation.check()
                try:
                    file.write("\n".join(map(encode, chunk)) + "\n")
                except ValueError as cause:  # A whole number of thousands of digits.
                    raise InputError(f"{name}: {cause}") from None
        return path


def _existing(content: object, name: str) -> str:
    """The program would refuse it too, but cannot know that a text may have been meant as a value."""
    parts = path_text(content, name).split("#")  # A sheet or a table may follow one.
    if not any(os.path.lexists("#".join(parts[:count + 1])) for count in range(len(parts))):
        raise InputError(f"{name}: there is no file {'#'.join(parts)[:200]!r}; a single value goes in `set`")
    return "#".join(parts)


def _codec_of(options: Mapping[str, Any]) -> str:
    """The program reads all of a run's files in one encoding."""
    try:
        return codecs.lookup(str(options.get("encoding", "utf-8"))).name
    except LookupError as cause:
        raise InputError(f"{cause}; `encoding` is for files, so leave it out for a frame or a list") from None
