"""Stand-ins for OpenAI's and Anthropic's batch APIs, which test_batch_providers.py holds to the official clients.

    provider = OpenAIBatches(lambda call: "yes")    # Answers lines and live calls, as for ScriptedProvider.
    provider.hold = True                            # Batches stay open.
    provider.after = lambda step: HANG_UP if step == "create" else None

A line's answer is a text, a Reply (an `error` fails the line) or None, with which it expires. The steps are upload,
create, poll, list, cancel, download and delete. `before` is called ahead of each, and `after` once it is done and
not yet answered. What either returns is sent instead, and the step is left undone if that was `before`.
"""
import itertools
import json
import re
import tempfile
import threading
import time
from dataclasses import dataclass, field
from datetime import datetime, timezone
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from scripted_provider import Call, Handler, Reply, ScriptedProvider, completion, error

PRICES = {"m": {"input": 1000.0, "output": 4000.0}}  # As in a config.
CALL_DOLLARS = 0.03  # For a live call of 10 tokens in and 5 out.
HANG_UP = Reply(0, "")
DAY = 86_400


class Refusal(Exception):
    def __init__(self, status, message, code=None):
        super().__init__(message)
        self.status, self.message, self.code = status, message, code


def require(condition, message, status=400, code=None):
    if not condition:
        raise Refusal(status, message, code)


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: dict  # With names in lower case.
    body: bytes

    @property
    def form(self):
        """The parts of a multipart body, by name: the file name if it has one, and the content."""
        boundary = re.fullmatch(r"multipart/form-data; boundary=(.+)", self.headers["content-type"])[1]
        parts = {}
        for part in (b"\r\n" + self.body).split(b"\r\n--" + boundary.encode())[1:-1]:
            head, _, content = part.partition(b"\r\n\r\n")
            names = dict(re.findall(r'; (name|filename)="(.*?)"', head.decode()))
            parts[names["name"]] = names.get("filename"), content
        return parts

    @property
    def json(self):
        require(self.headers.get("content-type") == "application/json", "The body must be JSON.")
        return json.loads(self.body)


@dataclass
class Batch:
    id: str
    lines: Path  # Each is the JSON of an id and a body.
    size: int = 0
    tokens: int = 0
    asked: dict = field(default_factory=dict)  # The fields of its creation.
    created: int = field(default_factory=lambda: int(time.time()))
    state: str = "open"  # Then cancelling; or completed, expired, cancelled or failed.
    polls: int = 0
    counts: dict = field(default_factory=lambda: dict.fromkeys(("succeeded", "errored", "canceled", "expired"), 0))
    results: dict = field(default_factory=dict)  # The ids of its files.
    refusal: Refusal = None

    @property
    def is_open(self):
        return self.state in ("open", "cancelling")


@dataclass
class File:
    name: str
    purpose: str
    path: Path


