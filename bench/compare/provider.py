"""OpenAI's chat and batch APIs on loopback, and the books at /books. It prints its port."""
import argparse
import email
import itertools
import json
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from compare.books import Bookkeeper, Refusal
from compare.model import Fault, Json

BATCH_PRICE_SHARE = 0.5


class Provider(ThreadingHTTPServer):
    request_queue_size = 1024

    def __init__(self, keeper: Bookkeeper, latency: float) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self._keeper, self._latency = keeper, latency
        self._files: dict[str, bytes] = {}
        self._batches: dict[str, Json] = {}
        self._numbers = itertools.count(1)

    def respond(self, method: str, path: str, content_type: str, body: bytes) -> Json | bytes:
        match method, *path.removeprefix("/v1").split("/")[1:]:
            case "POST", "chat", "completions":
                completion = self._keeper.complete(json.loads(body))
                time.sleep(self._latency)
                return completion
            case "POST", "files":
                form = email.message_from_bytes(f"Content-Type: {content_type}\r\n\r\n".encode() + body)
                content = next(part for part in form.walk() if part.get_filename()).get_payload(decode=True)
                assert isinstance(content, bytes)
                return self._describe(self._store(content))
            case "GET", "files", name:
                return self._describe(name)
            case "GET", "files", name, "content":
                return self._files[name]
            case "DELETE", "files", name:
                del self._files[name]
                return {"id": name, "object": "file", "deleted": True}
            case "POST", "batches":
                return self._run_batch(json.loads(body))
            case "GET", "batches", name:
                return self._batches[name]
            case "GET", "books":
                return asdict(self._keeper.books)
        raise Refusal(404, "unknown_url", f"Unknown request URL: {method} {path}.")

    def _store(self, content: bytes) -> str:
        name = f"file-{next(self._numbers)}"
        self._files[name] = content
        return name

    def _describe(self, name: str) -> Json:
        return {"id": name, "object": "file", "bytes": len(self._files[name]), "filename": f"{name}.jsonl",
                "created_at": int(time.time()), "purpose": "batch", "status": "processed"}

    def _run_batch(self, asked: Json) -> Json:
        """The batch has ended by its first poll."""
        lines = [json.loads(line) for line in self._files[asked["input_file_id"]].splitlines()]
        results = [{"id": line["custom_id"], "custom_id": line["custom_id"], "error": None,
                    "response": {"status_code": 200, "body": self._keeper.complete(line["body"], BATCH_PRICE_SHARE)}}
                   for line in lines]
        name, now = f"batch_{next(self._numbers)}", int(time.time())
        counts = {"total": len(lines), "completed": 0, "failed": 0}
        batch = {**asked, "id": name, "object": "batch", "created_at": now, "status": "in_progress",
                 "request_counts": counts}
        self._batches[name] = {**batch, "status": "completed", "completed_at": now,
                               "request_counts": {**counts, "completed": len(lines)},
                               "output_file_id": self._store("\n".join(map(json.dumps, results)).encode() + b"\n")}
        return batch


class Handler(BaseHTTPRequestHandler):
    server: Provider
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(ConnectionError):  # Clients get killed.
            super().handle()

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        try:
            status, reply = 200, self.server.respond(self.command, self.path, self.headers["Content-Type"], body)
        except Refusal as refusal:
            status, reply = refusal.status, refusal.body
        data = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        if status == 429:
            self.send_header("Retry-After", "1")
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_DELETE = do_POST

    def log_message(self, format: str, *args: Any) -> None:
        pass


def token_counter(encoding: str | None) -> Callable[[str], int]:
    if encoding is None:
        return lambda text: len(text.split())
    import tiktoken  # type: ignore[import-not-found]
    encoder = tiktoken.get_encoding(encoding)
    return lambda text: len(encoder.encode_ordinary(text))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--encoding", help="one of tiktoken's; without it, a token is a word")
    parser.add_argument("--latency", type=float, required=True, help="of a live call, in seconds")
    parser.add_argument("--window", type=int, required=True, help="the most tokens in a prompt")
    parser.add_argument("--fault", type=Fault, required=True, choices=list(Fault))
    options = parser.parse_args()
    provider = Provider(Bookkeeper(token_counter(options.encoding), options.fault, options.window), options.latency)
    print(f"port {provider.server_port}.", flush=True)
    provider.serve_forever()


if __name__ == "__main__":
    main()
