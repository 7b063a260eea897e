"""Rows that wait for a person, and `mkfan review`."""
import csv
import json
import re
import threading
import unittest

import harness
import served
from scripted_provider import error
from test_mcp import Client

FIELDS = {"id": "{{item.id}}", "amount": "{{item.amount}}"}
SMALL = {"when": "It is small", "hook": "amount_le_100", "then": "ok", "to": "pay"}


def state(prompt, output, gates=harness.END):
    return {"prompt": prompt, "structure": "Text.", "output": output, "gates": gates}


def escalate(to, ask):
    return {"when": "otherwise", "escalate": True, "to": to, "ask": ask}


def machine(name, context, **states):
    return {"machine": name, "entry": next(iter(states)), "budget": 10, "context": context, "states": states}


def paid(count, answer="yes map/{}"):
    return [f"{each}/{answer.format(at) if at % 2 else ''}" for at, each in enumerate(harness.ids(count))]


class ReviewCase(harness.TestCase):
    """Every other claim is large, and needs a person."""

    def setUp(self):
        super().setUp()
        self.write_claim()
        self.write_claims("claim")

    def write_claim(self, to="pay", **more):
        self.write_machine("claim.mkl", machine(
            "claim", {"id": "", "amount": 0}, read=state("ECHO[{{id}}]", "note", [SMALL, escalate(to, "Pay it?")]),
            pay=state("ECHO[{{note}}/{{human.reply}}]", "out"), **more))

    def write_claims(self, callee):
        self.write_machine("claims.mkl", machine("claims", {"items": []}, map={
            "over": "{{items}}", "call": callee, "input": FIELDS, "output": "out", "gates": harness.END}))

    def arguments(self, count, **columns):
        self.write("items.jsonl", "".join(json.dumps({"id": each, "amount": 900 if at % 2 else 5, **columns}) + "\n"
                                          for at, each in enumerate(harness.ids(count))))
        return "claims.mkl", "--input", "items=items.jsonl", "--budget", "auto", "--hitl", "--run-id", "r"

    def sheet(self, *flags):
        self.mkfan("review", "r", "--output", "sheet.csv", *flags)
        with open(self.dir / "sheet.csv", encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))

    def give(self, rows, *flags, exits=0, encoding="utf-8-sig"):
        rows = [{**row, "answer": row["answer"] or "yes " + row["branch"]} for row in rows]
        with open(self.dir / "answers.csv", "w", encoding=encoding, newline="") as file:
            writer = csv.DictWriter(file, rows[0], delimiter=";")
            writer.writeheader()
            writer.writerows(reversed(rows))
        return self.mkfan("review", "r", "--answers", "answers.csv", *flags, exits=exits).json

    def echo(self, failing=(), held=()):
        """A provider that fails the texts in `failing`, and holds those in `held` until `self.release`."""
        released = threading.Event()
        self.release = released.set

        def answer(call):
            text = re.sub(r"</?data-\w+>\s?|\s</data-\w+>", "", re.search(r"(?s)ECHO\[(.*)\]", call.user)[1])
            if text in held:
                released.wait()
            return error(400, "no") if text in failing else text

        provider = self.scripted_provider(answer)
        self.addCleanup(self.release)
        return provider


