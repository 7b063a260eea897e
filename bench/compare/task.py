"""What a tool is asked to do, and what it hands back. Both pass through files in the trial's folder."""
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal, Self

MODEL = "gpt-4o"
INPUT_PRICE, OUTPUT_PRICE = 2.5, 10.0  # Dollars for a million tokens.
MAX_TOKENS = 300
CONCURRENCY = 64
ROWS_FILE = "rows.json"


@dataclass(frozen=True)
class Task:
    job: Literal["label", "note", "total"]  # "note" is the map of "total", without its reduce.
    rows: int
    schema: bool = True  # Whether a label is held to the set of teams, or is plain text.
    pack: int = 1  # Rows in one call.
    batch: bool = False
    cap: float | None = None  # Dollars.
    window: int = 128_000  # The model's, in tokens.
    fold: int | None = None  # For DocETL: the notes in one step of a fold.
    cache: bool = False  # For LOTUS, whose cache on disk is off by default, and slows it.
    slice: int | None = None  # For LOTUS: the rows that one operator is given.
    native_schema: bool = True  # For mkfan: whether the schema goes as structured output too.

    def save(self, folder: Path) -> None:
        (folder / "task.json").write_text(json.dumps(asdict(self)))

    @classmethod
    def load(cls) -> Self:
        return cls(**json.loads(Path("task.json").read_text()))


@dataclass(frozen=True)
class Result:
    answers: dict[str, str | None] = field(default_factory=dict)  # By the row's reference.
    failed: list[str] = field(default_factory=list)  # The rows that the tool says have no answer.
    total: str = ""

    def save(self) -> None:
        Path("result.json").write_text(json.dumps(asdict(self)))

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(**json.loads((folder / "result.json").read_text()))