class BatchProvider(ScriptedProvider):
    """Lines and results are on disk, so with `keeps_requests` off it takes millions of lines."""

    def __init__(self, answer, key):
        self.key, self._answer = key, answer
        self.hold = False
        self.polls_to_end = 1  # A listing counts too.
        self.share_done = 0.5  # Of a batch that is cancelled.
        self.most_queued = None  # Tokens for OpenAI, and lines for Anthropic.
        self.most_listed = 1000  # On one page.
        self.before = self.after = lambda step: None
        self.keeps_requests = True

        self.dollars = 0.0
        self.lines = []  # The calls that batches have answered and billed. `calls` has the live ones.
        self.requests = []  # To the batch API.
        self.batches = {}  # All that were ever made.
        self.files = {}  # Those that have not been deleted.

        self.lock = threading.RLock()
        self._numbers = itertools.count(1)
        self._folder = tempfile.TemporaryDirectory(prefix="mkfan-batches-")
        super().__init__(lambda call: self._serve(call, 1.0), _BatchHandler)

    def close(self):
        super().close()
        self._folder.cleanup()

    @property
    def open_batches(self):
        with self.lock:
            return [batch for batch in self.batches.values() if batch.is_open]

    @property
    def sizes(self):
        """Of the batches that were taken, in order."""
        with self.lock:
            return [batch.size for batch in self.batches.values() if batch.state != "failed"]

    def end_all(self):
        """What time does to the batches that nobody asks about."""
        with self.lock:
            for batch in self.open_batches:
                self._end(batch)

    def respond(self, request):
        step, serve, names = self._route(request)
        if self.keeps_requests:
            self.requests.append(request)
        if instead := self.before(step):
            return instead
        try:
            self._check_headers(request.headers)
            with self.lock:
                reply = Reply(200, serve(request, *names))
        except Refusal as refusal:
            return Reply(refusal.status, self._complaint(refusal))
        return self.after(step) or reply

    def _route(self, request):
        for pattern, step, serve in self._routes():
            if match := re.fullmatch(pattern, f"{request.method} {request.path}"):
                return step, serve, match.groups()
        return "unknown", lambda request: require(False, "There is no such route.", 404), ()

    def _serve(self, call, share):
        reply = self._answer(call)
        reply = completion(reply) if isinstance(reply, str) else reply
        if reply is None:
            return None
        if reply.status != 200:
            return self._as_error(reply)
        usage, price = reply.body["usage"], PRICES["m"]
        with self.lock:
            self.dollars += share * (usage["prompt_tokens"] * price["input"]
                                     + usage["completion_tokens"] * price["output"]) / 1e6
        return Reply(200, self._as_answer(call, reply.body), reply.headers)

    def _new_path(self):
        return Path(self._folder.name, str(next(self._numbers)))

    def _store(self, name, purpose, content):
        path = self._new_path()
        path.write_bytes(content)
        self.files[f"file-{path.name}"] = File(name, purpose, path)
        return f"file-{path.name}"

    def _new_batch(self, prefix, **fields):
        path = self._new_path()
        return Batch(prefix + path.name, path, **fields)

    def _fill(self, batch, lines):
        """`lines` are pairs of an id and a body."""
        ids = set()
        with open(batch.lines, "w") as file:
            for custom_id, body in lines:
                require(re.fullmatch(r"[A-Za-z0-9_-]{1,64}", custom_id), "A custom_id is malformed.")
                require(custom_id not in ids, "A custom_id is repeated.", code="duplicate_custom_id")
                require(body.get("model") and body.get("messages") and not body.get("stream"), "A body is malformed.")
                ids.add(custom_id)
                file.write(json.dumps([custom_id, body]) + "\n")
                batch.tokens += (len(json.dumps(body["messages"])) + len(str(body.get("system", "")))) // 4
        require(0 < len(ids) <= self.most_lines, f"A batch takes 1 to {self.most_lines} requests.")
        batch.size = len(ids)

    def _look_at(self, batch):
        batch.polls += 1
        if batch.state == "cancelling" or (batch.is_open and not self.hold and batch.polls >= self.polls_to_end):
            self._end(batch)
        return self._describe(batch)

    def _end(self, batch):
        is_cancelled = batch.state == "cancelling"
        tried = int(batch.size * self.share_done) if is_cancelled else batch.size
        results = []
        with open(batch.lines) as lines:
            for index, (custom_id, body) in enumerate(map(json.loads, lines)):
                call = Call(self.live_path, {}, body)
                reply = self._serve(call, 0.5) if index < tried else None
                kind = ("canceled" if index >= tried else "expired" if reply is None
                        else "succeeded" if reply.status == 200 else "errored")
                if kind == "succeeded" and self.keeps_requests:
                    self.lines.append(call)
                batch.counts[kind] += 1
                results.append((kind, json.dumps(self._result(custom_id, kind, reply)).encode() + b"\n"))
        self._store_results(batch, results[1::2] + results[::2][::-1])
        batch.state = "cancelled" if is_cancelled else "expired" if batch.counts["expired"] else "completed"

    def _page(self, request, ids, cursor, describe, usual, most):
        limit = int(request.query.get("limit", usual))
        require(1 <= limit <= most, f"The limit is from 1 to {most}.")
        ids = ids[::-1]
        if cursor in request.query:
            require(request.query[cursor] in ids, "The cursor is unknown.")
            ids = ids[ids.index(request.query[cursor]) + 1:]
        shown = ids[:min(limit, self.most_listed)]
        return {"data": [describe(each) for each in shown], "has_more": len(shown) < len(ids),
                "first_id": shown[0] if shown else None, "last_id": shown[-1] if shown else None}