class Sheets(ReviewCase):
    def test_rows_wait_and_go_on_with_their_answers(self):
        provider = self.fake_provider()
        ran = self.mkfan("run", *self.arguments(6), "--concurrency", 1, "--output", "rows.jsonl", exits=3)
        self.assert_says(ran, "3 ok, 3 waiting", "mkfan review r --output")
        self.assertEqual((ran.json["error"], ran.json["branches"]),
                         ("waiting", {"total": 6, "ok": 3, "failed": 0, "pending": 0, "waiting": 3}))
        self.assertEqual([row["status"] for row in self.read_rows("rows.jsonl")], ["ok", "waiting"] * 3)
        self.assertEqual(self.mkfan("rows", "r", "--status", "waiting", "--output", "w.csv").json["rows"], 3)
        trace = self.mkfan("trace", "r", "map/1").json
        self.assertEqual((trace["status"], trace["next"]["input"]["question"]), ("waiting", "Pay it?"))
        sheet = self.sheet()
        self.assertEqual(list(sheet[0].items())[:-1], [
            ("branch", "map/1"), ("id", "i0000001"), ("amount", "900"), ("output", "i0000001"),
            ("question", "Pay it?"), ("answer", "")])
        report = self.give([sheet[0], {**sheet[1], "answer": " "}])
        self.assertEqual([report[key] for key in ("taken", "blank", "refused", "waiting")], [1, 1, 0, 2])
        self.assertEqual(self.mkfan("resume", "r", exits=3).json["branches"]["ok"], 4)
        report = self.give(sheet, exits=1)
        self.assertEqual((report["taken"], [(each["branch"], each["code"]) for each in report["refusals"]]),
                         (2, [("map/1", "repeated")]))
        self.assertEqual(self.mkfan("resume", "r").json["result"], paid(6))
        self.assertEqual(provider.stat("requests"), 12)
        *_, person, pay = self.mkfan("trace", "r", "map/1").json["calls"]
        self.assertEqual((person["kind"], person["reply"]), ("person", "yes map/1"))
        self.assertRegex(pay["user"], r"<data-\w+>\s*yes map/1")

    def test_an_answer_belongs_to_one_question(self):
        self.fake_provider()
        self.write_claim("check", check=state("ECHO[{{human.reply}}]", "first", [escalate("pay", "Sure?")]))
        self.mkfan("run", *self.arguments(2), exits=3)
        first, = self.sheet()
        wrong = [{**first, "branch": name} for name in ("map/0", "map/9")]
        report = self.give([{**first, "answer": "no"}, first, *wrong], exits=1)
        self.assertEqual({each["branch"]: each["code"] for each in report["refusals"]},
                         {"map/0": "not-waiting", "map/9": "unknown-branch", "map/1": "repeated"})
        self.mkfan("resume", "r", exits=3)
        for stale in (first, {"branch": "map/1", "answer": "yes"}):
            self.assertEqual(self.give([stale], exits=1)["refusals"][0]["code"], "stale")
        second, = self.sheet()
        self.assertEqual((second["question"], second["output"]), ("Sure?", "yes map/1"))
        self.give([{**second, "answer": "sure"}])
        self.assertEqual(self.mkfan("resume", "r").json["result"], paid(2, "sure"))

    def test_as_spreadsheets_save_it(self):
        self.fake_provider()
        self.mkfan("run", *self.arguments(6, answer="theirs"), exits=3)
        sheet = self.sheet()
        self.assertEqual(sheet[0]["input_answer"], "theirs")
        self.give([{**sheet[0], "answer": "sì", "note": "x"}], "--encoding", "windows-1252", encoding="cp1252")
        self.give([{**sheet[1], "answer": "'=half"}], "--encoding", "utf-16", encoding="utf-16")
        self.mkfan("review", "r", "--output", "sheet.xlsx")
        self.assertEqual(self.mkfan("review", "r", "--answers", "sheet.xlsx").json["blank"], 1)
        self.write("short.jsonl", '{"branch": "map/5", "answer": 7}\n')
        self.mkfan("review", "r", "--answers", "short.jsonl")
        self.assertEqual(self.mkfan("resume", "r").json["result"][1::2],
                         ["i0000001/sì", "i0000003/=half", "i0000005/7"])

    def test_no_file_and_no_answer_is_lost_by_a_slip(self):
        self.fake_provider()
        self.mkfan("run", *self.arguments(4), exits=3)
        self.write("mine.csv", "branch,answer\nmap/1,yes\n")
        self.assert_says(self.mkfan("review", "r", "--output", "mine.csv", exits=2), "1 answer", "--force")
        self.mkfan("review", "r", "--output", "items.jsonl", exits=2)
        self.write("torn.jsonl", '{"branch": "map/1", "answer": "yes"}\n{"branch": "map/3"}\n')
        self.assert_says(self.mkfan("review", "r", "--answers", "torn.jsonl", exits=2), "no column 'answer'")
        self.assertEqual(self.mkfan("review", "r", "--answers", "mine.csv").json["taken"], 1)
        self.assertEqual(self.mkfan("review", "r", "--output", "mine.csv").json["rows"], 1)


