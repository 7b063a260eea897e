"""What the API says of a run and of its cluster is so, and what it is asked to do is done or refused."""
import json
import signal
import threading
import time
import zlib
from datetime import datetime

import jobs
import test_packs
from harness import ids, wait_for
from scripted_provider import error
from served import serve

RUN = "/api/runs/job"


def escalate(to):
    return [{"when": "otherwise", "escalate": True, "to": to, "ask": "Send it?"}]


ASKS_TWICE = jobs.machine(
    "asks_twice", {"item": "i0000001"}, first=jobs.ask("id", "{{item}}", "draft", escalate("second")),
    second=jobs.ask("polish", "{{draft}}", "better", escalate("finish")),
    finish=jobs.ask("quote", "{{human.reply}}", "final"))


class Served(jobs.Job):
    """The run `job` under a server, on the local store unless `jobs.OnCluster` comes before."""

    def start_site(self):
        self.site = serve(self)
        for document in (ASKS_TWICE,
                         jobs.machine("each_asks", map=jobs.call_each("asks_twice", {"item": "{{item.id}}"}))):
            self.write_machine(f"{document['machine']}.mkl", document)

    def submit(self, machine, count=0, **fields):
        self.start_site()
        items = {"items": [{"id": each, "text": "text"} for each in ids(count)]} if count else {}
        self.site.post("/api/runs", {"machine": machine, "run_id": "job", "budget": "auto", "values": items, **fields})

    def snapshot(self):
        return self.site.get(RUN).json

    def until(self, condition, what):
        return wait_for(lambda: condition(found := self.snapshot()) and found, what)

    def stopped(self):
        return self.until(lambda run: run["status"] != "running", "the run to stop")

    def refusal(self, action, body, status):
        before = self.snapshot()
        finding = self.site.post(f"{RUN}/{action}", body, expect=status).finding
        self.assertEqual(self.snapshot(), before)
        return finding