class OpenAIBatches(BatchProvider):
    protocol, live_path = "openai_compat", "/v1/chat/completions"
    most_lines, most_bytes = 50_000, 200_000_000

    @property
    def leftovers(self):
        """What is still kept of the user's data."""
        return list(self.files)

    def _routes(self):
        return [(r"POST /v1/files", "upload", self._upload),
                (r"GET /v1/files", "list", self._list_files),
                (r"GET /v1/files/([^/]+)/content", "download", lambda _, name: self._file(name).path.read_bytes()),
                (r"DELETE /v1/files/([^/]+)", "delete", self._delete),
                (r"POST /v1/batches", "create", self._create),
                (r"GET /v1/batches", "list", self._list),
                (r"GET /v1/batches/([^/]+)", "poll", lambda _, name: self._look_at(self._batch(name))),
                (r"POST /v1/batches/([^/]+)/cancel", "cancel", self._cancel)]

    def _check_headers(self, headers):
        require(headers.get("authorization") == f"Bearer {self.key}", "Incorrect API key.", 401, "invalid_api_key")

    def _complaint(self, refusal):
        return error(refusal.status, refusal.message, type="invalid_request_error", param=None, code=refusal.code).body

    def _as_error(self, reply):
        return reply

    def _as_answer(self, call, body):
        usage = body["usage"]
        return {"id": "chatcmpl-1", "object": "chat.completion", "created": 1, "model": call.body["model"],
                "choices": [{"index": 0, **body["choices"][0]}],
                "usage": {**usage, "total_tokens": usage["prompt_tokens"] + usage["completion_tokens"]}}

    def _file(self, name):
        require(name in self.files, f"No such file: {name}", 404)
        return self.files[name]

    def _batch(self, name):
        require(name in self.batches, f"No such batch: {name}", 404)
        return self.batches[name]

    def _describe_file(self, name):
        file = self.files[name]
        return {"id": name, "object": "file", "bytes": file.path.stat().st_size, "filename": file.name,
                "created_at": int(file.path.stat().st_mtime), "purpose": file.purpose, "status": "processed"}

    def _upload(self, request):
        form = request.form
        name, content = form["file"]
        require(form["purpose"][1] == b"batch" and name.endswith(".jsonl"), "A batch's file must be .jsonl.")
        require(len(content) <= self.most_bytes, "The file is too large.", 413)
        return self._describe_file(self._store(name, "batch", content))

    def _list_files(self, request):
        ids = [name for name, file in self.files.items() if request.query.get("purpose") in (None, file.purpose)]
        return {"object": "list", **self._page(request, ids, "after", self._describe_file, 10_000, 10_000)}

    def _delete(self, _, name):
        self._file(name).path.unlink()
        del self.files[name]
        return {"id": name, "object": "file", "deleted": True}

    def _read_input(self, file, endpoint):
        models = set()
        with open(file.path, "rb") as lines:
            for line in map(json.loads, lines):
                require(line.keys() == {"custom_id", "method", "url", "body"}, "A line is malformed.")
                require((line["method"], line["url"]) == ("POST", endpoint), "A URL differs.", code="invalid_url")
                models.add(line["body"].get("model"))
                require(len(models) == 1, "A batch takes one model.", code="mismatched_model")
                yield line["custom_id"], line["body"]

    def _create(self, request):
        """What is wrong with the file fails the batch, and not its creation."""
        asked = request.json
        require(asked.keys() - {"metadata"} == {"input_file_id", "endpoint", "completion_window"}, "Wrong fields.")
        require((asked["endpoint"], asked["completion_window"]) == (self.live_path, "24h"), "Wrong values.")
        labels = asked.get("metadata") or {}
        require(len(labels) <= 16 and all(len(name) <= 64 and len(text) <= 512 for name, text in labels.items()),
                "The metadata is too large.")
        file = self._file(asked["input_file_id"])
        batch = self._new_batch("batch_", asked=asked)
        answer = {**self._describe(batch), "status": "validating"}
        try:
            self._fill(batch, self._read_input(file, asked["endpoint"]))
            queued = batch.tokens + sum(each.tokens for each in self.open_batches)
            require(queued <= (self.most_queued or queued),
                    f"Enqueued token limit reached for m. Limit: {self.most_queued or 0:,} enqueued tokens.",
                    code="token_limit_exceeded")
        except Refusal as refusal:
            batch.state, batch.refusal = "failed", refusal
        self.batches[batch.id] = batch
        return answer

    def _list(self, request):
        page = self._page(request, list(self.batches), "after", lambda name: self._look_at(self.batches[name]), 20, 100)
        return {"object": "list", **page}

    def _cancel(self, _, name):
        batch = self._batch(name)
        require(batch.is_open, f"Cannot cancel a batch that is {batch.state}.", 409)
        batch.state = "cancelling"
        return self._describe(batch)

    def _describe(self, batch):
        done, refusal = batch.counts["succeeded"], batch.refusal
        problems = refusal and {"object": "list", "data": [{"code": refusal.code, "message": refusal.message}]}
        return {**batch.asked, "id": batch.id, "object": "batch", "created_at": batch.created, "errors": problems,
                "status": "in_progress" if batch.state == "open" else batch.state,
                "output_file_id": batch.results.get("output"), "error_file_id": batch.results.get("error"),
                "request_counts": {"total": 0 if refusal else batch.size, "completed": done,
                                   "failed": sum(batch.counts.values()) - done}}

    def _result(self, custom_id, kind, reply):
        code = {"expired": "batch_expired", "canceled": "batch_cancelled"}.get(kind)
        return {"id": "batch_req_1", "custom_id": custom_id,
                "response": reply and {"status_code": reply.status, "request_id": "1", "body": reply.body},
                "error": code and {"code": code, "message": "The request was not run."}}

    def _store_results(self, batch, results):
        for name in "output", "error":
            if content := b"".join(line for kind, line in results if (kind == "succeeded") == (name == "output")):
                batch.results[name] = self._store(f"{batch.id}_{name}.jsonl", "batch_output", content)


