"""Python's values as JSON has them."""
import dataclasses
import datetime
import decimal
import enum
import json
import math
from collections.abc import Mapping, Sequence, Set
from typing import Any

from mkfan._errors import InputError

AS_THEY_ARE = frozenset({str, int, bool, type(None)})


def is_from(content: object, library: str) -> bool:
    """Asks without importing the library, which may not be installed."""
    return any(each.__module__.partition(".")[0] == library for each in type(content).__mro__)


def fields_of(content: Any) -> Mapping[Any, object] | None:
    """Of a mapping, a named tuple, a NumPy record, a pandas row, a dataclass or a Pydantic model."""
    if type(content) in AS_THEY_ARE or isinstance(content, type):
        return None
    if isinstance(content, (dict, Mapping)):
        return content
    if isinstance(content, tuple) and hasattr(content, "_fields"):
        return dict(zip(content._fields, content))
    if type(content).__name__ in ("void", "record") and is_from(content, "numpy") and content.dtype.names:
        return dict(zip(content.dtype.names, content))
    if type(content).__name__ == "Series" and is_from(content, "pandas") and content.index.inferred_type == "string":
        if not content.index.is_unique:
            raise TypeError("two of its keys are the same")
        return dict(content.items())
    if dataclasses.is_dataclass(content):
        return {each.name: getattr(content, each.name) for each in dataclasses.fields(content)}
    return dict(content.model_dump()) if hasattr(type(content), "model_dump") else None


def plain(content: Any) -> object:
    """Raises TypeError for an object that has no text of its own, since its address would tell a model nothing."""
    if type(content) in AS_THEY_ARE:
        return content
    if isinstance(content, float):
        return float(content) if math.isfinite(content) else None
    if type(content).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(content, (datetime.date, datetime.time)):
        return content.isoformat()
    if isinstance(content, decimal.Decimal):
        return format(content, "f") if content.is_finite() else None
    if isinstance(content, enum.Enum):
        return plain(content.value)
    if isinstance(content, (str, int)):
        return content
    if isinstance(content, (bytes, bytearray, memoryview)):
        return content.hex()
    if (fields := fields_of(content)) is not None:
        return _plain_fields(fields)
    if isinstance(content, Set):
        return sorted(map(plain, content), key=repr)  # A set's own order differs between processes.
    if isinstance(content, Sequence):
        return [plain(each) for each in content]
    return _plain_foreign(content)


def _plain_fields(fields: Mapping[Any, object]) -> dict[str, object]:
    made = {key if type(key) is str else str(plain(key)): plain(each) for key, each in fields.items()}
    if len(made) != len(fields):
        raise TypeError("two of its keys are the same as text")
    return made


def _plain_foreign(content: Any) -> object:
    if is_from(content, "numpy"):
        if content.ndim > 0:
            return [plain(each) for each in content]
        if content.dtype.kind in "mM":  # `item` would give a count of nanoseconds.
            return None if content != content else str(content)
        # By its text, a 32-bit 0.1 stays 0.1.
        return plain(float(str(content)) if content.dtype.kind == "f" else content.item())
    if hasattr(content, "columns"):  # Its text would be an excerpt.
        raise TypeError("a table goes in `inputs`, or else as a list of its rows")
    if hasattr(content, "tolist") or hasattr(content, "to_list"):
        return [plain(each) for each in content]
    if not isinstance(content, complex) and not any("__str__" in vars(each) for each in type(content).__mro__[:-1]):
        raise TypeError(f"a {type(content).__name__} has no form in JSON; convert it to text, or leave it out")
    return str(content)


def without_lone_surrogates(content: object) -> Any:
    """A plain value as the program stores it, with U+FFFD for each."""
    units = json.dumps(content, ensure_ascii=False).encode("utf-16", "surrogatepass")
    return json.loads(units.decode("utf-16", "replace"))


def to_json(content: object, place: str) -> str:
    try:
        return json.dumps(plain(content))
    except (TypeError, ValueError, RecursionError) as cause:
        raise InputError(f"{place}: {cause}") from None
