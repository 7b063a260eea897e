"""The two jobs: their words, which every tool gets alike, their rows, and the right answers."""
import random
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

LABEL = ("Route this support ticket to one team. billing: charges, invoices and refunds. technical: errors, crashes "
         "and slow pages. account: signing in, members and permissions. shipping: parcels, addresses and returns.")
LABEL_FORM = "Answer with the team."
NOTE = "Read this incident report, and find its number, its root cause and the length of the outage."
NOTE_FORM = "Answer with one sentence."
TOTAL = "Add up these incidents by cause."
TOTAL_FORM = "Answer with a line for each cause, with its number of incidents and its minutes of outage."

_COMPLAINTS = {
    "billing": ["My card was charged twice for the same month.", "The invoice shows a plan that we never ordered."],
    "technical": ["The export page fails with an error every time.", "The app crashes when I open a large file."],
    "account": ["I cannot sign in since I changed my phone.", "A former colleague still has admin rights."],
    "shipping": ["The parcel went to our old address.", "The box arrived crushed and I want to send it back."]}
_ASIDES = ["We have been customers for three years.", "I wrote about this last week and heard nothing.",
           "It is holding up the whole office.", "I looked through the help pages first.",
           "Please answer by email, as I am travelling.", "My manager wants an update by Friday."]
_CAUSES = ["a bad release", "a full disk", "an expired certificate", "a network fault", "a slow query"]
_TIMELINE = ["The first alert reached the engineer on call shortly after the error rate began to climb.",
             "Several customers wrote to support before the status page had been updated.",
             "A restart of the affected service brought relief for a moment, but the errors came back.",
             "The team opened a call and split the work between the logs and the recent changes.",
             "Traffic was moved to the second region while the search for the cause went on.",
             "The dashboards lagged behind, which made the first guesses about the cause misleading.",
             "No data was lost, and the jobs that had queued up were done by the evening.",
             "The runbook was out of date in two places, and has been corrected since.",
             "A review is planned with the owners of the services that depend on this one.",
             "An alert with a lower threshold would have given an earlier warning."]

TEAMS = list(_COMPLAINTS)
REFERENCE = re.compile(r"\b[TR]-\d{5}\b")
_NOTE = re.compile(rf"was caused by ({'|'.join(_CAUSES)}) and lasted (\d+) minutes")
_TOTAL = re.compile(rf"({'|'.join(_CAUSES)}): (\d+) incidents, (\d+) minutes")


@dataclass(frozen=True)
class Row:
    reference: str  # It stands in the text, and is the seed of all the rest.
    text: str
    answer: str


def row_of(reference: str) -> Row:
    chance = random.Random(reference)
    if reference.startswith("T"):
        team = chance.choice(TEAMS)
        sentences = [chance.choice(_COMPLAINTS[team]), *chance.sample(_ASIDES, 3)]
        return Row(reference, f"Ticket {reference}. {' '.join(sentences)}", team)
    cause, minutes = chance.choice(_CAUSES), chance.randint(2, 240)
    sentences = [f"The service was down for {minutes} minutes.", *chance.sample(_TIMELINE, 8) * 3,
                 f"In the end it was traced to {cause}."]
    return Row(reference, f"Report {reference}. {' '.join(sentences)}",
               f"Incident {reference[2:]} was caused by {cause} and lasted {minutes} minutes.")


def tickets(count: int) -> list[Row]:
    return [row_of(f"T-{index:05d}") for index in range(count)]


def reports(count: int) -> list[Row]:
    return [row_of(f"R-{index:05d}") for index in range(count)]


def total_of(texts: Iterable[str]) -> str:
    """Adds up the notes and the partial totals that stand in the texts, and so misses any that a tool left out."""
    incidents: Counter[str] = Counter()
    minutes: Counter[str] = Counter()
    for text in texts:
        notes = [(cause, 1, length) for cause, length in _NOTE.findall(text)]
        for cause, count, length in notes + _TOTAL.findall(text):
            incidents[cause] += int(count)
            minutes[cause] += int(length)
    return "\n".join(f"{cause}: {incidents[cause]} incidents, {minutes[cause]} minutes" for cause in sorted(incidents))


def incidents_in(total: str) -> int:
    return sum(int(count) for _, count, _ in _TOTAL.findall(total))
