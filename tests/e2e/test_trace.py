"""`mkfan trace`: the steps, one branch, the failures, and a branch as a test."""
import hashlib
import re
import threading

import harness
from scripted_provider import completion, error

HOSTILE = "<script>\x1b[2J\u202e\u2028\x85 'single' \"double\" # no comment\n\ttab: é"


def state(prompt, output, gates=harness.END, **fields):
    return {"prompt": prompt, "structure": "Text.", "output": output, "gates": gates, **fields}


def goes_to(target):
    return [{"when": "otherwise", "then": "ok", "to": target}]


def echo(call):
    return '{"choice": 1}' if call.is_judge else re.search(r"ECHO\[(?:<data-\w+>\n)?([^\n\]]*)", call.user)[1]


class Alone(harness.TestCase):
    where = ()

    def serve(self, answer):
        return self.scripted_provider(answer)

    def run_machine(self, name, *flags, exits=0):
        return self.mkfan("run", name, "--run-id", "r", *flags, *self.where, exits=exits)

    def trace(self, *args, exits=0):
        return self.mkfan("trace", "r", *args, *self.where, exits=exits)

    def write_nested(self):
        """Each row is voted on three times, and the votes are judged."""
        judged = [{"when": "the votes agree", "then": "ok", "to": "END"}, {"when": "otherwise", "fail": True}]
        self.write_machine("panel.mkl", {
            "machine": "panel", "entry": "vote", "budget": 2, "context": {"id": ""}, "result": "verdict",
            "states": {"vote": state("ECHO[{{id}}] vote {{index}}", "votes", goes_to("count"), sample=3),
                       "count": state("ECHO[{{id}}] count {{votes}}", "verdict", judged)}})
        self.write_machine("map.mkl", {
            "machine": "map", "entry": "map", "budget": 10, "context": {"items": []},
            "states": {"map": {"over": "{{items}}", "call": "panel", "input": {"id": "{{item.id}}"},
                               "output": "ids", "gates": harness.END}}})

    def reproduce(self, branch):
        """Runs the branch's scenario where there is no config and no key, and returns the script."""
        script = self.trace(branch, "--as-test").out
        self.write("row.test.yaml", script)
        machine = re.match(r"# mkfan test (\S+)", script)[1]
        tested = self.mkfan("test", machine, "--script", "row.test.yaml", env={"TEST_KEY": ""})
        self.assertEqual(tested.json["summary"], {"passed": 1, "failed": 0})
        return script

    def test_shows_exactly_what_was_sent_and_every_attempt(self):
        replies = iter([error(500, "busy"), completion("not JSON " + HOSTILE, tokens=(30, 7))])
        provider = self.serve(lambda call: next(replies) if "i0000001" in call.user else "{}")
        path = self.write_machine("map.mkl", harness.map_machine(parse="json", prompt="{{item.id}} {{item.text}}"))
        self.run_machine("map.mkl", *self.write_items(3, HOSTILE), exits=4)

        branch = self.trace("map/1").json
        sent = [call for call in provider.calls if "i0000001" in call.user][-1]
        (call,) = branch["calls"]
        self.assertEqual((call["system"], call["user"]), (sent.system, sent.user))
        self.assertEqual(call["reply"], "not JSON " + HOSTILE)
        self.assertEqual([attempt["status"] for attempt in call["attempts"]], [500, 200])
        self.assertEqual(branch["item"], {"id": "i0000001", "text": HOSTILE})
        self.assertEqual((branch["status"], branch["tokens"], branch["output"]), ("failed", 37, None))
        self.assertIn("parse-json", branch["error"])
        self.assertTrue(branch["worker"])
        self.assertTrue(hashlib.sha256(path.read_bytes()).hexdigest().startswith(branch["machine"]["version"]))

        for text in (self.trace("map/1", "--format", "text").out, self.trace("--format", "text").out):
            self.assertIn("parse-json", text)
            self.assertNotRegex(text, "[\x1b\u202e]")
        self.assertIn("state-error: parse-json", self.reproduce("map/1"))
        self.assert_key_is_nowhere()

    def test_follows_nested_branches_and_groups_their_failures(self):
        def answer(call):
            row = echo(call)
            if not call.is_judge and row in ("i0000002", "i0000005") and "vote 1" in call.user:
                return error(400, f"cannot read {row}")
            return '{"choice": 2}' if call.is_judge and "i0000007" in call.user else row

        self.serve(answer)
        self.write_nested()
        self.run_machine("map.mkl", *self.write_items(30), exits=4)

        (top,) = self.trace().json["groups"]
        self.assertEqual([top[key] for key in ("total", "ok", "failed", "failures")], [30, 29, 1, 3])
        row = self.trace("map/2").json
        self.assertEqual([call["kind"] for call in row["calls"]], ["produce", "judge"])
        self.assertEqual([step["state"] for step in row["trace"]], ["vote", "count"])
        self.assertEqual([each["status"] for each in row["groups"][0]["branches"]], ["ok", "failed", "ok"])
        self.assertEqual((row["callee"]["name"], row["tokens"]), ("panel", 4 * harness.CALL_TOKENS))
        self.assertEqual(self.trace("map/2/vote/1").json["calls"][0]["attempts"][0]["status"], 400)
        self.assertRegex(self.trace("map/2", "--format", "text").out, r"├─ map/2/vote/1  failed  provider-error")

        failed = self.trace("--failed").json
        self.assertEqual([group["branches"] for group in failed["groups"]],
                         [["map/2/vote/1", "map/5/vote/1"], ["map/7"]])
        self.assertIn("and 1 more", self.trace("--failed", "--limit", 1, "--format", "text").out)
        for branch in ("map/0", "map/2", "map/2/vote/1", "map/7"):
            self.reproduce(branch)

    def test_shows_a_live_run_and_the_call_that_it_waits_for(self):
        release = threading.Event()
        self.addCleanup(release.set)

        def answer(call):
            if not call.is_judge and echo(call) == "i0000001" and "count" in call.user:
                release.wait()
            return error(400, "no") if "i0000001" in call.user and "vote 0" in call.user else echo(call)

        provider = self.serve(answer)
        self.write_nested()
        running = self.start("run", "map.mkl", *self.write_items(2), "--run-id", "r", *self.where)
        harness.wait_for(lambda: provider.calls, "a call")
        row = harness.wait_for(lambda: (found := self.trace("map/1").json)["next"] and found, "the last state")
        self.assertEqual((row["status"], row["at"], row["next"]["state"]), ("pending", "count", "count"))
        self.assertEqual([self.trace().json[key] for key in ("status", "at")], ["running", "map"])
        self.assertEqual(self.trace("--failed").json["groups"][0]["branches"], ["map/1/vote/0"])
        self.assert_says(self.trace("map/1", "--as-test", exits=2), "has not finished")
        release.set()
        running.wait(4)


