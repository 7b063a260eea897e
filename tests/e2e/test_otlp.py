"""OTLP traces, as a strict collector on loopback receives them."""
import json
import signal
import threading
from http.server import BaseHTTPRequestHandler

import harness
from scripted_provider import Reply, ScriptedProvider, completion, error

SECRET = "a customer's secret"
SPAN_KEYS = {"traceId", "spanId", "parentSpanId", "name", "kind", "startTimeUnixNano", "endTimeUnixNano",
             "attributes", "status"}


def plain(any_value):
    """Fails unless the value has the JSON type that the protocol gives to its kind."""
    ((kind, content),) = any_value.items()
    types = {"stringValue": str, "intValue": str, "doubleValue": float, "boolValue": bool, "arrayValue": dict}
    assert isinstance(content, types[kind]), any_value
    if kind == "arrayValue":
        return [plain(each) for each in content["values"]]
    return int(content) if kind == "intValue" else content


def attributes_of(message):
    return {pair["key"]: plain(pair["value"]) for pair in message["attributes"]}


def fields_of(data):
    """A Protobuf message as {field number: [values]}, where a value is a number or bytes."""
    def varint():
        nonlocal data
        length = next(index for index, byte in enumerate(data) if byte < 128) + 1
        number, data = sum((byte & 127) << 7 * index for index, byte in enumerate(data[:length])), data[length:]
        return number

    fields = {}
    while data:
        number, kind = divmod(varint(), 8)
        content = 8 if kind == 1 else varint()
        if kind != 0:
            content, data = data[:content], data[content:]
        fields.setdefault(number, []).append(content)
    return fields