class AnthropicBatches(BatchProvider):
    protocol, live_path = "anthropic", "/v1/messages"
    most_lines, most_bytes = 100_000, 256_000_000
    _ERRORS = {400: "invalid_request_error", 401: "authentication_error", 404: "not_found_error",
               413: "request_too_large", 429: "rate_limit_error", 500: "api_error", 529: "overloaded_error"}
    _STOPS = {"stop": "end_turn", "length": "max_tokens", "content_filter": "refusal"}

    @property
    def leftovers(self):
        """What is still kept of the user's data."""
        return [name for name, batch in self.batches.items() if batch.lines.exists()]

    def _routes(self):
        return [(r"POST /v1/messages/batches", "create", self._create),
                (r"GET /v1/messages/batches", "list", self._list),
                (r"GET /v1/messages/batches/([^/]+)", "poll", lambda _, name: self._look_at(self._batch(name))),
                (r"GET /v1/messages/batches/([^/]+)/results", "download", self._download),
                (r"POST /v1/messages/batches/([^/]+)/cancel", "cancel", self._cancel),
                (r"DELETE /v1/messages/batches/([^/]+)", "delete", self._delete)]

    def _check_headers(self, headers):
        key = headers.get("x-api-key") or headers.get("authorization", "").removeprefix("Bearer ")
        require(key == self.key, "invalid x-api-key", 401)
        require("anthropic-version" in headers, "anthropic-version: header is required")

    def _complaint(self, refusal):
        return {"type": "error", "error": {"type": self._ERRORS[refusal.status], "message": refusal.message}}

    def _as_error(self, reply):
        refusal = Refusal(reply.status, reply.body["error"]["message"])
        return Reply(reply.status, self._complaint(refusal), reply.headers)

    def _as_answer(self, call, body):
        choice, usage = body["choices"][0], body["usage"]
        return {"id": "msg_1", "type": "message", "role": "assistant", "model": call.body["model"],
                "content": [{"type": "text", "text": choice["message"]["content"]}],
                "stop_reason": self._STOPS[choice["finish_reason"]], "stop_sequence": None,
                "usage": {"input_tokens": usage["prompt_tokens"], "output_tokens": usage["completion_tokens"]}}

    def _batch(self, name):
        require(name in self.leftovers, f"No such batch: {name}", 404)
        return self.batches[name]

    def _create(self, request):
        require(len(request.body) <= self.most_bytes, "The request is too large.", 413)
        asked = request.json
        require(asked.keys() == {"requests"}, "Extra inputs are not permitted.")
        for line in asked["requests"]:
            require(line.keys() == {"custom_id", "params"}, "A request is malformed.")
            require(line["params"].get("max_tokens", 0) >= 1, "max_tokens: Field required")
        batch = self._new_batch("msgbatch_")
        self._fill(batch, ((line["custom_id"], line["params"]) for line in asked["requests"]))
        queued = batch.size + sum(each.size for each in self.open_batches)
        require(queued <= (self.most_queued or queued), "Too many batch requests are in the processing queue.", 429)
        self.batches[batch.id] = batch
        return self._describe(batch)

    def _list(self, request):
        return self._page(request, self.leftovers, "after_id", lambda name: self._look_at(self.batches[name]), 20, 1000)

    def _download(self, _, name):
        batch = self._batch(name)
        require(not batch.is_open, "The batch has not ended.")
        return self.files[batch.results["all"]].path.read_bytes()

    def _cancel(self, _, name):
        batch = self._batch(name)
        require(batch.is_open, "The batch has ended.")
        batch.state = "cancelling"
        return self._describe(batch)

    def _delete(self, _, name):
        batch = self._batch(name)
        require(not batch.is_open, "The batch has not ended.")
        batch.lines.unlink()
        self.files.pop(batch.results["all"]).path.unlink()
        return {"id": name, "message_batch_id": name, "type": "message_batch_deleted"}

    def _describe(self, batch):
        def stamp(seconds):
            return datetime.fromtimestamp(seconds, timezone.utc).strftime("%Y-%m-%dT%H:%M:%S.%fZ")

        return {"id": batch.id, "type": "message_batch",
                "processing_status": {"open": "in_progress", "cancelling": "canceling"}.get(batch.state, "ended"),
                "created_at": stamp(batch.created), "expires_at": stamp(batch.created + DAY),
                "request_counts": {"processing": batch.size if batch.is_open else 0, **batch.counts},
                "results_url": None if batch.is_open else f"{self.url}/v1/messages/batches/{batch.id}/results"}

    def _result(self, custom_id, kind, reply):
        detail = {"message" if kind == "succeeded" else "error": reply.body} if reply else {}
        return {"custom_id": custom_id, "result": {"type": kind, **detail}}

    def _store_results(self, batch, results):
        batch.results["all"] = self._store(batch.id, "results", b"".join(line for _, line in results))


class _BatchHandler(Handler):
    def do_POST(self):
        url = urlsplit(self.path)
        if url.path == self.server.live_path:
            return super().do_POST()
        headers = {name.lower(): content for name, content in self.headers.items()}
        length = int(headers.get("content-length", 0))
        request = Request(self.command, url.path, dict(parse_qsl(url.query)), headers, self.rfile.read(length))
        reply = self.server.respond(request) if len(request.body) == length else HANG_UP
        if reply is HANG_UP:
            self.close_connection = True
        else:
            self.send(reply)

    do_GET = do_DELETE = do_POST
