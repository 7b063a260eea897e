# mypy: disable-error-code="import"
from typing import Any

import docetl
import litellm

from compare import jobs
from compare.task import CONCURRENCY, MAX_TOKENS, MODEL, ROWS_FILE, Result, Task


def each(field: str) -> str:
    return "{% for item in inputs %}{{ item." + field + " }}\n{% endfor %}"


def giving(field: str, kind: str, mode: str = "structured_output") -> dict[str, Any]:
    """DocETL's default mode, `tools`, has a longer system prompt."""
    return {"output": {"schema": {field: kind}, "mode": mode}, "num_retries_on_validate_failure": 2,
            "litellm_completion_kwargs": {"max_tokens": MAX_TOKENS, "max_retries": 4}}


def label(task: Task) -> Result:
    instruction = f"{jobs.LABEL} {jobs.LABEL_FORM}\n\n"
    options = giving("team", f"enum[{', '.join(jobs.TEAMS)}]")
    if task.pack > 1:  # A `batch_prompt` fails with an enum, and in any mode but `tools`.
        options = {**giving("team", "string", "tools"), "validate": [f"output['team'] in {jobs.TEAMS}"],
                   "max_batch_size": task.pack, "batch_prompt": instruction + each("text")}
    rows = docetl.read_json(ROWS_FILE).map(prompt=instruction + "{{ input.text }}", **options).collect()
    return Result({row["id"]: row["team"] for row in rows})


def run(task: Task) -> Result:
    docetl.default_model, docetl.max_threads = MODEL, CONCURRENCY
    litellm.model_cost[MODEL]["max_input_tokens"] = task.window  # This is where DocETL looks it up.
    if task.job == "label":
        return label(task)
    notes = docetl.read_json(ROWS_FILE).map(prompt=f"{jobs.NOTE} {jobs.NOTE_FORM}\n\n" + "{{ input.text }}",
                                            **giving("note", "string"))
    if task.job == "note":
        return Result({row["id"]: row["note"] for row in notes.collect()})
    prompt = f"{jobs.TOTAL} {jobs.TOTAL_FORM}\n\n{each('note')}"
    folding = {"fold_batch_size": task.fold, "fold_prompt": prompt + "So far:\n{{ output.total }}"} if task.fold else {}
    (row,) = notes.reduce(reduce_key="_all", prompt=prompt, **folding, **giving("total", "string")).collect()
    return Result(total=row["total"])


if __name__ == "__main__":
    run(Task.load()).save()
