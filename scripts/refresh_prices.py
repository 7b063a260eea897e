#!/usr/bin/env python3
"""Writes the built-in catalogue of prices and context windows, from the installed genai-prices.

    pip install --upgrade genai-prices && scripts/refresh_prices.py
"""

import dataclasses
import datetime
import importlib
import importlib.metadata
import json
import pathlib
import re
from collections.abc import Iterator
from typing import Any

CATALOGUE = pathlib.Path(__file__).resolve().parent.parent / "workers/config/catalogue.jsonl"
# By the source's id. Azure is left out: what it calls a model is a deployment, which may have any name.
PROVIDERS = {"anthropic": "anthropic", "deepseek": "deepseek", "google": "google", "mistral": "mistral",
             "openai": "openai", "openrouter": "openrouter", "x-ai": "xai"}
# Google's list also has what only Vertex serves, and OpenRouter's has a thousand models.
WANTED = {"google": r"gemini-", "openrouter": r"(anthropic|deepseek|google|mistralai|openai|x-ai)/[^:]*$"}
NOT_CHAT = r"audio|embed|image|-live|moderation|ocr|realtime|search|transcribe|tts|voxtral"
CLASSES = {"input_mtok": "input", "output_mtok": "output", "cache_read_mtok": "cached_input",
           "cache_write_mtok": "cache_write"}
# Charges that any call may bring, and that mkfan has no class for.
UNCOUNTED = ("requests_kcount", "output_reasoning_mtok")
# The source cannot express days of the week, and says this in a comment.
PEAKS_ON_WEEKDAYS = {"deepseek"}

Json = dict[str, Any]


@dataclasses.dataclass
class Period:
    when: Json
    prices: Any


def spelled_names(clause: Any) -> Iterator[str]:
    for part in getattr(clause, "or_", []) + getattr(clause, "and_", []):
        yield from spelled_names(part)
    for kind in ("equals", "starts_with", "contains"):
        if hasattr(clause, kind):
            yield getattr(clause, kind).lower()


def names_of(model: Any, provider: Any) -> list[str]:
    """Only whole names: a pattern would also give its price to a dearer model that comes out later."""
    names = sorted({model.id.lower(), *spelled_names(model.match)})
    return [name for name in names
            if re.match(WANTED.get(provider.id, ""), name) and not re.search(NOT_CHAT, name) and name[-1].isalnum()
            and next((each for each in provider.models if each.is_match(name)), None) is model]


def minute_of(time: datetime.time) -> int:
    if time.utcoffset():
        raise ValueError(f"{time} is not in UTC")
    return time.hour * 60 + time.minute


def periods_of(model: Any, provider: str, today: datetime.date) -> list[Period]:
    """Today's usual prices, and then the exceptions, of which the last that applies wins."""
    if not isinstance(model.prices, list):
        return [Period({}, model.prices)]
    periods: list[Period] = []
    for each in model.prices:
        rule = each.constraint
        if hasattr(rule, "start_time"):
            when: Json = {"minutes": [minute_of(rule.start_time), minute_of(rule.end_time)]}
            periods.append(Period(when | ({"weekdays": True} if provider in PEAKS_ON_WEEKDAYS else {}), each.prices))
        elif rule is not None and rule.start_date > today and periods:
            periods.append(Period({"from_day": (rule.start_date - datetime.date(1970, 1, 1)).days}, each.prices))
        else:
            periods = [Period({}, each.prices)]
    return periods


def rules_of(period: Period) -> Iterator[Json]:
    """One for short prompts, and one for each length above which they cost more."""
    amounts = {name: amount for key, name in CLASSES.items() if (amount := vars(period.prices).get(key)) is not None}
    for above in sorted({0} | {tier.start for each in amounts.values() for tier in getattr(each, "tiers", [])}):
        rule = period.when | ({"above": above} if above else {})
        for name, amount in amounts.items():
            reached = [tier.price for tier in getattr(amount, "tiers", []) if tier.start <= above]
            rule[name] = float(reached[-1] if reached else getattr(amount, "base", amount))
        yield rule


def entries_of(provider: Any, today: datetime.date) -> Iterator[Json]:
    for model in provider.models:
        periods = periods_of(model, provider.id, today)
        rules = [rule for period in periods for rule in rules_of(period)]
        is_whole = (all("input" in rule and "output" in rule for rule in rules)
                    and not any(vars(period.prices).get(key) for period in periods for key in UNCOUNTED))
        if is_whole and not model.deprecated and (names := names_of(model, provider)):
            window = {"window": model.context_window} if model.context_window else {}
            yield {"provider": PROVIDERS[provider.id], "names": names, **window, "prices": rules}


def main() -> None:
    today = datetime.datetime.now(datetime.timezone.utc).date()
    lines: list[Json] = [{"date": today.isoformat(), "written_by": "scripts/refresh_prices.py",
                          "source": f"genai-prices {importlib.metadata.version('genai-prices')}, by Pydantic (MIT)"}]
    for provider in importlib.import_module("genai_prices.data").providers:
        if provider.id in PROVIDERS:
            lines += entries_of(provider, today)
    CATALOGUE.write_text("".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines))
    print(f"{len(lines) - 1} models in {CATALOGUE}")


if __name__ == "__main__":
    main()
