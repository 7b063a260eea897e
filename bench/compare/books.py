"""Answers a chat completion, and writes down what it cost."""
import threading
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace

from compare.model import Fault, Json, Prompt, compact, is_faulty, reply_to
from compare.task import INPUT_PRICE, OUTPUT_PRICE

MESSAGE_TOKENS = 3  # What frames each message, and the reply.


@dataclass
class Books:
    calls: int = 0  # Those that were billed.
    input_tokens: int = 0
    schema_tokens: int = 0  # The part of the input that came as structured output, or as a function.
    output_tokens: int = 0
    dollars: float = 0
    rows: int = 0  # Those that were in a billed call.
    repeats: int = 0  # How often a row was in a billed call again.
    seconds: float = 0  # From the first billed call to the last.


class Refusal(Exception):
    def __init__(self, status: int, code: str, message: str) -> None:
        self.status = status
        self.body = {"error": {"message": message, "type": code, "param": None, "code": code}}


class Bookkeeper:
    def __init__(self, count_tokens: Callable[[str], int], fault: Fault, window: int) -> None:
        self._count, self._fault, self._window = count_tokens, fault, window
        self._lock = threading.Lock()
        self._books = Books()
        self._bought: set[str] = set()
        self._attempts: Counter[str] = Counter()
        self._opened = 0.0

    @property
    def books(self) -> Books:
        with self._lock:
            return replace(self._books)

    def complete(self, request: Json, price_share: float = 1) -> Json:
        """Bills at once, as a provider does whether or not its client lives to read the reply."""
        prompt = Prompt.of(request)
        schema_tokens = self._count(compact(prompt.schema)) if prompt.schema else 0
        sent = schema_tokens + sum(MESSAGE_TOKENS + self._count(each) for each in prompt.messages) + MESSAGE_TOKENS
        self._admit(prompt, sent)
        reply = reply_to(prompt, self._fault)
        made = self._count(reply.content or reply.refusal or "")
        references = prompt.references
        with self._lock:
            books = self._books
            self._opened = self._opened or time.monotonic()
            books.seconds = time.monotonic() - self._opened
            books.calls += 1
            books.input_tokens += sent
            books.schema_tokens += schema_tokens
            books.output_tokens += made
            books.dollars += price_share * (sent * INPUT_PRICE + made * OUTPUT_PRICE) / 1e6
            books.repeats += len(self._bought.intersection(references))
            self._bought.update(references)
            books.rows = len(self._bought)
            number = books.calls
        message: Json = {"role": "assistant", "content": reply.content, "refusal": reply.refusal}
        if prompt.function and reply.content:
            function = {"name": prompt.function, "arguments": reply.content}
            message.update(content=None, tool_calls=[{"id": "call_1", "type": "function", "function": function}])
        return {"id": f"chatcmpl-{number}", "object": "chat.completion", "created": int(time.time()),
                "model": request["model"],
                "choices": [{"index": 0, "message": message, "finish_reason": reply.finish_reason}],
                "usage": {"prompt_tokens": sent, "completion_tokens": made, "total_tokens": sent + made}}

    def _admit(self, prompt: Prompt, tokens: int) -> None:
        if not prompt.messages:  # Curator sends this, to read the rate limits from the headers.
            raise Refusal(400, "empty_array", "Invalid 'messages': empty array.")
        if tokens > self._window:
            raise Refusal(400, "context_length_exceeded",
                          f"This model's maximum context length is {self._window} tokens. "
                          f"However, your messages resulted in {tokens} tokens.")
        if self._fault is Fault.BUSY and (faulty := next(filter(is_faulty, prompt.references), None)):
            with self._lock:
                self._attempts[faulty] += 1
                attempt = self._attempts[faulty]
            if attempt == 1:
                raise Refusal(429, "rate_limit_exceeded", "Rate limit reached for requests. Please try again in 1s.")
            if attempt == 2:
                raise Refusal(500, "server_error", "The server had an error while processing your request.")
