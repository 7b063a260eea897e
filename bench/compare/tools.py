"""How each tool is started on a task, and how its result is read."""
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from compare import jobs
from compare.model import Json
from compare.task import CONCURRENCY, INPUT_PRICE, MAX_TOKENS, MODEL, OUTPUT_PRICE, ROWS_FILE, Result, Task


class Tool(Protocol):
    def prepare(self, task: Task, folder: Path, base_url: str) -> list[object]:
        """Writes what the tool needs, and returns its command. The same command again goes on after a kill."""

    def result(self, task: Task, folder: Path, printed: str) -> Result | None:
        """None if the tool stopped with an error."""


@dataclass(frozen=True)
class Peer:
    environment: Path

    def prepare(self, task: Task, folder: Path, base_url: str) -> list[object]:
        task.save(folder)
        return [self.environment / "bin/python", "-B", "-m", f"compare.peers.with_{self.environment.name}"]

    def result(self, task: Task, folder: Path, printed: str) -> Result | None:
        return Result.load(folder) if (folder / "result.json").exists() else None


@dataclass(frozen=True)
class Mkfan:
    binary: Path

    def prepare(self, task: Task, folder: Path, base_url: str) -> list[object]:
        params: Json = {"max_tokens": MAX_TOKENS}
        if not task.native_schema:
            params["response_format"] = None
        provider = {"base_url": base_url, "api_key_env": "OPENAI_API_KEY", "batch": {"poll_seconds": 1},
                    "shows_schema": True,  # As it is by default at OpenAI's own address.
                    "tiers": dict.fromkeys(["fast", "balanced", "reasoning"], MODEL), "params": {"balanced": params},
                    "prices": {MODEL: {"input": INPUT_PRICE, "output": OUTPUT_PRICE}}}
        schema = {"type": "object", "properties": {"team": {"enum": jobs.TEAMS}}, "required": ["team"],
                  "additionalProperties": False}
        for name, content in {"runtime.yaml": {"active": "openai", "providers": {"openai": provider}},
                              "job.mkl": _machine(task), "schema.json": schema}.items():
            (folder / name).write_text(json.dumps(content))
        command: list[object] = [
            self.binary, "run", "job.mkl", "--config", "runtime.yaml", "--input", f"rows={ROWS_FILE}", "--output",
            "out.jsonl", "--budget", "auto", "--concurrency", CONCURRENCY, "--run-id", "job", "--trace", "none"]
        if _has_schema(task):
            command += ["--schema", "map=schema.json"]
        if task.pack > 1:
            command += ["--pack", task.pack]
        if task.batch:
            command += ["--batch"]
        if task.cap:
            command += ["--max-cost", task.cap]
        return command

    def result(self, task: Task, folder: Path, printed: str) -> Result | None:
        run = json.loads(printed or "{}")
        if run.get("status") != "done":
            return None
        rows = [json.loads(line) for line in (folder / "out.jsonl").read_text().splitlines()]
        return Result({row["item"]["id"]: row["output"]["team"] if _has_schema(task) else row["output"]
                       for row in rows if row["status"] == "ok"},
                      [row["item"]["id"] for row in rows if row["status"] == "failed"],
                      run["result"] if task.job == "total" else "")


def _has_schema(task: Task) -> bool:
    return task.job == "label" and task.schema


def _machine(task: Task) -> Json:
    def state(instruction: str, form: str, prompt: str, output: str, then: str) -> Json:
        return {"execution": instruction, "structure": form, "prompt": prompt, "output": output,
                "gates": [{"when": "otherwise", "then": "ok", "to": then}]}

    words = (jobs.LABEL, jobs.LABEL_FORM) if task.job == "label" else (jobs.NOTE, jobs.NOTE_FORM)
    states = {"map": {"over": "{{rows}}", **({"parse": "json"} if _has_schema(task) else {}),
                      **state(*words, "{{item.text}}", "answers", "reduce" if task.job == "total" else "END")}}
    if task.job == "total":
        states["reduce"] = state(jobs.TOTAL, jobs.TOTAL_FORM, "{{answers}}", "total", "END")
    return {"machine": "job", "entry": "map", "budget": 10, "context": {"rows": []}, "states": states}
