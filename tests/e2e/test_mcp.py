"""`mkfan mcp`, through the official TypeScript client and line by line."""
import json
import queue
import re
import signal
import subprocess
import threading

import harness
from harness import CALL_TOKENS, END
from scripted_provider import error

APPROVAL = str(harness.SOURCE_DIR / "machines/examples/approval.mkl")
MODERN = {"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}}


def echo(call):
    return ",".join(re.findall(r"ECHO\[(?:<data-\w+>\n)?(\w+)", call.user)) or "ok"


def rows(count):
    return {"items": [{"id": each, "text": "text"} for each in harness.ids(count)]}


class Client:
    def __init__(self, test, *flags):
        self.popen = subprocess.Popen([harness.MKFAN, "mcp", *map(str, flags)], cwd=test.dir, env=test.env,
                                      stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        test.addCleanup(self.popen.__exit__, None, None, None)
        test.addCleanup(self.popen.kill)
        self.lines, self.notifications, self.last_id = queue.Queue(), [], 0
        threading.Thread(target=lambda: [self.lines.put(line) for line in self.popen.stdout], daemon=True).start()

    def write(self, line):
        self.popen.stdin.write(line + b"\n")
        self.popen.stdin.flush()

    def read(self):
        return json.loads(self.lines.get(timeout=harness.PATIENCE_SECONDS))

    def send(self, method, **params):
        self.last_id += 1
        self.write(json.dumps({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}).encode())
        return self.last_id

    def reply(self):
        while "id" not in (message := self.read()):
            self.notifications.append(message["params"])
        return message

    def request(self, method, **params):
        sent, reply = self.send(method, **params), self.reply()
        assert reply["id"] == sent, reply
        return reply

    def call(self, tool, is_error=False, **arguments):
        result = self.request("tools/call", name=tool, arguments=arguments)["result"]
        assert result["isError"] == is_error, result
        assert json.loads(result["content"][0]["text"]) == result["structuredContent"]
        return result["structuredContent"]

    def ended(self, run):
        return harness.wait_for(
            lambda: (status := self.call("status", run=run, wait_seconds=30))["status"] != "running" and status, run)


class McpCase(harness.TestCase):
    def setUp(self):
        super().setUp()
        self.write_machine("map.mkl", harness.map_machine())

    def held_provider(self):
        """Answers only once `self.release` is set."""
        self.release = threading.Event()
        self.addCleanup(self.release.set)
        return self.scripted_provider(lambda call: self.release.wait() and echo(call))


class OfficialClient(McpCase):
    def converse(self, mode):
        peers = harness.SOURCE_DIR / "tests/peers"
        self.assertTrue((peers / "node_modules/@modelcontextprotocol/client").exists(), "npm ci --prefix tests/peers")
        later_run = threading.Event()
        self.addCleanup(later_run.set)
        answered = []

        def answer(call):
            if "stuck" in call.user:
                later_run.wait()
            answered.append(call)
            if len(answered) > 3:
                later_run.set()
            return echo(call)

        self.scripted_provider(answer)
        seen = self.spawn("node", peers / "mcp_client.mjs", harness.MKFAN, mode).wait().json
        self.assertEqual(set(seen["tools"]), {"run", "resume", "check", "list_machines", "describe_machine", "submit",
                                              "status", "trace", "score", "diff", "review", "cancel"})
        self.assertTrue(seen["progress"])
        self.assertEqual(seen["check"], {"ok": True, "diagnostics": []})
        self.assertEqual(seen["run"]["result"], ["0", "1", "2"])
        self.assertTrue(seen["cancelled"])
        self.assertEqual(seen["status"]["result"], ["0", "1"])
        self.assertEqual(seen["trace"]["calls"][0]["reply"], "1")
        return seen["version"]

    def test_with_the_handshake(self):
        self.assertEqual(self.converse("legacy"), "2025-11-25")

    def test_without_one(self):
        self.assertEqual(self.converse("auto"), "2026-07-28")


class Protocol(McpCase):
    def test_versions(self):
        client = Client(self)
        for asked, given in ("2024-11-05", "2024-11-05"), ("1999-01-01", "2025-11-25"):
            self.assertEqual(client.request("initialize", protocolVersion=asked)["result"]["protocolVersion"], given)
        self.assertEqual(client.request("tools/list", _meta=MODERN)["result"]["resultType"], "complete")
        refusal = client.request("tools/list", _meta={**MODERN, "io.modelcontextprotocol/protocolVersion": "2099"})
        self.assertEqual((refusal["error"]["code"], refusal["error"]["data"]["requested"]), (-32022, "2099"))

    def test_a_bad_message_is_answered_and_the_server_goes_on(self):
        client = Client(self)
        for line, code in ((b"{", -32700), (b'"\xff"', -32700), (b"[" * 9999, -32700), (b"[]", -32600),
                           (b'{"jsonrpc": "2.0", "id": null, "method": "ping"}', -32600),
                           (b" " * (33 << 20), -32600)):
            client.write(line)
            refusal = client.read()
            self.assertEqual((refusal["error"]["code"], "id" in refusal), (code, False))
        client.write(b'\r\n{"jsonrpc": "2.0", "method": "notifications/unheard-of"}')
        self.assertEqual(client.request("resources/list")["error"]["code"], -32601)
        self.assertEqual(client.request("tools/call", name="nothing")["error"]["code"], -32602)
        self.assertEqual(client.request("tools/list", cursor="x")["error"]["code"], -32602)
        self.assertEqual(client.request("ping")["result"], {})

    def test_a_script_may_close_its_pipe_at_once(self):
        line = json.dumps({"jsonrpc": "2.0", "id": "a", "method": "tools/call", "params": {"name": "list_machines"}})
        machines = self.mkfan("mcp", stdin=line).json["result"]["structuredContent"]["machines"]
        self.assertEqual(machines, self.mkfan("machines").json)


class Machines(McpCase):
    def test_check_and_describe(self):
        client = Client(self)
        text = client.call("describe_machine", name="map")["text"]
        self.assertEqual(text, (self.dir / "map.mkl").read_text())
        checked = client.call("check", source=text.replace('"END"', '"EDN"'))
        self.assertFalse(checked["ok"])
        self.assertIn("unknown-state", [each["code"] for each in checked["diagnostics"]])

    def test_refusals_spend_nothing_and_show_no_key(self):
        provider = self.scripted_provider(echo)
        self.write(".env", "SECRET: [hush\n")
        (self.home / "rows.txt").write_text("hush\n")
        client = Client(self)
        for arguments, cause in (({}, "exactly one machine"), ({"path": "mapp"}, "did you mean 'map'"),
                                 ({"path": ".env"}, "not a .mkl file"), ({"path": "map", "input": {}}, "input"),
                                 ({"path": "map", "cost_budget": "5"}, "cost_budget"),
                                 ({"path": "map", "inputs": {"a." * 999: 1}}, "nested too deeply"),
                                 ({"path": "map", "input_files": {"items": "../home/rows.txt"}}, "'..'"),
                                 ({"path": "map", "input_files": {"items": "-"}}, "no such file")):
            with self.subTest(cause):
                refusal = client.call("run", is_error=True, **arguments)
                self.assertIn(cause, refusal["error"])
                self.assertNotIn("hush", json.dumps(refusal))
        self.assertEqual(provider.calls, [])


class Runs(McpCase):
    def test_a_source_runs_over_a_file(self):
        self.scripted_provider(echo)
        self.write_items(50)
        ran = Client(self).call("run", source=json.dumps(harness.map_machine()), input_files={"items": "items.jsonl"})
        self.assertEqual(ran["result"], harness.ids(50))
        self.assertEqual(ran, self.mkfan("result", ran["run"]).json)

    def test_a_cost_budget_suspends_and_cannot_pass_the_operators(self):
        provider = self.scripted_provider(echo)
        client = Client(self, "--max-tokens", 6 * CALL_TOKENS)
        first = client.call("run", path="map", inputs=rows(9), cost_budget=2 * CALL_TOKENS)
        self.assertEqual((first["status"], first["error"], len(provider.calls)), ("suspended", "cost-exhausted", 2))
        client.call("resume", checkpoint=first["checkpoint"])
        self.assertEqual(len(provider.calls), 2)
        client.call("resume", checkpoint=first["checkpoint"], cost_budget=10_000)
        self.assertEqual(len(provider.calls), 6)
        self.assertEqual(Client(self).call("resume", checkpoint=first["checkpoint"], cost_budget=10_000)["result"],
                         harness.ids(9))
        self.assertEqual(len(provider.calls), 9)

    def test_an_escalation_waits_for_its_answer(self):
        self.scripted_provider(echo)
        client = Client(self)
        asked = client.call("run", path=APPROVAL, inputs={"amount": 250}, hitl=True)
        self.assertEqual((asked["status"], asked["reply_to"]), ("suspended", "decision"))
        client.call("resume", is_error=True, checkpoint=asked["checkpoint"])
        done = client.call("resume", checkpoint=asked["checkpoint"], inputs={"decision": "approve"})
        self.assertEqual([step["state"] for step in done["trace"]], ["assess", "record", "grant"])

    def test_a_checkpoint_file_resumes(self):
        self.scripted_provider(echo)
        self.mkfan("run", APPROVAL, "--config", "config/runtime.yaml", "--hitl", "--set", "amount=250",
                   "--checkpoint", "saved.json", exits=3)
        done = Client(self).call("resume", checkpoint="saved.json", inputs={"decision": "decline"})
        self.assertEqual(done["trace"][-1]["state"], "decline")

    def test_failures_show(self):
        self.scripted_provider(lambda call: error(400, "too long") if "i0000001" in call.user else echo(call))
        client = Client(self)
        ran = client.call("run", path="map", inputs=rows(3))
        self.assertEqual(ran["failures"], 1)
        self.assertEqual(client.call("trace", run=ran["run"], failed=True)["failures"][0]["branches"], ["map/1"])
        failing = harness.map_machine(gates=[{"when": "no", "hook": "always_true", "fail": True}, *END])
        halted = client.call("run", is_error=True, source=json.dumps(failing), inputs=rows(1))
        self.assertEqual(halted["error"], "gate-fail")

    def test_a_long_result_says_what_it_leaves_out(self):
        self.scripted_provider(lambda call: "x" * 100_000)
        client = Client(self)
        self.assertIn("trace", client.call("run", path="map", inputs=rows(3))["omitted"])
        ran = client.call("run", path="map", inputs=rows(6))
        self.assertEqual((ran.get("result"), len(ran["result_start"])), (None, 500_000))


class LongRuns(McpCase):
    def start_held(self, provider, client):
        sent = client.send("tools/call", name="run", arguments={"path": "map", "inputs": rows(40)},
                           _meta={"progressToken": "p"})
        harness.wait_for(lambda: len(provider.calls) == 2, "two calls in flight")
        return sent, re.match(r"run (\S+):", client.read()["params"]["message"])[1]

    def test_progress_rises_while_other_requests_are_answered(self):
        provider, client = self.held_provider(), Client(self, "--concurrency", 2)
        self.start_held(provider, client)
        harness.wait_for(lambda: client.request("ping") and client.call("status")["runs"][0]["progress"], "a fan-out")
        self.release.set()
        self.assertEqual(client.reply()["result"]["structuredContent"]["result"], harness.ids(40))
        progress = [each["progress"] for each in client.notifications]
        self.assertEqual(progress, sorted(set(progress)))

    def test_a_cancelled_request_gets_no_reply_and_keeps_what_it_paid_for(self):
        provider, client = self.held_provider(), Client(self, "--concurrency", 2)
        sent, run = self.start_held(provider, client)
        client.write(json.dumps({"jsonrpc": "2.0", "method": "notifications/cancelled",
                                 "params": {"requestId": sent}}).encode())
        harness.wait_for(lambda: "stopping" in str(client.call("status", run=run)["notes"]), "the stop")
        self.release.set()
        self.assertEqual((client.ended(run)["error"], len(provider.calls)), ("interrupted", 2))
        self.assertEqual(client.call("resume", checkpoint=run)["result"], harness.ids(40))
        self.assertEqual(len(provider.calls), 40)

    def test_a_submitted_run_is_suspended_when_the_server_ends(self):
        for end in (lambda popen: popen.stdin.close()), (lambda popen: popen.send_signal(signal.SIGTERM)):
            provider, client = self.held_provider(), Client(self, "--concurrency", 2)
            run = client.call("submit", path="map", inputs=rows(40))["run"]
            harness.wait_for(lambda: len(provider.calls) == 2, "two calls in flight")
            end(client.popen)
            harness.wait_for(lambda: "stopping" in self.mkfan("status", run).out, "the stop")
            self.release.set()
            self.assertEqual(client.popen.wait(harness.PATIENCE_SECONDS), 0)
            self.assertEqual(self.mkfan("resume", run).json["result"], harness.ids(40))
            self.assertEqual(len(provider.calls), 40)

    def test_cancel_halts_a_submitted_run(self):
        self.held_provider()
        client = Client(self, "--concurrency", 2)
        run = client.call("submit", path="map", inputs=rows(40))["run"]
        client.call("cancel", run=run)
        harness.wait_for(lambda: "cancelled" in str(client.call("status", run=run)), "the stop")
        self.release.set()
        self.assertEqual(client.ended(run)["error"], "cancelled")

    def test_on_a_cluster_a_run_outlives_the_server(self):
        self.scripted_provider(echo)
        cluster = self.cluster()
        client = Client(self, *cluster.flags)
        submitted = client.call("submit", path="map", inputs=rows(20))
        self.assertIn("no worker", submitted["note"])
        client.popen.kill()
        cluster.add_workers(1)
        client = Client(self, *cluster.flags)
        self.assertEqual(client.ended(submitted["run"])["result"], harness.ids(20))
        self.assertEqual(client.call("run", path="map", inputs=rows(3))["result"], harness.ids(3))
