# mypy: disable-error-code="import, misc"
import math
import sys
from types import ModuleType
from typing import Any, Literal

import pandas as pd
from pydantic import BaseModel, ValidationError

from compare import jobs
from compare.task import CONCURRENCY, MAX_TOKENS, MODEL, ROWS_FILE, Result, Task

# LOTUS imports these for its local models, which no job here uses. They take gigabytes, so empty modules stand in.
LOCAL_MODELS: dict[str, list[str]] = {"torch": [], "sentence_transformers": ["CrossEncoder", "SentenceTransformer"]}


class Label(BaseModel):
    team: Literal["billing", "technical", "account", "shipping"]


def configure(task: Task) -> None:
    for name, members in LOCAL_MODELS.items():
        sys.modules[name] = ModuleType(name)
        vars(sys.modules[name]).update(dict.fromkeys(members))
    import lotus
    from lotus.cache import CacheConfig, CacheFactory, CacheType
    from lotus.types import UsageLimit

    model = lotus.models.LM(
        MODEL, max_ctx_len=task.window, max_tokens=MAX_TOKENS, max_batch_size=CONCURRENCY, max_retries=4,
        cache=CacheFactory.create_cache(CacheConfig(CacheType.SQLITE, max_size=10**6)) if task.cache else None,
        physical_usage_limit=UsageLimit(total_cost_limit=task.cap or math.inf))
    lotus.settings.configure(lm=model, enable_cache=task.cache)


def ask(task: Task, instruction: str, **options: object) -> Any:
    """The instruction takes the place of LOTUS's own system prompt, which makes each call shorter."""
    rows, step = pd.read_json(ROWS_FILE), task.slice or task.rows
    return pd.concat(rows[start:start + step].sem_map("{text}", system_prompt=instruction, suffix="answer", **options)  # type: ignore[operator]
                     for start in range(0, len(rows), step))


def team_in(reply: str) -> str | None:
    """`sem_map` hands back the reply's text, so the check is the caller's."""
    try:
        return str(Label.model_validate_json(reply).team)
    except ValidationError:
        return None


def run(task: Task) -> Result:
    configure(task)
    instruction = f"{jobs.LABEL} {jobs.LABEL_FORM}" if task.job == "label" else f"{jobs.NOTE} {jobs.NOTE_FORM}"
    if task.job == "label" and task.schema:
        rows = ask(task, instruction, response_format=Label)
        teams = dict(zip(rows["id"], map(team_in, rows["answer"])))
        return Result(teams, [key for key, team in teams.items() if team is None])
    rows = ask(task, instruction)
    total = rows.sem_agg(f"{jobs.TOTAL} {jobs.TOTAL_FORM} {{answer}}")["_output"][0] if task.job == "total" else ""
    return Result(dict(zip(rows["id"], rows["answer"])), total=total)


if __name__ == "__main__":
    run(Task.load()).save()
