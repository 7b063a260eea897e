"""Passes mkfan's calls to a server unchanged, and keeps what the server said: the truth to hold a run against."""
import json
from dataclasses import dataclass

import servers
from scripted_provider import Reply


@dataclass
class Exchange:
    prompt: str
    text: str = ""
    finish: str | None = None  # None for an error, or a reply that the server gave up.
    tokens: tuple[int, int] = (0, 0)
    error: str = ""
    cached: int = 0  # Of the prompt's tokens.

    @property
    def is_counted(self):
        """Ollama counts no tokens for a reply that it gives up, so mkfan estimates them."""
        return bool(self.error or self.finish)


def _read(prompt, reply):
    if "error" in reply:
        return Exchange(prompt, error=json.dumps(reply["error"]))
    if "choices" in reply:
        choice, usage = reply["choices"][0], reply["usage"]
        return Exchange(prompt, choice["message"]["content"], choice["finish_reason"],
                        (usage["prompt_tokens"], usage["completion_tokens"]),
                        cached=usage.get("prompt_tokens_details", {}).get("cached_tokens", 0))
    return Exchange(prompt, reply["message"]["content"], reply.get("done_reason"),
                    (reply.get("prompt_eval_count", 0), reply.get("eval_count", 0)))


class Relay:
    """An `answer` for a scripted provider."""

    def __init__(self, url):
        self._url = url
        self.exchanges = []

    def __call__(self, call):
        status, reply = servers.post(self._url + call.path, call.body)
        self.exchanges.append(_read(call.user, reply))
        return Reply(status, reply)