class Steering(Served):
    def hold(self, machine, count, **fields):
        self.model.hold_after(0)
        self.submit(machine, count, concurrency=2, **fields)
        self.model.wait_until_held()

    def test_a_cancel_outranks_a_pause_on_either_side_of_it(self):
        self.hold("map", 20)
        for action, body in (("pause", {}), ("tune", {"rpm": 7000}), ("cancel", {}), ("pause", {}),
                             ("tune", {"concurrency": 9})):
            self.site.post(f"{RUN}/{action}", body)
        self.model.release()
        run = self.stopped()
        self.assertEqual((run["error"], run["limits"]["rpm"], run["limits"]["concurrency"]), ("cancelled", 7000, 9))
        self.assertEqual(self.site.post(f"{RUN}/pause").json["error"], "cancelled")

    def test_a_cancel_and_a_tune_outlast_a_pause_that_ends_at_once(self):
        self.submit("map", 500, rpm=600)
        for turn in range(1, 9):
            self.until(lambda run: run["workers"] or turn % 2, "a worker")
            self.site.post(f"{RUN}/pause")
            if turn > 4:
                self.site.post(f"{RUN}/tune", {"retries": turn})
            self.site.post(f"{RUN}/cancel")
            run = self.stopped()
            self.assertEqual((run["error"], run["limits"]["retries"]), ("cancelled", turn if turn > 4 else None))
            self.site.post(f"{RUN}/resume")

    def test_a_cancel_outranks_the_question_that_the_last_call_leads_to(self):
        self.hold("asks_twice", 0, hitl=True)
        self.site.post(f"{RUN}/cancel")
        self.model.release()
        self.assertEqual(self.stopped()["error"], "cancelled")

    def test_a_run_at_its_cap_goes_on_only_with_a_higher_one(self):
        self.submit("map", 40, max_tokens=100)
        self.assertEqual(self.stopped()["error"], "cost-exhausted")
        for action, body in (("resume", {}), ("retry", {}), ("resume", {"max_tokens": 105, "concurrency": 3})):
            finding = self.refusal(action, body, 409)
            self.assertEqual(finding["code"], "limit-reached")
            self.assertIn(f"used 105 tokens, and its cap is {body.get('max_tokens', 100)}", finding["message"])
            self.assertIn('"max_tokens"', finding["hint"])
        self.assert_says(self.mkfan("resume", "job", exits=1), "used 105 tokens", "--max-tokens", "cost-exhausted")

        self.site.post(f"{RUN}/resume", {"max_tokens": 10**7, "max_cost": 0.03})
        self.stopped()
        self.assertIn("used $0.0300, and its cap is $0.0300", self.refusal("resume", {}, 409)["message"])
        self.site.post(f"{RUN}/resume", {"max_cost": 100})
        self.assertEqual(self.stopped()["status"], "done")

    def test_so_does_one_that_is_out_of_steps(self):
        self.submit("count", 20, budget=10)
        self.assertEqual(self.stopped()["error"], "budget-exhausted")
        for body in ({}, {"budget": 5}):
            self.assertIn("budget of 10 steps", self.refusal("resume", body, 409)["message"])
        self.site.post(f"{RUN}/resume", {"budget": "auto"})
        self.assertEqual(self.stopped()["status"], "done")

    def test_and_one_with_too_many_failures_unless_they_are_redone(self):
        self.model.faults = {ids(4)[1]: jobs.REJECTED, ids(4)[3]: jobs.REJECTED}
        self.submit("map", 20, max_failures=1, concurrency=1)
        self.assertEqual(self.stopped()["error"], "too-many-failures")
        self.assertIn("2 failed branches, and its limit is 1", self.refusal("resume", {}, 409)["message"])
        self.model.faults = {}
        self.site.post(f"{RUN}/retry")
        self.assertEqual(self.stopped()["branches"]["ok"], 20)

    def test_an_answer_is_for_one_question(self):
        self.submit("asks_twice", hitl=True)
        first = self.stopped()
        self.assertEqual(first["about"], {"state": "first", "output": "i0000001", "item": "i0000001"})
        for blank in ("", " \n", None):
            self.assertEqual(self.refusal("resume", {"answer": blank}, 400)["code"], "empty-answer")
        self.assert_says(self.mkfan("resume", "job", "--set", "human.reply=", exits=2), "the answer is empty")
        answer = {"answer": "said yes", "question_id": first["question_id"]}
        self.site.post(f"{RUN}/resume", answer)
        second = self.stopped()
        self.assertEqual(second["about"]["output"], "i0000001 polished")
        self.assertEqual(self.refusal("resume", answer, 409)["code"], "other-question")

        cancelled = self.site.post(f"{RUN}/cancel").json
        self.assertEqual(cancelled["error"], "cancelled")
        for field in ("ask", "reply_to", "question_id", "about"):
            self.assertEqual(cancelled[field], second[field])
        self.site.post(f"{RUN}/resume", {"answer": "said no", "question_id": second["question_id"]})
        self.assertNotIn("question_id", self.stopped())
        self.assertEqual(self.site.get(f"{RUN}/result").json["result"], "said no")

    def test_so_is_that_of_a_row(self):
        def give(question, text):
            answer = {"branch": question["branch"], "question_id": question["question_id"], "answer": text}
            report = self.site.post(f"{RUN}/review", {"answers": [answer]}, expect=200).json
            return [each["code"] for each in report["refusals"]]

        def next_question():
            self.stopped()
            return self.site.get(f"{RUN}/review").json["questions"][0]

        self.submit("each_asks", 1, hitl=True)
        first = next_question()
        self.assertEqual(give(first, " "), ["empty-answer"])
        self.assertEqual(give(first, "said yes"), [])
        self.site.post(f"{RUN}/resume")
        self.stopped()
        self.site.post(f"{RUN}/cancel")
        self.assertEqual(give(first, "said yes"), ["stale"])
        self.assertEqual(give(next_question(), "said no"), [])
        self.site.post(f"{RUN}/resume")
        self.stopped()
        self.assertEqual(self.site.get(f"{RUN}/result").json["result"], ["said no"])

    def test_seconds_leave_out_the_time_that_the_run_stood_still(self):
        began = time.monotonic()
        self.hold("map", 6)
        self.site.post(f"{RUN}/pause")
        self.until(lambda run: run["seconds"] > 1, "a second of running")
        self.model.release()
        paused = self.stopped()
        stopped_at = time.monotonic()
        wait_for(lambda: self.site.post(f"{RUN}/tune", {"retries": 1}) and time.monotonic() > stopped_at + 2, "a rest")
        self.assertEqual(self.site.post(f"{RUN}/cancel").json["seconds"], paused["seconds"])
        self.site.post(f"{RUN}/resume")
        done = self.stopped()
        self.assertTrue(1 < paused["seconds"] <= done["seconds"] < time.monotonic() - began - 2, done["seconds"])
        self.assertEqual((done["seconds_left"], done["rate"], done["wait"], done["stalled"]), (None, None, None, False))
        self.assertEqual(self.site.get(f"{RUN}/timeline").json["points"][-1]["seconds"], done["seconds"])

    def test_the_time_left_of_a_nested_fan_out_counts_its_inner_rows(self):
        groups = [[{"id": each, "text": "text"} for each in ids(30)]] * 200
        self.submit("nested", values={"items": groups}, rpm=1200)
        run = self.until(lambda run: run["seconds_left"] and run["calls"] > 60, "a time left")
        self.assertAlmostEqual(run["seconds_left"] * run["rate"], 200 - run["calls"] / 31, delta=2)
        self.assertLess(run["rate"], 2, "20 calls a second are no more than two outer rows")
        self.assertIn("1200 requests a minute", self.until(lambda run: run["wait"], "the pace")["wait"]["cause"])

    def test_a_wait_for_the_provider_has_its_cause_once(self):
        self.model.outage, self.model.outage_after = error(503, "Overloaded"), 5
        self.submit("map", 20, concurrency=2)
        run = self.until(lambda run: run["wait"], "the wait")
        self.assertIn("Overloaded", run["wait"]["cause"])
        self.assertLessEqual(run["created"], run["wait"]["since"])
        self.assertEqual((run["notes"], run["seconds_left"]), ([], None))
        self.model.outage = None
        self.assertIsNone(self.stopped()["wait"])

    def test_a_sample_shows_in_the_snapshot(self):
        self.submit("map", 20, sample=5)
        self.assertEqual(self.stopped()["sample"], self.site.get(f"{RUN}/result").json["sample"])


