"""A job whose every row takes a repair, a judge and a letter, with a model that tells the requests apart.

The stores in stored/*/halfway were killed in the middle of it.
"""
import json
import re
import threading

import harness
import jobs

ROWS = 6
LABEL_GATES = [{"when": "It names a label", "then": "ok", "to": "write"}, {"when": "otherwise", "fail": True}]
MACHINES = [
    jobs.machine("letter", {"id": "", "text": ""},
                 label=jobs.ask("label", "{{id}} {{text}}", "found", LABEL_GATES, parse="json"),
                 write=jobs.ask("write", "{{found.label}}", "letter")),
    jobs.machine("letters", map=jobs.call_each("letter", {"id": "{{item.id}}", "text": "{{item.text}}"})),
]


class Model:
    """A first label comes in prose. A row makes `allowed[row]` calls, and then waits for `done`."""

    def __init__(self, allowed=None, prose='Here it is: {}', verdict='{"choice": 1}'):
        self.allowed, self.prose, self.verdict = allowed, prose, verdict
        self.paid = []  # (row, kind)
        self.held = []
        self.done = threading.Event()

    def __call__(self, call):
        name = re.search(r"i\d{7}", call.user)[0]
        row = int(name[1:])
        kind = ("judge" if call.is_judge else "write" if "DO:write" in call.user else
                "repair" if "[Schema feedback]" in call.user else "label")
        if self.allowed and len(self.kinds(row)) >= self.allowed[row]:
            self.held.append(row)
            self.done.wait()
            return None
        self.paid.append((row, kind))
        return {"label": self.prose.format(json.dumps({"label": f"{name} first"})),
                "repair": json.dumps({"label": f"{name} repaired"}),
                "judge": self.verdict,
                "write": "Dear " + "".join(re.findall(r"i\d{7} (?:first|repaired)", call.user))}[kind]

    def kinds(self, row):
        return [kind for paid_row, kind in self.paid if paid_row == row]


def write_job(test):
    """Returns the arguments of `run`. The rows are longer than the language lets a value be."""
    for document in MACHINES:
        test.write_machine(f"{document['machine']}.mkl", document)
    test.write("label.json", '{"type": "object", "required": ["label"]}')
    return ("letters.mkl", *test.write_items(ROWS, "word " * 100), "--prompt-value-chars", 400,
            "--schema", "letter.label=label.json")


def letter(row, label):
    return f"Dear {harness.ids(ROWS)[row]} {label}"