class Runs(ReviewCase):
    def test_compat_only_routes(self):
        self.fake_provider()
        self.assertEqual(self.mkfan("run", *self.arguments(2), "--compat").json["result"], paid(2, ""))

    def test_a_question_further_down(self):
        self.fake_provider()
        self.write_machine("desk.mkl", machine("desk", {"id": "", "amount": 0}, hand={
            "call": "claim", "input": {"id": "{{id}}", "amount": "{{amount}}"}, "output": "out", "gates": harness.END}))
        self.write_claims("desk")
        self.assertEqual(self.mkfan("run", *self.arguments(4), exits=3).json["branches"]["waiting"], 2)
        sheet = self.sheet()
        self.assertEqual([(row["branch"], row["id"]) for row in sheet],
                         [("map/1/hand", "i0000001"), ("map/3/hand", "i0000003")])
        self.give(sheet)
        self.assertEqual(self.mkfan("resume", "r").json["result"], paid(4, "yes map/{}/hand"))

    def test_a_live_run_goes_on(self):
        self.echo(held={"i0000000"})
        run = self.start("run", *self.arguments(4))
        harness.wait_for(lambda: '"waiting":2' in self.mkfan("status", "r", exits=None).out.replace(" ", ""), "two")
        self.assertEqual(self.give(self.sheet())["status"], "running")
        harness.wait_for(lambda: self.mkfan("status", "r").json["branches"]["ok"] == 3, "the answered rows")
        self.release()
        self.assertEqual(run.wait().json["result"], paid(4))

    def test_retry_and_cancel_keep_questions_and_answers(self):
        failing = {"i0000000", "i0000001/yes map/1"}
        provider = self.echo(failing)
        self.mkfan("run", *self.arguments(6), exits=3)
        sheet = self.sheet()
        self.give(sheet[:1])
        self.assertEqual(self.mkfan("resume", "r", exits=3).json["failures"], 2)
        self.give(sheet[1:2])
        failing.clear()
        self.assertEqual(self.mkfan("retry", "r", exits=3).json["branches"]["ok"], 5)
        self.mkfan("cancel", "r")
        self.assertEqual(self.sheet(), sheet[2:])
        self.give(sheet[2:])
        self.assertEqual(self.mkfan("resume", "r").json["result"], paid(6))
        self.assertEqual(len([call for call in provider.calls if not call.is_probe]), 14)

    def test_rows_between_waiting_ones_are_shelved_and_come_back(self):
        self.fake_provider()
        self.mkfan("run", *self.arguments(2200), "--cache", "--output", "rows.jsonl", exits=3)
        self.assertEqual([row["output"] for row in self.read_rows("rows.jsonl")][::2], paid(2200)[::2])
        self.assertEqual(self.mkfan("trace", "r", "map/1024").json["output"], "i0001024/")
        sheet = self.sheet()
        self.assertEqual([row["id"] for row in sheet], harness.ids(2200)[1::2])
        self.give(sheet[::3])
        self.assertEqual(self.mkfan("resume", "r", exits=3).json["branches"]["waiting"], 733)
        self.give(self.sheet())
        self.assertEqual(self.mkfan("resume", "r").json["result"], paid(2200))

    def test_on_a_cluster_that_loses_its_supervisor(self):
        self.echo(held={"i0000000"})
        cluster = self.cluster(2, lease=2)
        cluster.mkfan("submit", *self.arguments(20))
        harness.wait_for(lambda: cluster.mkfan("status", "r").json["branches"].get("waiting") == 10, "questions")
        sheet = self.sheet(*cluster.flags)
        self.give(sheet[:3], *cluster.flags)
        cluster.workers[cluster.supervisor_of("r")].kill()
        self.assertEqual(self.give(sheet[3:6], *cluster.flags)["taken"], 3)
        self.release()
        harness.wait_for(lambda: cluster.mkfan("status", "r").json["error"] == "waiting", "the run to suspend")
        self.give(sheet[6:], *cluster.flags)
        self.assertEqual(cluster.mkfan("resume", "r").json["result"], paid(20))


class FrontEnds(ReviewCase):
    def setUp(self):
        super().setUp()
        self.fake_provider()
        self.mkfan("run", *self.arguments(4), exits=3)

    def test_over_http(self):
        site = served.serve(self)
        self.assertEqual(site.get("/api/runs/r/map?group=map").json["spans"], [1, 1, 5, 1] * 2)
        listed = site.get("/api/runs/r/review?offset=1").json
        question, = listed["questions"]
        self.assertEqual((listed["waiting"], question["item"]["id"]), (2, "i0000003"))
        site.get("/api/runs/r/review?limit=x", expect=400)
        site.post("/api/runs/r/review", {"answers": [{"answer": "yes"}]}, expect=400)
        answers = [{**question, "answer": "yes"}, {"branch": "map/1", "answer": "yes"}]
        self.assertEqual(site.post("/api/runs/r/review", {"answers": answers}, expect=200).json["taken"], 2)
        self.assertEqual(self.mkfan("resume", "r").json["result"], paid(4, "yes"))

    def test_over_mcp(self):
        client = Client(self)
        answers = [{**each, "answer": "yes"} for each in client.call("review", run="r")["questions"]]
        self.assertEqual(client.call("review", run="r", answers=answers)["taken"], 2)
        self.assertEqual(client.call("resume", checkpoint="r")["result"], paid(4, "yes"))


if __name__ == "__main__":
    unittest.main()
