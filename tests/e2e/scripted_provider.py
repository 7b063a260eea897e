"""A provider in OpenAI's shape whose every answer comes from a Python function."""
import itertools
import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def _text_of(content):
    """Of a message in parts, the text that follows its pictures."""
    if isinstance(content, str):
        return content
    texts = list(itertools.takewhile(lambda part: "text" in part, reversed(content)))
    return "".join(part["text"] for part in reversed(texts))


@dataclass
class Call:
    path: str
    headers: dict  # With names in lower case.
    body: dict

    def _said(self, role):
        return "".join(_text_of(message["content"]) for message in self.body["messages"] if message["role"] == role)

    @property
    def system(self):
        return _text_of(self.body.get("system", "")) or self._said("system")

    @property
    def user(self):
        return self._said("user")

    @property
    def is_judge(self):
        return '"choice"' in self.system

    @property
    def is_probe(self):
        """Whether mkfan is asking if the provider works at all."""
        return not self.system


@dataclass
class Reply:
    status: int
    body: object  # Text and bytes are sent as they are, and anything else as JSON.
    headers: dict = field(default_factory=dict)


def completion(text, finish="stop", tokens=(10, 5)):
    return Reply(200, {"choices": [{"message": {"role": "assistant", "content": text}, "finish_reason": finish}],
                       "usage": {"prompt_tokens": tokens[0], "completion_tokens": tokens[1]}})


def error(status, message, headers=None, **fields):
    return Reply(status, {"error": {"message": message, **fields}}, headers or {})


class ScriptedProvider(ThreadingHTTPServer):
    """`answer(call)` gives a text, a Reply, or None to hang up. Each call has a thread, so it may block."""

    request_queue_size = 1024

    def __init__(self, answer, handler=None):
        super().__init__(("127.0.0.1", 0), handler or Handler)
        self.answer = answer
        self.calls = []
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        try:
            super().handle()
        except ConnectionError:
            pass  # Tests kill their clients.

    def do_POST(self):
        headers = {name.lower(): content for name, content in self.headers.items()}
        call = Call(self.path, headers, json.loads(self.rfile.read(int(headers["content-length"]))))
        self.server.calls.append(call)
        reply = self.server.answer(call)
        if reply is None:
            self.close_connection = True
        else:
            self.send(completion(reply) if isinstance(reply, str) else reply)

    def send(self, reply):
        body = reply.body if isinstance(reply.body, (str, bytes)) else json.dumps(reply.body)
        data = body if isinstance(body, bytes) else body.encode()
        self.send_response(reply.status)
        for name, content in {"Content-Type": "application/json", "Content-Length": len(data), **reply.headers}.items():
            self.send_header(name, str(content))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *args):
        pass
