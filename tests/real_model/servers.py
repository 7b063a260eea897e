"""llama.cpp's server and Ollama, as `./dev real-model` installs them: on loopback, with one thread and no cloud."""
import functools
import json
import re
import tempfile
import unittest
import urllib.error
import urllib.request
from pathlib import Path

import harness

DOWNLOADS = harness.SOURCE_DIR / "build/real-model"
LLAMA_SERVER = DOWNLOADS / "llama.cpp/bin/llama-server"
OLLAMA = DOWNLOADS / "ollama/bin/ollama"
MODEL = "m"  # The name that the harness configures.
MODEL_WINDOW = 8192
OLLAMA_WINDOW = 2048  # Half of its usual default, so that filling it takes half as long.


def post(url, body):
    """The status and the JSON of the reply."""
    request = urllib.request.Request(url, json.dumps(body).encode(), {"Content-Type": "application/json"})
    try:
        reply = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request)
    except urllib.error.HTTPError as refusal:
        reply = refusal
    with reply:
        return reply.status, json.load(reply)


def _start(*argv, **env):
    """A process with a home of its own, which ends with the module's tests."""
    home = Path(unittest.enterModuleContext(tempfile.TemporaryDirectory(prefix="mkfan-server-")))
    process = harness.Process(argv, home, {"HOME": str(home), **env}, home, b"")
    unittest.addModuleCleanup(process.popen.wait)
    unittest.addModuleCleanup(process.popen.terminate)  # Killed, Ollama would leave its runner behind.
    return process


class Ollama:
    def __init__(self):
        address = f"127.0.0.1:{harness.free_ports(1)[0]}"
        self.url = f"http://{address}"
        self._env = {"OLLAMA_HOST": address, "OLLAMA_MODELS": str(DOWNLOADS / "models"), "OLLAMA_NO_CLOUD": "1",
                     "OLLAMA_CONTEXT_LENGTH": str(OLLAMA_WINDOW)}
        self._server = _start(OLLAMA, "serve", **self._env)
        self._server.wait_for_output("Listening on")
        if self._show()[0] == 404:
            self._convert()
        self.gguf = re.search(r"(?m)^FROM (.+)$", self._show()[1]["modelfile"])[1]

    def _show(self):
        return post(f"{self.url}/api/show", {"model": MODEL})

    def _convert(self):
        modelfile = DOWNLOADS / "Modelfile"
        modelfile.write_text("FROM ./weights\nPARAMETER num_thread 1\n")
        _start(OLLAMA, "create", MODEL, "--file", modelfile, "--quantize", "q8_0", **self._env).wait()

    @property
    def loads(self):
        """How often it has loaded the model."""
        return self._server.err.count("llama runner started")


class LlamaCpp:
    def __init__(self, gguf):
        server = _start(LLAMA_SERVER, "--model", gguf, "--offline", "--host", "127.0.0.1", "--port", 0, "--metrics",
                        "--ctx-size", MODEL_WINDOW, "--parallel", 1, "--threads", 1, "--cache-ram", 0)
        self.url = server.wait_for_output(r"server is listening on (http://127\.0\.0\.1:\d+)\n")[1]

    @property
    def tokens_predicted(self):
        metrics = harness.http_get(f"{self.url}/metrics")
        return int(re.search(r"(?m)^llamacpp:tokens_predicted_total (\d+)", metrics)[1])


@functools.cache
def ollama():
    unittest.addModuleCleanup(ollama.cache_clear)
    return Ollama()


@functools.cache
def llama_cpp():
    unittest.addModuleCleanup(llama_cpp.cache_clear)
    return LlamaCpp(ollama().gguf)
