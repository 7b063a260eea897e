"""The options of a run as keywords. `mkfan generate python` writes this file from the table of options."""
from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Literal, TypedDict


class ContextOptions(TypedDict, total=False):
    set: Mapping[str, object] | None
    """Put a value into the context, as JSON or else as text."""


class GrantOptions(TypedDict, total=False):
    allow_write: bool | None
    """Let write_file write."""


class HostOptions(TypedDict, total=False):
    config: str | PathLike[str] | None
    """The runtime.yaml to use."""
    provider: str | None
    """In place of the config's active provider; sim needs no key."""
    workspace: str | PathLike[str] | None
    """The folder that file tools stay inside."""


class IdentityOptions(TypedDict, total=False):
    run_id: str | None
    """Name the run; the same name and content again goes on with it."""


class LimitOptions(TypedDict, total=False):
    max_tokens: int | None
    """Stop once this many tokens are billed."""
    max_cost: float | None
    """Stop once this much is billed."""
    concurrency: int | None
    """Most calls in flight (64; in a cluster, all the slots)."""
    rpm: float | None
    """Requests a minute, over all nodes; 0 for no limit."""
    tpm: float | None
    """Tokens a minute, over all nodes; 0 for no limit."""
    retries: int | None
    """Further attempts at a call that fails for a passing cause (4)."""
    timeout: float | None
    """For one attempt (600)."""
    patience: float | None
    """To wait for a provider that is down, or for a throttled row (1800)."""
    max_failures: int | str | None
    """Failed branches to tolerate; one more halts the run."""


class ListOptions(TypedDict, total=False):
    limit: int | None
    """Keep the first N rows of each input."""
    sample: int | None
    """Keep N rows of each input, drawn at random, in their order."""
    seed: int | None
    """The same seed draws the same sample."""
    encoding: str | None
    """Of the input files."""
    header: Literal["yes", "no"] | None
    """Whether a table has a header; with none, columns are column_1 and so on."""
    input_format: Literal["jsonl", "json", "csv", "tsv", "txt", "xlsx", "parquet", "sqlite"] | None
    """Of a pipe (jsonl), or of a file whose name tells none."""


class OutputOptions(TypedDict, total=False):
    output: str | PathLike[str] | None
    """Write one row for each branch, as .jsonl, .csv, .xlsx or .parquet."""
    output_state: str | Sequence[str] | None
    """The fan-out whose rows to write (the first); repeat it to join several."""
    explode: str | None
    """Write a row for each element of that fan-out's lists."""
    raw_cells: bool | None
    """Put no ' before CSV cells that a spreadsheet would run as formulas."""


class ReportOptions(TypedDict, total=False):
    trace: Literal["full", "none"] | None
    """Whether the printed result has the trace (full)."""
    checkpoint: str | PathLike[str] | None
    """Suspend when a budget runs out, and write a checkpoint."""


class RuleOptions(TypedDict, total=False):
    budget: int | str | None
    """The top machine's steps; auto adds each fan-out's width, in callees too."""
    max_steps: int | None
    """The same as the budget, as mklang spells it."""
    schema: Mapping[str, object] | None
    """Check each output of a state against a JSON Schema."""
    on_overflow: Literal["fold", "clip", "halt"] | None
    """When a fan-out's results do not fit a prompt (fold)."""
    prompt_value_chars: int | None
    """The size of a fold's groups, or of a clipped value (20000); 0 for neither."""
    split: int | None
    """Work on a row's longer text or list in parts, and merge their results; 0 for never."""
    on_truncate: Literal["report", "halt"] | None
    """When a reply runs into its token cap (halt)."""
    on_empty: Literal["fail", "keep"] | None
    """When a reply is empty (fail, after one more try)."""
    judge_fallback: bool | None
    """Take `otherwise` when a judge gives no verdict."""
    untrusted_flow: Literal["report", "halt"] | None
    """When outside text chose the way to an effect (report)."""
    hitl: bool | None
    """Suspend at an escalate gate, and wait for a person."""
    strict: bool | None
    """Refuse a machine of an unknown language version."""
    compat: bool | None
    """Turn mkfan's guards off, and behave as mklang's interpreter."""


class SavingOptions(TypedDict, total=False):
    cache: bool | None
    """Buy each request once: reuse recorded replies, and record new ones."""
    prefix_cache: bool | None
    """Let the provider cache what the rows' prompts begin with."""
    pack: int | None
    """Ask for up to N rows of a plain `over` in one call."""
    batch: bool | None
    """Send fan-outs through the provider's batch API: half the price, within a day."""
    deadline: str | None
    """Give batches half of this time, such as 6h, and then call the rest live."""
    agree: float | None
    """Keep cheap answers, so long as this share of rows get the answer of the state's own tier."""
    cheap: Literal["fast", "balanced", "reasoning"] | None
    """The tier that gives the cheap answers; packed answers are cheap too."""
    field: str | None
    """The part of two answers that must agree (all of them)."""


class StoreOptions(TypedDict, total=False):
    state_dir: str | PathLike[str] | None
    """The local store; by default $XDG_STATE_HOME/mkfan."""
    nats: str | None
    """The cluster's NATS server, or several with commas between."""
    namespace: str | None
    """Keeps teams that share a server apart."""
    replicas: int | None
    """Copies of what is stored: by default as many as the namespace has, at first 3 on a NATS cluster."""
    nats_creds: str | PathLike[str] | None
    """A NATS credentials file."""
    nats_user: str | None
    """Log in with MKFAN_NATS_PASSWORD; for a token, set MKFAN_NATS_TOKEN instead."""
    nats_ca: str | PathLike[str] | None
    """Use TLS, and trust this authority."""
    nats_cert: str | PathLike[str] | None
    """Use TLS, and show this client certificate."""
    nats_key: str | PathLike[str] | None
    """The key of that certificate."""


SHAPES = {
    "set": "values",
    "allow_write": "boolean",
    "config": "path",
    "provider": "scalar",
    "workspace": "path",
    "run_id": "scalar",
    "max_tokens": "scalar",
    "max_cost": "scalar",
    "concurrency": "scalar",
    "rpm": "scalar",
    "tpm": "scalar",
    "retries": "scalar",
    "timeout": "scalar",
    "patience": "scalar",
    "max_failures": "scalar",
    "limit": "scalar",
    "sample": "scalar",
    "seed": "scalar",
    "encoding": "scalar",
    "header": "scalar",
    "input_format": "scalar",
    "output": "path",
    "output_state": "texts",
    "explode": "scalar",
    "raw_cells": "boolean",
    "trace": "scalar",
    "checkpoint": "path",
    "budget": "scalar",
    "max_steps": "scalar",
    "schema": "files",
    "on_overflow": "scalar",
    "prompt_value_chars": "scalar",
    "split": "scalar",
    "on_truncate": "scalar",
    "on_empty": "scalar",
    "judge_fallback": "boolean",
    "untrusted_flow": "scalar",
    "hitl": "boolean",
    "strict": "boolean",
    "compat": "boolean",
    "cache": "boolean",
    "prefix_cache": "boolean",
    "pack": "scalar",
    "batch": "boolean",
    "deadline": "scalar",
    "agree": "scalar",
    "cheap": "scalar",
    "field": "scalar",
    "state_dir": "path",
    "nats": "scalar",
    "namespace": "scalar",
    "replicas": "scalar",
    "nats_creds": "path",
    "nats_user": "scalar",
    "nats_ca": "path",
    "nats_cert": "path",
    "nats_key": "path",
}
