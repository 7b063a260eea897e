#!/usr/bin/env python3
"""Checks that the named C++ files include only what their folder may, and that only a front end names a flag
or a command. docs/architecture.md gives the reasons."""
import re
import sys
from collections.abc import Iterator
from pathlib import Path

# Highest first. A folder includes itself and those on later lines, and so not its neighbours on the same line.
LAYERS = [
    ["frontends/cli"],
    ["frontends/agent", "frontends/http"],
    ["frontends/terminal"],
    ["frontends/wording"],
    ["conformance"],
    ["client"],
    ["actors/telemetry"],
    ["actors/node"],
    ["actors/supervisor", "actors/worker"],
    ["wire", "workers"],
    ["runtime", "machines"],
    ["base"],
]
UNCHECKED = ("tests/", "bench/")

PURE = ("runtime/", "actors/supervisor/", "actors/worker/")
IMPURE = re.compile(r"base/(os|files)/|(fstream|random|thread|unistd\.h)$|(caf|curl|nats|spdlog|sys)/")

# A front end has typed requests and results from client/, and sees neither the journal nor the ports.
BEHIND_CLIENT = ("wire/", "actors/")
STORAGE = re.compile(r"\bpb::|(\.|->)(head|state|ports)\(\)")


# A character or a comment is matched too, so that a quote in one starts no string.
TOKEN = re.compile(r"""//.*|'(?:\\.|[^'\\])'|R"(\w*)\(.*?\)\1"|"(?:\\.|[^"\\])*\"""")
COMMANDS = ("cancel|check|conformance|console|diff|doctor|estimate|graph|init|lint|machines|mcp|pause|result|resume|"
            "retry|review|rm|run|score|serve|status|test|trace|tune|watch|worker|workers")
FLAG_OR_COMMAND = re.compile(rf"(?<![\w-])--[a-z]{{2}}|`mkfan [a-z]|\bmkfan ({COMMANDS})\b")
MAY_NAME_A_FLAG = (
    "iconv --list",  # Another program's.
    # A tool's observations are data: they are stored, and later prompts and their cache keys hold them.
    "give --workspace to turn them on",
    "start mkfan with --allow-write",
)


def names_a_flag(line: str) -> bool:
    strings = (token[0] for token in TOKEN.finditer(line) if token[0].startswith(('"', "R")))
    return any(FLAG_OR_COMMAND.search(text) and not any(kept in text for kept in MAY_NAME_A_FLAG) for text in strings)


def layer_of(path: str) -> tuple[int, str] | None:
    places = ((rank, folder) for rank, folders in enumerate(LAYERS) for folder in folders)
    return next(((rank, folder) for rank, folder in places if path.startswith(folder + "/")), None)


def objection(path: str, included: str) -> str | None:
    own, other = layer_of(path), layer_of(included)
    if included.startswith(UNCHECKED):
        return "the product includes no test code"
    if own and other and other != own and other[0] <= own[0]:
        return f"{other[1]}/ is not below {own[1]}/"
    if path.startswith("frontends/") and included.startswith(BEHIND_CLIENT):
        return "a front end goes through client/"
    if path.startswith(PURE) and IMPURE.match(included):
        return "this folder is pure: it is given the time and the random numbers, and returns effects"
    return None


def findings(path: str, text: str) -> Iterator[str]:
    if path.startswith(UNCHECKED):
        return
    if not layer_of(path):
        yield f"{path}:1: its folder has no layer; add one to scripts/layers.py"
    for number, line in enumerate(text.splitlines(), 1):
        include = re.match(r'\s*#\s*include\s*["<]([^">]+)', line)
        if include and (why := objection(path, include[1])):
            yield f"{path}:{number}: may not include {include[1]}: {why}"
        if path.startswith("frontends/") and (name := STORAGE.search(line)):
            yield f"{path}:{number}: a front end may not name {name[0]}: add what it needs to client/"
        if not path.startswith("frontends/") and names_a_flag(line):
            yield f"{path}:{number}: names a flag or a command: use advise(), and word it in frontends/wording"


def main() -> int:
    found = [each for path in sys.argv[1:] for each in findings(path, Path(path).read_text(encoding="utf-8"))]
    sys.stderr.writelines(each + "\n" for each in found)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
