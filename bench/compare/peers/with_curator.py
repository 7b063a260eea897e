# mypy: disable-error-code="import, misc"
import json
from pathlib import Path
from typing import Any, Literal

from bespokelabs import curator
from datasets import Dataset
from pydantic import BaseModel

from compare import jobs
from compare.task import CONCURRENCY, MAX_TOKENS, MODEL, ROWS_FILE, Result, Task


class Label(BaseModel):
    team: Literal["billing", "technical", "account", "shipping"]


class Asker(curator.LLM):
    def prompt(self, row: dict[str, str]) -> str:
        return row["prompt"]

    def parse(self, row: dict[str, str], response: Any) -> dict[str, str]:
        return {"id": row["id"], "answer": response.team if isinstance(response, Label) else response}


def ask(instruction: str, texts: dict[str, str], form: type[Label] | None = None, batch: bool = False) -> Result:
    pace = {"batch_check_interval": 1} if batch else {
        "max_concurrent_requests": CONCURRENCY, "max_requests_per_minute": 10**6, "max_tokens_per_minute": 10**10}
    asker = Asker(model_name=MODEL, backend="openai", response_format=form, batch=batch,
                  generation_params={"max_tokens": MAX_TOKENS}, backend_params={**pace, "require_all_responses": False})
    response = asker(Dataset.from_list([{"id": key, "prompt": f"{instruction}\n\n{text}"}
                                        for key, text in texts.items()]))
    failures = Path(response.failed_requests_path).read_text().splitlines() if response.failed_requests_path else []
    return Result({row["id"]: row["answer"] for row in response.dataset},
                  [json.loads(line)["original_row"]["id"] for line in failures])


def run(task: Task) -> Result:
    texts = {row["id"]: row["text"] for row in json.loads(Path(ROWS_FILE).read_text())}
    if task.job == "label":
        return ask(f"{jobs.LABEL} {jobs.LABEL_FORM}", texts, Label if task.schema else None, task.batch)
    notes = ask(f"{jobs.NOTE} {jobs.NOTE_FORM}", texts, batch=task.batch)
    if task.job == "note":
        return notes
    # Curator has no reduce, so one more call gets all the notes.
    total = ask(f"{jobs.TOTAL} {jobs.TOTAL_FORM}", {"total": "\n".join(filter(None, notes.answers.values()))})
    return Result(notes.answers, notes.failed, total.answers["total"] or "")


if __name__ == "__main__":
    run(Task.load()).save()
