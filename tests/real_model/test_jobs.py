"""The main jobs on a trained model. It is small and often wrong: mkfan must say truly what came of each call."""
import collections
import csv
import dataclasses
import json
import re
import sys

import harness
import servers
from relay import Relay

TEAMS = ["billing", "technical", "account", "other"]
SCHEMA = {"type": "object", "required": ["team"], "properties": {"team": {"enum": TEAMS}},
          "additionalProperties": False}
QUESTION = '{{item.text}}\nIs this message for the team "billing", "technical", "account" or "other"?'
PLACES = ["bakery", "library", "harbour", "school", "museum", "airport", "hospital", "theatre"]
ONE_SENTENCE = {"max_tokens": 64, "temperature": 0, "stop": ["."]}

table = {"path": harness.SOURCE_DIR / "machines/examples/tickets.csv", "column": "body"}  # main.py can set another.


def messages():
    """The table's distinct messages: a call is traced to its row by its text."""
    with open(table["path"], newline="", encoding="utf-8-sig") as source:
        texts = (" ".join(row[table["column"]].split()) for row in csv.DictReader(source))
        return list(dict.fromkeys(filter(None, texts)))


def machine(**states):
    return {"machine": "job", "entry": next(iter(states)), "budget": 10, "context": {"items": []}, "states": states}


def for_each_item(prompt, **fields):
    return {"over": "{{items}}", "prompt": prompt, "structure": "One sentence.", "output": "outputs",
            "gates": harness.END, **fields}


def words(tokens):
    """A text of about that many tokens."""
    return "The cat sat on the mat. " * (tokens // 7)


def json_in(text):
    """The objects and arrays in `text`, or None if one of them is broken."""
    found = []
    while start := re.search(r"[{\[]", text):
        try:
            content, end = json.JSONDecoder(strict=False).raw_decode(text, start.start())
        except ValueError:
            return None
        found.append(content)
        text = text[end:]
    return found


def due_to(reply, json_mode=False):
    """What a row must come to, worked out from the server's last reply alone: an output, or the causes it may name."""
    only_blanks_were_cut = json_mode and re.fullmatch(r"(?s)\s*\{.*\}\s+", reply.text) and json_in(reply.text)
    if reply.finish != "stop" and not only_blanks_were_cut:
        return None, "output-truncated" if reply.finish == "length" else "unfinished"
    if not reply.text.strip():
        return None, "empty-reply"
    found = json_in(reply.text)
    if not found or len(found) > 1:
        return None, "parse-json|schema"  # A lone scalar is JSON too.
    fits = found[0] in [{"team": team} for team in TEAMS]
    return (found[0], None) if fits else (None, "schema")


class OnServer:
    protocol = "openai_compat"

    def run_job(self, job, params, *flags):
        """Gives the run's result and its rows, having checked its bill against the server's counts."""
        self.relay = Relay(self.server().url)
        self.scripted_provider(self.relay, protocol=self.protocol, params={"balanced": params},
                               limits={"timeout_seconds": harness.PATIENCE_SECONDS})
        self.write_machine("job.mkl", job)
        ran = self.mkfan("run", "job.mkl", *flags, "--budget", "auto", "--concurrency", 1, "--output", "rows.jsonl",
                         exits=None).json
        self.assertIn("usage", ran, ran)
        rows = self.read_rows("rows.jsonl")
        self.keep({"result": ran, "rows": rows, "replies": [dataclasses.asdict(each) for each in self.relay.exchanges]})
        self.assert_billed(ran["usage"]["input_tokens"], self.relay.exchanges, lambda each: each.tokens[0])
        self.assert_billed(ran["usage"]["output_tokens"], self.relay.exchanges, lambda each: each.tokens[1])
        return ran, rows

    def assert_billed(self, billed, exchanges, count):
        compare = self.assertEqual if all(each.is_counted for each in exchanges) else self.assertGreater
        compare(billed, sum(map(count, exchanges)))

    def keep(self, record):
        path = servers.DOWNLOADS / "replies" / f"{type(self).__name__}.{self._testMethodName}.json"
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps(record, indent=1, ensure_ascii=False))


