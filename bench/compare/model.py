"""A model that knows each row's answer, gives it in whatever form it is asked for, and misbehaves on demand."""
import json
import re
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Any

from compare import jobs

Json = dict[str, Any]
FAULTY_ONE_IN = 20


class Fault(StrEnum):
    NONE = auto()
    CUT = auto()  # Half the reply, with the finish reason `length`.
    FILTERED = auto()  # Half the reply, with the finish reason `content_filter`.
    EMPTY = auto()
    REFUSAL = auto()
    STRAY = auto()  # A label outside the set, as from a server that does not enforce a schema.
    SKIPPED = auto()  # Left out of a reply for several rows. Alone, the row is answered.
    BUSY = auto()  # A 429, then a 500, and then the answer.


def is_faulty(reference: str) -> bool:
    return int(reference[2:]) % FAULTY_ONE_IN == 7


@dataclass(frozen=True)
class Prompt:
    messages: list[str]
    schema: Json | None
    function: str | None  # The one to call with the answer, if any.

    @classmethod
    def of(cls, request: Json) -> "Prompt":
        contents = [message["content"] for message in request["messages"]]
        messages = [each if isinstance(each, str) else "".join(part["text"] for part in each) for each in contents]
        if tools := request.get("tools"):
            return cls(messages, tools[0]["function"]["parameters"], tools[0]["function"]["name"])
        return cls(messages, request.get("response_format", {}).get("json_schema", {}).get("schema"), None)

    @property
    def text(self) -> str:
        return "\n".join(self.messages)

    @property
    def fields(self) -> list[str]:
        """Those of the schema, be it sent as structured output or only shown in the text."""
        shown = re.search(r"JSON Schema: (.+)", self.text)
        schema = self.schema or (json.loads(shown[1]) if shown else None)
        return list(schema["properties"]) if schema else []

    @property
    def references(self) -> list[str]:
        return list(dict.fromkeys(jobs.REFERENCE.findall(self.text)))


@dataclass(frozen=True)
class Reply:
    content: str | None
    finish_reason: str = "stop"
    refusal: str | None = None


def compact(content: object) -> str:
    return json.dumps(content, separators=(",", ":"))


def reply_to(prompt: Prompt, fault: Fault) -> Reply:
    fault = fault if any(map(is_faulty, prompt.references)) else Fault.NONE
    answer = _answer(prompt, fault)
    text = answer if isinstance(answer, str) else compact(answer)
    match fault:
        case Fault.CUT:
            return Reply(text[:len(text) // 2], "length")
        case Fault.FILTERED:
            return Reply(text[:len(text) // 2], "content_filter")
        case Fault.EMPTY:
            return Reply("")
        case Fault.REFUSAL:
            return Reply(None, refusal="I cannot help with that.")
    return Reply(text)


def _answer(prompt: Prompt, fault: Fault) -> str | Json:
    fields = prompt.fields
    if jobs.TOTAL in prompt.text or not prompt.references:
        return _shaped(jobs.total_of(prompt.messages), fields)
    answers = {each: "sales" if fault is Fault.STRAY and is_faulty(each) else jobs.row_of(each).answer
               for each in prompt.references}
    kept = [each for each in answers if not (fault is Fault.SKIPPED and is_faulty(each))]
    if keys := re.findall(r"^\[row (\d+)\]$", prompt.text, re.MULTILINE):  # mkfan's pack.
        return {key: _shaped(answers[each], ["team"] if fields else [])
                for key, each in zip(keys, answers, strict=True) if each in kept}
    if fields == ["results"]:  # DocETL's batch.
        return {"results": [_shaped(answers[each], ["team"]) for each in kept]}
    return _shaped(answers[prompt.references[0]], fields)


def _shaped(answer: str, fields: list[str]) -> str | Json:
    """The first field takes the answer. Any other, such as DocETL's scratchpad, stays empty."""
    return {**dict.fromkeys(fields, ""), fields[0]: answer} if fields else answer
