"""What the savings do to a trained model's answers and tokens, on llama.cpp."""
import collections
import json
import random
import re
import sys

import harness
from test_jobs import QUESTION, SCHEMA, OnLlamaCpp, for_each_item, machine, messages

ROWS = 40
PACK = 10
RULES = " ".join(f"Rule {number}: read the whole message before you choose a team." for number in range(1, 31))


def agreement(some, others):
    return sum(one["status"] == "ok" and one["output"] == other["output"] for one, other in zip(some, others))


def report(text):
    print(f"\n  {text}", end=" ", file=sys.stderr)


class Savings(OnLlamaCpp, harness.TestCase):
    def label(self, count, prompt, *flags):
        texts = messages()
        self.write("items.jsonl", "".join(
            json.dumps({"text": text}) + "\n" for text in random.Random(1).sample(texts, min(count, len(texts)))))
        self.write("schema.json", json.dumps(SCHEMA))
        job = machine(label=for_each_item(prompt, parse="json", structure='A JSON object with "team".'))
        job["context"]["rules"] = ""
        return self.run_job(job, {"max_tokens": 24}, "--input", "items=items.jsonl", "--schema", "label=schema.json",
                            "--max-failures", count, *flags)

    def measure(self, name, *flags):
        ran, rows = self.label(ROWS, QUESTION, *flags)
        teams = collections.Counter(row["output"]["team"] if row["status"] == "ok" else "failed" for row in rows)
        report(f"{name}: {len(self.relay.exchanges)} calls, {ran['usage']}, {dict(teams)}")
        return ran, rows

    def test_a_packed_row_gets_the_answer_under_its_own_number(self):
        plain, first = self.measure("alone")
        _, second = self.measure("alone again")
        packed, rows = self.measure(f"in packs of {PACK}", "--pack", PACK)

        said, alone = {}, 0
        for call in self.relay.exchanges:
            _, *parts = re.split(r"(?m)^\[row (\d+)\]$", call.prompt)
            alone += not parts
            if call.finish == "stop":
                reply = json.loads(call.text)
                for key, prompt in zip(parts[::2], parts[1::2]) if parts else [(None, call.prompt)]:
                    said[re.search(r"<data-\w+>\n(.*)\n</data", prompt)[1]] = reply[key] if key else reply
        good = {row["item"]["text"]: row["output"] for row in rows if row["status"] == "ok"}
        self.assertLessEqual(said.items(), good.items())
        self.assertLess(alone, len(rows))
        self.assertLess(packed["usage"]["input_tokens"], plain["usage"]["input_tokens"])
        report(f"of {len(rows)} rows, {agreement(first, second)} agree between the runs alone; packed, "
               f"{agreement(rows, first)} and {agreement(rows, second)} agree with those, and {alone} went alone")

    def test_the_server_reuses_a_shared_document_only_under_the_prefix_cache(self):
        shares = []
        for flags in ((), ("--prefix-cache",)):
            ran, rows = self.label(8, "{{rules}}\n" + QUESTION, "--set", f"rules={RULES}", *flags)
            cached = sum(call.cached for call in self.relay.exchanges)
            shares.append(cached / ran["usage"]["input_tokens"])
            report(f"{' '.join(flags) or 'plain'}: {cached} of {ran['usage']['input_tokens']} input tokens cached, "
                   f"{sum(row['status'] == 'ok' for row in rows)} of {len(rows)} rows ok")
        self.assertLess(shares[0], 0.35)
        self.assertGreater(shares[1], 0.6)