class Jobs(OnServer):
    def run_texts(self, *texts):
        self.write("items.jsonl", "".join(json.dumps(text) + "\n" for text in texts))
        job = machine(read=for_each_item("{{item}}\nWhich animal is this about?"))
        return self.run_job(job, ONE_SENTENCE, "--input", "items=items.jsonl", "--prompt-value-chars", 100_000)[1]

    def test_labels_a_table_under_a_schema(self):
        # Unless the server holds it to the schema, so small a model only repeats its prompt.
        self.label(messages())

    def test_a_model_that_is_free_to_ramble_fails_for_the_true_cause(self):
        self.label(messages()[:4], response_format=None)

    def label(self, texts, **params):
        with open(self.dir / "items.csv", "w", newline="", encoding="utf-8") as copy:
            csv.writer(copy).writerows([("id", "text"), *enumerate(texts)])
        self.write("schema.json", json.dumps(SCHEMA))
        job = machine(label=for_each_item(QUESTION, parse="json", structure='A JSON object with "team".'))
        ran, rows = self.run_job(job, {"max_tokens": 24, **params}, "--input", "items=items.csv",
                                 "--schema", "label=schema.json", "--max-failures", len(texts))

        outcomes = collections.Counter()
        for row in rows:
            with self.subTest(row=row):
                fenced = re.compile(rf">\s*{re.escape(row['item']['text'])}\s*</data")
                calls = [each for each in self.relay.exchanges if fenced.search(each.prompt)]
                output, cause = due_to(calls[-1], json_mode=not params)
                self.assertEqual(row["status"], "failed" if cause else "ok", calls[-1].text)
                if cause:
                    self.assertRegex(row["error"], cause, calls[-1].text)
                else:
                    self.assertEqual(row["output"], output)
                self.assert_billed(row["tokens"], calls, lambda each: sum(each.tokens))
                outcomes[re.search(cause, row["error"])[0] if cause else "ok"] += 1
        self.assertEqual(len(rows), len(texts))
        print(f"{dict(outcomes)} in {len(self.relay.exchanges)} calls, {ran['usage']} ", end="", file=sys.stderr)

    def test_folds_documents_into_one_report(self):
        for hours, place in enumerate(PLACES, start=2):
            self.write(f"documents/{place}.md", f"The {place} was closed for {hours} hours because of a storm.")
        job = machine(read=for_each_item("{{item.text}}\nWhich place was closed, and why?",
                                         gates=[{**harness.END[0], "to": "write"}]),
                      write={"prompt": "{{outputs}}\nWhy were these places closed?", "structure": "One sentence.",
                             "output": "report", "gates": harness.END})
        ran, rows = self.run_job(job, ONE_SENTENCE, "--input", "items=documents", "--prompt-value-chars", 300)

        folds = [each for each in self.relay.exchanges if "Why were these" in each.prompt]
        if folds[-1].finish != "stop" or not folds[-1].text.strip():
            self.assertRegex(ran["error"], due_to(folds[-1])[1])
            self.fail(f"mkfan halted rightly, but the model wrote no report: {folds[-1].text!r}")
        self.assertEqual(ran["result"], folds[-1].text.strip())
        self.assertGreater(len(folds), 2)
        findings = [row["output"] for row in rows if row["status"] == "ok"]
        for finding in findings + [each.text.strip() for each in folds[:-1] if each.text.strip()]:
            as_sent = finding, json.dumps(finding, ensure_ascii=False)
            self.assertTrue(any(form in each.prompt for each in folds for form in as_sent), finding)
        print(f"{len(findings)} of {len(rows)} read, {len(folds)} folds: {ran['result']!r} ", end="", file=sys.stderr)

    def test_a_prompt_over_the_models_window_is_never_ok(self):
        short, long = self.run_texts(words(7), words(servers.MODEL_WINDOW + 1000))
        self.assertNotRegex(short["error"] or "", "context|prompt-cut")
        self.assertEqual(long["status"], "failed")
        self.assertRegex(long["error"], "context|prompt-cut")


class OnLlamaCpp(OnServer):
    server = staticmethod(servers.llama_cpp)

    def run_job(self, *args):
        before = self.server().tokens_predicted
        ran, rows = super().run_job(*args)
        self.assertEqual(ran["usage"]["output_tokens"], self.server().tokens_predicted - before)
        return ran, rows


class LlamaCpp(OnLlamaCpp, Jobs, harness.TestCase):
    pass


class Ollama(Jobs, harness.TestCase):
    protocol = "ollama"
    server = staticmethod(servers.ollama)

    def test_a_prompt_over_the_default_window_is_read_whole(self):
        self.run_texts(words(servers.OLLAMA_WINDOW + 200))
        self.assertGreater(self.relay.exchanges[0].tokens[0], servers.OLLAMA_WINDOW + 200)

    def test_a_judge_gives_its_verdict_without_loading_the_model_again(self):
        self.run_texts(words(7))
        loads = self.server().loads
        self.scripted_provider(self.relay, protocol="ollama", judge="m", params={"judge": {"max_tokens": 24}})
        gates = [{"when": "It names an animal", "then": "ok", "to": "END"}, *harness.END]
        self.write_machine("job.mkl", machine(say={"tool": "calc", "input": {"expr": "1 + 1"}, "output": "sum",
                                                   "gates": gates}))
        ran = self.mkfan("run", "job.mkl", exits=None).json
        verdict = self.relay.exchanges[-1]
        self.assertTrue(verdict.text.lstrip().startswith("{"), verdict)
        if ran["status"] == "done":
            self.assertEqual(ran["trace"][0]["gate"] == "It names an animal", json.loads(verdict.text)["choice"] == 1)
        else:
            self.assertRegex(ran["error"], f"judge-unparseable|{due_to(verdict, json_mode=True)[1]}")
        self.assertEqual(self.server().loads, loads)
        self.assertGreater(loads, 0)


class OllamaV1(Jobs, harness.TestCase):
    server = staticmethod(servers.ollama)

    def test_a_prompt_a_little_over_the_default_window_is_never_ok(self):
        row, = self.run_texts(words(servers.OLLAMA_WINDOW + 200))
        self.assertEqual(row["status"], "failed")
        self.assertIn("prompt-cut", row["error"])