class TakesOnlyProtobuf(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        taken = self.headers["Content-Type"] == "application/x-protobuf"
        self.server.calls += [body] if taken else []
        self.send_response(200 if taken else 415)
        self.end_headers()

    def log_message(self, *args):
        pass


class Traces(harness.TestCase):
    def setUp(self):
        super().setUp()
        self.write_machine("map.mkl", harness.map_machine())
        self.scripted_provider(lambda call: error(400, f"bad: {SECRET}") if "i0000001" in call.user else SECRET)

    def collect(self, answer=lambda call: Reply(200, {})):
        self.collector = ScriptedProvider(answer)
        self.addCleanup(self.collector.close)
        self.env["OTEL_EXPORTER_OTLP_ENDPOINT"] = self.collector.url

    def run_rows(self, rows, *flags, **variables):
        return self.mkfan("run", "map.mkl", *self.write_items(rows, SECRET), *flags, exits=4, env=variables)

    def spans(self):
        """Each with its attributes, and those of its resource, among its own keys."""
        found = []
        for request in self.collector.calls:
            self.assertEqual((request.path, request.headers["content-type"]), ("/v1/traces", "application/json"))
            (resource,) = request.body["resourceSpans"]
            for span in resource["scopeSpans"][0]["spans"]:
                self.assertLessEqual(set(span), SPAN_KEYS)
                self.assertRegex(span["traceId"] + " " + span["spanId"], "^[0-9a-f]{32} [0-9a-f]{16}$")
                self.assertRegex(span["startTimeUnixNano"], r"^\d{19}$")
                self.assertLessEqual(span["startTimeUnixNano"], span["endTimeUnixNano"])
                found.append({**span, **attributes_of(span), **attributes_of(resource["resource"])})
        return found

    def test_a_span_counts_cached_input(self):
        reply = completion("ok")
        reply.body["usage"]["prompt_tokens_details"] = {"cached_tokens": 6, "cache_write_tokens": 3}
        self.scripted_provider(lambda call: reply)
        self.collect()
        self.mkfan("run", "map.mkl", *self.write_items(1))
        (chat,) = [span for span in self.spans() if span["name"] == "chat m"]
        self.assertEqual([chat[f"gen_ai.usage.cache_{use}.input_tokens"] for use in ("read", "creation")], [6, 3])

    def test_a_branch_is_a_trace_with_a_span_for_each_attempt_and_no_text(self):
        self.collect()
        self.run_rows(3, "--run-id", "r", OTEL_EXPORTER_OTLP_HEADERS="Authorization=Bearer%20t=1, team=a",
                      OTEL_RESOURCE_ATTRIBUTES="zone=north")
        spans = {(span.get("mkfan.branch"), span["name"]): span for span in self.spans()}
        self.assertEqual(len(spans), 7)
        root, chat = spans["map/2", "invoke_workflow map"], spans["map/2", "chat m"]
        self.assertEqual((chat["traceId"], chat["parentSpanId"]), (root["traceId"], root["spanId"]))
        expected = {"kind": 3, "gen_ai.operation.name": "chat", "gen_ai.provider.name": "test",
                    "gen_ai.request.model": "m", "gen_ai.usage.input_tokens": 10, "gen_ai.usage.output_tokens": 5,
                    "gen_ai.response.finish_reasons": ["stop"], "mkfan.run": "r", "service.name": "mkfan",
                    "zone": "north", "status": None}
        self.assertEqual({key: chat.get(key) for key in expected}, expected)
        self.assertEqual([(spans["map/1", name]["status"]["code"], spans["map/1", name]["error.type"])
                          for name in ("chat m", "invoke_workflow map")], [(2, "400"), (2, "provider-error")])
        self.assertEqual(self.collector.calls[0].headers["authorization"], "Bearer t=1")
        sent = json.dumps([request.body for request in self.collector.calls])
        self.assertNotIn(SECRET, sent)
        self.assertNotIn(harness.KEY, sent)

    def test_sends_prompts_and_replies_when_asked(self):
        self.collect()
        self.run_rows(2, OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT="true")
        chats = {span["mkfan.branch"]: span for span in self.spans() if span["name"] == "chat m"}
        for key in ("gen_ai.input.messages", "gen_ai.output.messages"):
            self.assertIn(SECRET, json.loads(chats["map/0"][key])[0]["parts"][0]["content"])
        self.assertIn(SECRET, chats["map/1"]["status"]["message"])

    def test_workers_send_their_own_spans(self):
        self.collect()
        cluster = self.cluster(workers=2)
        self.run_rows(40, *cluster.flags)
        for worker in cluster.workers.values():
            worker.signal(signal.SIGTERM)
            worker.wait()
        chats = [span for span in self.spans() if span["name"] == "chat m"]
        self.assertCountEqual([span["mkfan.branch"] for span in chats], [f"map/{index}" for index in range(40)])
        self.assertLessEqual({span["service.instance.id"] for span in chats}, {"w0", "w1"})

    def test_samples_whole_branches(self):
        self.collect()
        self.run_rows(200, OTEL_TRACES_SAMPLER="parentbased_traceidratio", OTEL_TRACES_SAMPLER_ARG="0.5")
        spans = [span for span in self.spans() if "mkfan.branch" in span]
        roots = [span["spanId"] for span in spans if "parentSpanId" not in span]
        self.assertCountEqual(roots, [span["parentSpanId"] for span in spans if "parentSpanId" in span])
        self.assertTrue(40 < len(roots) < 160, len(roots))

    def test_tries_again_only_when_the_protocol_allows(self):
        for status, requests in ((503, 2), (400, 1)):
            replies = iter([Reply(status, {}), Reply(200, {})])
            self.collect(lambda call, replies=replies: next(replies))
            ran = self.run_rows(2, OTEL_BSP_SCHEDULE_DELAY="3600000")
            self.assertEqual(len(self.collector.calls), requests)
            self.assertEqual("5 of 5 spans did not reach" in ran.err, status == 400, ran.err)

    def test_speaks_protobuf_when_asked_and_says_so_to_a_415(self):
        self.collect()
        self.collector.RequestHandlerClass = TakesOnlyProtobuf
        self.assert_says(self.run_rows(2), "set OTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf")
        self.run_rows(2, OTEL_EXPORTER_OTLP_PROTOCOL="http/protobuf")
        scopes = [fields_of(fields_of(fields_of(body)[1][0])[2][0]) for body in self.collector.calls]
        spans = [fields_of(span) for scope in scopes for span in scope[2]]
        self.assertEqual([(len(span[1][0]), len(span[2][0])) for span in spans], [(16, 8)] * 5)
        (answered,) = [span for span in spans if span[5] == [b"chat m"] and 15 not in span]
        attributes = {pair[1][0]: fields_of(pair[2][0]) for pair in map(fields_of, answered[9])}
        self.assertEqual(attributes[b"gen_ai.usage.input_tokens"], {3: [10]})

    def test_a_collector_that_hangs_costs_only_spans(self):
        never = threading.Event()
        self.addCleanup(never.set)
        self.collect(lambda call: never.wait() and None)
        ran = self.run_rows(100, OTEL_BSP_MAX_QUEUE_SIZE="8", OTEL_EXPORTER_OTLP_TIMEOUT="3600000")
        self.assertEqual(ran.json["branches"]["ok"], 99)
        self.assertIn("201 of 201 spans did not reach", ran.err)

    def test_sends_nothing_when_switched_off_or_set_up_wrongly(self):
        self.collect()
        for name, content, warns in (("OTEL_SDK_DISABLED", "TRUE", False), ("OTEL_TRACES_EXPORTER", "none", False),
                                     ("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc", True),
                                     ("OTEL_EXPORTER_OTLP_HEADERS", "key=hidden%0d%0aHost: x", True),
                                     ("OTEL_BSP_MAX_QUEUE_SIZE", "many", True)):
            ran = self.run_rows(2, **{name: content})
            self.assertEqual(f"no traces will be sent: {name} must be" in ran.err, warns, ran.err)
            self.assertNotIn("hidden", ran.err)
        self.assertEqual(self.collector.calls, [])