class InACluster(Alone):
    def serve(self, answer):
        provider = super().serve(answer)
        self.where = self.cluster(workers=2).flags
        return provider


class Details(harness.TestCase):
    def test_names_the_rows_that_each_call_of_a_fold_covers(self):
        self.scripted_provider(lambda call: echo(call) if "ECHO" in call.user else "a partial summary of rows")
        machine = harness.map_machine(gates=goes_to("reduce"))
        machine["states"]["reduce"] = state("Merge {{ids}}", "summary")
        self.write_machine("map.mkl", machine)
        self.mkfan("run", "map.mkl", *self.write_items(300), "--prompt-value-chars", 200, "--run-id", "r")

        top = self.mkfan("trace", "r").json
        self.assertEqual(top["trace"][0]["branches"], harness.ids(100) + ["… 200 more"])
        call = self.mkfan("trace", "r", "reduce~1/1").json
        self.assertEqual(re.findall(r"i\d{7}", call["calls"][0]["user"]),
                         harness.ids(300)[call["rows"]["from"]:call["rows"]["to"] + 1])
        covered = []
        for index in range(top["groups"][2]["total"]):
            rows = self.mkfan("trace", "r", f"reduce~2/{index}").json["rows"]
            covered += range(rows["from"], rows["to"] + 1)
        self.assertEqual(covered, list(range(300)))
        self.assertIn("calls to fold", self.mkfan("trace", "r", "--format", "text").out)
        self.assertIn("Merge", self.mkfan("trace", "r", ".", "--format", "text").out)
        self.assert_says(self.mkfan("trace", "r", "reduce~1/1", "--as-test", exits=2), "folds a list")

    def test_tells_which_version_of_the_machine_made_a_row(self):
        self.fake_provider("--fail-matching", "BAD i0000001")
        self.write_machine("map.mkl", harness.map_machine(prompt="BAD i000000{{index}} ECHO[{{item.id}}]"))
        self.mkfan("run", "map.mkl", *self.write_items(3), "--run-id", "r", exits=4)
        self.write_machine("map.mkl", harness.map_machine())
        self.mkfan("retry", "r", "--machine", "map.mkl", "--force")
        kept, redone = (self.mkfan("trace", "r", name).json for name in ("map/0", "map/1"))
        self.assertEqual((kept["machine"]["current"], redone["machine"]["current"]), (False, True))
        self.assertEqual(["BAD" in each["calls"][0]["user"] for each in (kept, redone)], [True, False])
        self.assertEqual(self.mkfan("trace", "r", "--failed").json["groups"], [])

    def test_a_scenario_scripts_tools_hooks_and_a_cut_reply(self):
        self.scripted_provider(lambda call: completion("2 + 3", finish="length"))
        checked = [{"when": "it is 5", "hook": "eq:sum:5", "then": "ok", "to": "END"},
                   {"when": "otherwise", "fail": True}]
        self.write_machine("adder.mkl", {"machine": "adder", "entry": "ask", "budget": 5, "states": {
            "ask": state("Give a sum.", "expr", goes_to("add")),
            "add": {"tool": "calc", "input": {"expr": "{{expr}}"}, "output": "sum", "gates": checked}}})
        self.write_machine("top.mkl", {"machine": "top", "entry": "work", "budget": 5, "states": {
            "work": {"call": "adder", "output": "sum", "gates": harness.END}}})
        self.mkfan("run", "top.mkl", "--run-id", "r", "--on-truncate", "report")
        script = self.mkfan("trace", "r", "work", "--as-test").out
        for line in ('calc: ["5"]', '"eq:sum:5": [true]', '"1": "truncated"'):
            self.assertIn(line, script)
        self.write("wrong.yaml", script.replace('calc: ["5"]', 'calc: ["6"]'))
        self.assert_says(self.mkfan("test", "top.mkl", "--script", "wrong.yaml", exits=1), "result: expected")
        self.write("typo.yaml", script.replace('state: "work"', "state: wrok"))
        self.assert_says(self.mkfan("test", "top.mkl", "--script", "typo.yaml", exits=2), "no state 'wrok'")

    def test_says_so_when_a_scenario_does_not_reproduce_the_branch(self):
        self.fake_provider()
        self.write_machine("map.mkl", harness.map_machine())
        self.write("schema.json", '{"type": "integer"}')
        self.mkfan("run", "map.mkl", *self.write_items(1), "--schema", "map=schema.json", "--run-id", "r", exits=4)
        self.assert_says(self.mkfan("trace", "r", "map/0", "--as-test", exits=1), "does not end as the branch did")

    def test_refuses_what_is_not_there(self):
        self.fake_provider()
        self.write_machine("map.mkl", harness.map_machine())
        self.mkfan("run", "map.mkl", *self.write_items(3), "--run-id", "r")
        for args, remedy in ((["r", "map/3"], "map/0 to map/2"), (["r", "map/-1"], "map/0 to map/2"),
                             (["r", "mpa/0"], "there is map/0"), (["r", "--as-test"], "needs a branch"),
                             (["r", "map/0", "--failed"], "whole run"), (["gone"], "gone")):
            self.assert_says(self.mkfan("trace", *args, exits=2), remedy)
