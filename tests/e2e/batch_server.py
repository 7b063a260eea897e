"""The stand-in for OpenAI's batch API as a program, for the benchmark. Its model gives each row's id.

Usage: batch_server.py KEY. It prints its port, and holds all batches open until it gets SIGUSR1.
"""
import re
import signal
import sys

from batch_provider import OpenAIBatches

if __name__ == "__main__":
    signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGUSR1})
    provider = OpenAIBatches(lambda call: re.search(r"i\d{7}", call.user)[0], sys.argv[1])
    provider.hold, provider.keeps_requests = True, False
    print(provider.server_port, flush=True)
    signal.sigwait({signal.SIGUSR1})
    provider.hold = False
    signal.pause()
