"""Keywords as the program's flags. It is the program that checks their values."""
import difflib
import inspect
import os
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from mkfan import _keywords as keywords
from mkfan._errors import InputError
from mkfan._values import to_json

Function = TypeVar("Function", bound=Callable[..., object])


class ResumeOptions(keywords.ContextOptions, keywords.HostOptions, keywords.GrantOptions, keywords.RuleOptions,
                    keywords.LimitOptions, keywords.SavingOptions, keywords.OutputOptions, keywords.ReportOptions):
    """The keywords of `Run.resume` and `Run.retry`."""


class RunOptions(keywords.ListOptions, keywords.IdentityOptions, ResumeOptions, keywords.StoreOptions):
    """The keywords of `run`, `submit` and `estimate`."""


def takes(group: type) -> Callable[[Function], Function]:
    """Spells out a function's `**options`, for `help` and for a notebook's completion."""
    def spell_out(function: Function) -> Function:
        signature = inspect.signature(function)
        named = [each for each in signature.parameters.values() if each.kind != each.VAR_KEYWORD]
        named += [inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
                  for name, annotation in group.__annotations__.items()]
        vars(function)["__signature__"] = signature.replace(parameters=named)
        return function

    return spell_out


def given(options: Mapping[str, object], group: type) -> dict[str, Any]:
    """The options that are not None. They must all be of `group`."""
    for name in options:
        if name not in group.__annotations__:
            near = difflib.get_close_matches(name, [*group.__annotations__, "inputs"], n=1)
            known = f"did you mean {near[0]!r}?" if near else f"the keywords are {', '.join(group.__annotations__)}"
            raise InputError(f"unknown keyword {name!r}; {known}")
    return {name: content for name, content in options.items() if content is not None}


def among(options: Mapping[str, Any], *groups: type) -> dict[str, Any]:
    return {name: content for name, content in options.items() if any(name in each.__annotations__ for each in groups)}


def path_text(path: object, place: str) -> str:
    if not isinstance(path, (str, os.PathLike)):
        raise InputError(f"{place} takes a path, not {type(path).__name__}")
    text = os.path.expanduser(os.fsdecode(path))
    return "./-" if text == "-" else text  # A lone dash would mean standard input.


def entries(mapping: object, place: str) -> Mapping[str, object]:
    if not isinstance(mapping, Mapping):
        raise InputError(f"{place} takes a dict by name, as in {place}={{'name': ...}}, not {type(mapping).__name__}")
    for key in mapping:
        if not isinstance(key, str) or not key or "=" in key:
            raise InputError(f"{place} has the key {key!r}; use a name with no '=' in it")
    return mapping


def flags(options: Mapping[str, object]) -> list[str]:
    words = []
    for name, content in options.items():
        flag = "--" + name.replace("_", "-")
        if content is None:
            continue
        if keywords.SHAPES.get(name) != "boolean":
            # Apart, the word after a flag is its value whatever it looks like, even if it is empty.
            words += [word for text in _texts(name, content) for word in (flag, text)]
        elif content in (True, False):
            words.append(f"{flag}={'true' if content else 'false'}")
        else:
            raise InputError(f"{name} takes True or False, not {content!r}")
    return words


def _texts(name: str, content: object) -> list[str]:
    shape = keywords.SHAPES.get(name)
    if shape == "values":
        return [f"{key}={to_json(each, f'{name}[{key!r}]')}" for key, each in entries(content, name).items()]
    if shape == "files":
        return [f"{key}={path_text(each, f'{name}[{key!r}]')}" for key, each in entries(content, name).items()]
    if shape == "path":
        return [path_text(content, name)]
    several = content if shape == "texts" and isinstance(content, (list, tuple)) else [content]
    return [_scalar_text(name, each) for each in several]


def _scalar_text(name: str, content: object) -> str:
    if isinstance(content, bool) or (not isinstance(content, str) and hasattr(content, "__len__")):
        raise InputError(f"{name} takes one number or text, not {content!r}")
    return str(int(content) if isinstance(content, float) and content.is_integer() else content)  # 1e6 is a count.