class SteeringOnCluster(jobs.OnCluster, Steering):
    pass


def each(over, prompt, output, to=None, **fields):
    return {"over": "{{%s}}" % over, **once(prompt, output, to, **fields)}


def once(prompt, output, to=None, **fields):
    return {"prompt": prompt, "structure": "Text.", "output": output, "gates": jobs.then(to or "END"), **fields}


FIRST = each("items", "FIRST {{item.id}}", "ids", "next")


class Forecast(Served):
    """The model's reply is a digest of its prompt, so whatever reads a new reply is asked anew."""

    def setUp(self):
        super().setUp()
        self.failing, self.padding = set(ids(60)[10:60:10]), ""
        self.provider.answer = self.answer

    def answer(self, call):
        if call.is_judge or call.is_probe:
            return '{"choice": 1}'
        if rows := test_packs.rows_of(call):
            return json.dumps({number: row for number, row in rows.items() if row not in self.failing})
        digest = zlib.crc32("".join(line for line in call.user.splitlines() if "data-" not in line).encode())
        if "FIRST" in call.user:
            row = test_packs.id_in(call.user)
            return jobs.REJECTED if row in self.failing else row + self.padding
        return json.dumps(["many", "few"]["error" in call.user]) if "PICK" in call.user else f"d{digest}"

    def check(self, states, later, values=None, play=0, **fields):
        """`later` is what follows the five failed rows. `play` is for the lengths of the new replies."""
        self.write_machine("job.mkl", jobs.machine("job", **states))
        self.submit("job", 60, **fields, **({"values": values} if values else {}))
        before, asked = self.stopped(), len(self.provider.calls)
        stored = sorted(self.state_dir.rglob("*"))
        forecast = self.site.get(f"{RUN}/forecast").json
        self.assertEqual((self.snapshot(), len(self.provider.calls), sorted(self.state_dir.rglob("*"))),
                         (before, asked, stored))
        self.failing = set()
        self.assert_says(self.mkfan("retry", "job"), f"5 branches is expected to buy about {forecast['calls']} calls")
        bought = len(self.provider.calls) - asked
        self.assertEqual(forecast["branches"], 5)
        self.assertAlmostEqual(forecast["calls"], bought, delta=play)
        self.assertAlmostEqual(forecast["later_calls"], later, delta=play)
        return forecast

    def test_a_later_fan_out_over_the_outputs(self):
        forecast = self.check({"map": FIRST, "next": each("ids", "Polish {{item}}", "out")}, later=5)
        self.assertAlmostEqual(forecast["cost_usd"], 10 * 0.002)
        self.assertEqual(self.site.get(f"{RUN}/forecast").json,
                         {"branches": 0, "calls": 0, "later_calls": 0, "cost_usd": 0})

    def test_one_that_reads_nothing_of_them(self):
        self.check({"map": FIRST, "next": each("items", "Again {{item.id}}", "out")}, later=0)

    def test_one_whose_every_prompt_holds_a_reduce(self):
        self.check({"map": FIRST, "next": once("Sum up {{ids}}", "sum", "last"),
                    "last": each("items", "Place {{item.id}} in {{sum}}", "out")}, later=61)

    def test_a_reduce_that_is_held_to_a_few_labels(self):
        pick = once("PICK for {{ids}}", "label", "last", parse="json",
                    structure='JSON Schema: {"type": "string", "enum": ["few", "many"]}')
        self.check({"map": FIRST, "next": pick, "last": each("items", "{{item.id}} of {{label}}", "out")}, later=61)

    def test_a_filter_between_fan_outs(self):
        keep = {"tool": "filter", "input": {"list": "{{ids}}", "equals": ids(11)[10]}, "output": "kept",
                "gates": jobs.then("last")}
        self.write_machine("job.mkl", jobs.machine("job", map=FIRST, next=keep, last=each("kept", "{{item}}", "out")))
        self.submit("job", 60)
        self.stopped()
        self.assertEqual(self.site.get(f"{RUN}/forecast").json["later_calls"], 5, "any of them may pass")

    def test_a_fold(self):
        self.padding = " filler" * 20
        self.check({"map": FIRST, "next": once("Sum up {{ids}}", "sum")}, later=13, play=1, prompt_value_chars=1000)

    def test_nested_calls(self):
        self.write_machine("inner.mkl", jobs.machine("inner", map=FIRST, next=once("Sum up {{ids}}", "sum")))
        rows = [{"id": row} for row in ids(60)]
        self.check({"map": jobs.call_each("inner", {"items": "{{item}}"}, jobs.then("next")),
                    "next": each("ids", "Polish {{item}}", "out")},
                   later=6, values={"items": [rows[at:at + 20] for at in range(0, 60, 20)]})

    def test_packs(self):
        self.check({"map": FIRST, "next": each("ids", "Polish {{item}}", "out")}, later=1, pack=10)

    def test_what_a_halt_left_undone(self):
        self.failing = set(ids(5))
        self.check({"map": FIRST, "next": each("ids", "Polish {{item}}", "out")}, later=60, max_failures=4,
                   concurrency=1)

    def test_only_one_cause(self):
        self.provider.answer = self.model
        self.model.faults = {ids(2)[0]: jobs.REJECTED, ids(2)[1]: error(400, "too odd")}
        self.submit("map", 5)
        self.stopped()
        self.assertEqual(self.site.get(f"{RUN}/forecast?only=odd").json["calls"], 1)
        self.assertEqual(self.site.get(f"{RUN}/forecast?only=even", expect=400).finding["code"], "no-such-failure")


