"""The program's messages, with keywords and methods in place of its flags and commands."""
import re

from mkfan._keywords import SHAPES

KEYWORDS = {*SHAPES, "answers", "force", "gold", "machine", "only", "pilot", "reply_tokens", "state", "status"}
# No `rm`: the caller's `run` may be another than the one meant, and removing it could not be undone.
METHODS = {"cancel": "cancel", "pause": "pause", "resume": "resume", "retry": "retry", "review": "review",
           "status": "snapshot", "tune": "tune", "watch": "wait"}

# Only its form tells a flag's value from the next word of a sentence.
VALUE = r"\d+|[A-Z]+|[\w.]+=[A-Z]+|auto|fold|halt|keep|no|sim|yes|sheet\.csv|utf-16|windows-1252"
FLAG = re.compile(rf"(?<![^\s(])--(?P<name>[a-z-]+)(?:[ =](?P<value>{VALUE}|false))?(?![\w=-]|\.\w)")
COMMAND = re.compile(r"`mkfan (?P<command>\w+) (?!--help)[^\s`]+(?P<flags>(?: --[^`]+)?)`")
QUOTED = re.compile(r"((?<!\w)'[^'\n]*'|`[^`\n]*`)")


def in_python(text: str) -> str:
    """What is quoted stays, and so does a command that is no method. A worker's flags are a command's too."""
    if "`mkfan worker`" in text:
        return text
    pieces = QUOTED.split(text)
    pieces[::2] = [FLAG.sub(_in_prose, each) for each in pieces[::2]]
    pieces[1::2] = [_call(each) for each in pieces[1::2]]
    return "".join(pieces)


def _in_prose(flag: re.Match[str]) -> str:
    return f"`{keyword}`" if (keyword := _keyword(flag)) else flag[0]


def _call(quoted: str) -> str:
    if not (found := COMMAND.fullmatch(quoted)):
        return quoted
    if (found["command"], found["flags"]) == ("trace", " --failed"):
        return "`run.trace_failed()`"
    keywords = [_keyword(each) for each in FLAG.finditer(found["flags"])]
    if found["command"] not in METHODS or not all(keywords):
        return quoted
    arguments = ", ".join(each if "=" in each else f"{each}=True" for each in keywords)
    return f"`run.{METHODS[found['command']]}({arguments})`"


def _keyword(flag: re.Match[str]) -> str:
    """Empty for a flag that has none."""
    name = "inputs" if flag["name"] == "input" else flag["name"].replace("-", "_")
    if name != "inputs" and name not in KEYWORDS:
        return ""
    if not (value := flag["value"]):
        return name
    key, _, value = value.rpartition("=")
    value = "False" if value == "false" else value if value.isdigit() or value.isupper() else repr(value)
    return f"{name}={{{key!r}: ...}}" if key else f"{name}={value}"