class ForecastOnCluster(jobs.OnCluster, Forecast):
    pass


class Outages(Served):
    def assert_nothing_answers(self):
        answers = {}

        def ask(path):
            answers[path] = self.site.get(path, expect=None)

        paths = ["/api/runs", "/api/workers", "/metrics", RUN, f"{RUN}/timeline", f"{RUN}/map?group=map"]
        threads = [threading.Thread(target=ask, args=(path,)) for path in paths]
        for thread in threads:
            thread.start()
        self.assertIn("cannot reach nats", self.mkfan("workers", exits=1).text.lower())
        answers["cancel"] = self.site.post(f"{RUN}/cancel", expect=None)
        for thread in threads:
            thread.join()
        for path, answer in answers.items():
            self.assertEqual((answer.status, answer.finding["code"]), (503, "store-unavailable"), path)
            self.assertRegex(answer.finding["message"], "(?i)^cannot reach NATS")

    def assert_recovers(self):
        def is_whole():
            workers = self.site.get("/api/workers", expect=None)
            return workers.status == 200 and [each.get("lost") for each in workers.json] == [None]

        wait_for(is_whole, "the worker to be back")
        self.site.wait_for_run("job", status="done")

    def test_no_route_answers_without_nats(self):
        cluster = self.use_cluster(1)
        self.submit("map", 3)
        self.stopped()
        cluster.server.signal(signal.SIGSTOP)
        self.assert_nothing_answers()
        cluster.server.signal(signal.SIGCONT)
        self.assert_recovers()
        cluster.server.kill()
        self.assert_nothing_answers()
        cluster.start_server()
        self.assert_recovers()

    def test_a_killed_worker_is_lost_and_one_that_left_is_gone(self):
        cluster = self.use_cluster(2, lease=3)
        cluster.workers["w1"].signal(signal.SIGTERM)
        cluster.workers["w1"].wait()
        self.model.hold_after(0)
        self.submit("map", 4)
        self.site.wait_for_run("job", running=4, stalled=False)
        cluster.workers["w0"].kill()

        run = self.site.wait_for_run("job", stalled=True)
        self.assertEqual((run["status"], run["running"], run["slowest"]), ("running", 0, []))
        self.assertEqual(run["workers"], [{"name": "w0", "running": 0, "lost": True}])
        self.assertIn("no live worker", run["notes"][0])
        self.assertEqual(self.site.get("/api/runs").json, [run])
        self.assertEqual(self.status(), run)
        [lost] = self.site.get("/api/workers").json
        self.assertEqual((lost["name"], lost["lost"]), ("w0", True))
        self.assertLess(datetime.fromisoformat(lost["seen"]).timestamp(), time.time())
        metrics = self.site.metrics()
        self.assertEqual((metrics["mkfan_workers"], metrics["mkfan_branches_running"], cluster.roster()), (0, 0, {}))

        self.model.release()
        cluster.add_workers(1)
        self.site.wait_for_run("job", status="done", stalled=False)
        self.assertEqual([(each["name"], each.get("lost")) for each in self.site.get("/api/workers").json],
                         [("w2", None), ("w0", True)])
