"""The jobs of docs/getting-started.md do what the page says, alone and on a cluster."""
import csv
import json
import re
import shutil
import time

import openpyxl

import harness
import manual
from documents import pdf
from manual_shell import Shell
from scripted_provider import error

PAGE = manual.Page("docs/getting-started.md")
PRICES = {"m": {"input": 100, "output": 200}}  # 0.002 USD for a call.
LABEL = '{"team": "billing", "urgency": "high"}'


class Alone(harness.TestCase):
    def setUp(self):
        super().setUp()
        shutil.copytree(harness.SOURCE_DIR / "machines/examples", self.dir, dirs_exist_ok=True)
        self.shell = Shell(self).run
        self.replies = {}  # For a ticket that has this text, what it is told before it gets its label.
        self.arrivals = []
        self.provider = self.scripted_provider(self.answer, prices=PRICES)

    def answer(self, call):
        self.arrivals.append(time.monotonic())
        if "Sum up the incident" in call.user:
            return f"incidents=1 {re.search(r'[a-z0-9]+[.]md', call.user)[0]}" + " filler" * 40
        if "terms of this lease" in call.user:
            rent = re.search(r'(?:rent is |"monthly_rent": )([0-9]+)', call.user)
            return json.dumps({"monthly_rent": rent and int(rent[1])})
        if "Label this" in call.user:
            return json.dumps({"team": "billing" if "invoice" in call.user else "other", "spam": "Thank" in call.user})
        if "Sum up the tickets" in call.user:
            return f"tickets={call.user.count('subject')}"
        if "Report on" in call.user:
            return f"incidents={sum(map(int, re.findall(r'incidents=([0-9]+)', call.user)))}"
        return next((left.pop(0) for text, left in self.replies.items() if left and text in call.user), LABEL)

    def read_table(self, name):
        with open(self.dir / name, encoding="utf-8-sig", newline="") as lines:
            return list(csv.DictReader(lines))

    def statuses(self):
        return [row["status"] for row in self.read_table("labels.csv")]

    def test_label_a_table(self):
        run, trace, retry = PAGE.commands_under("Label a table")
        self.replies = {"Dark mode": ["no JSON", '{"team": "design", "urgency": "low"}'], "Thank you": ["{}"] * 3}
        self.shell(run, exits=4)
        self.assertEqual((self.statuses(), len(self.arrivals)), (["ok"] * 9 + ["failed"] + ["ok"] * 2, 16))
        self.assertIn("$.team", [call.user for call in self.provider.calls if "Dark mode" in call.user][-1])
        self.assert_says(self.shell(trace), "classify/9")
        self.shell(retry)
        self.assertEqual(len(self.arrivals), 17)
        self.assertEqual(self.read_table("labels.csv"), [{**row, **json.loads(LABEL), "status": "ok", "error": ""}
                                                         for row in self.read_table("tickets.csv")])
        self.assertIn("\n".join((self.dir / "labels.csv").read_text("utf-8-sig").splitlines()[:2]), PAGE.text)

    def test_label_a_workbook(self):
        self.shell(*PAGE.commands_under("Label a workbook"))
        rows = list(openpyxl.load_workbook(self.dir / "labels.xlsx").active.values)
        self.assertEqual(rows[0], ("ID", "Opened", "Subject", "Body", "team", "urgency", "status", "error"))
        self.assertEqual((len(rows), rows[1][0], str(rows[1][1]), rows[1][4]),
                         (13, 1, "2026-03-02 00:00:00", "billing"))

    def test_turn_long_pdfs_into_a_table(self):
        pages = [["The tenant shall keep the drains clear, and the windows whole."] * 50] * 20
        self.write("leases/tower.pdf", pdf(*pages, ["The rent is 7000 euros."]))
        self.shell(*PAGE.commands_under("Turn long PDFs into a table"))
        self.assertEqual([(row["path"], row["monthly_rent"]) for row in self.read_table("leases.csv")],
                         [("bakery.pdf", "1450"), ("studio.pdf", "980"), ("tower.pdf", "7000")])
        self.assertLess(max(len(call.user) for call in self.provider.calls), 20_100)

    def test_label_filter_group_and_sum_up(self):
        done = self.shell(*PAGE.commands_under("Label, filter, group and sum up")).json
        self.assertEqual((done["result"], len(self.arrivals)), (["tickets=2", "tickets=9"], 14))

    def add_incidents(self, count):
        for number in range(count):
            self.write(f"incidents/old/{number}.md", f"Something broke for {number} minutes.")

    def test_turn_a_folder_into_one_report(self):
        [run] = PAGE.commands_under("Turn a folder into one report")
        self.assertEqual(self.shell(run).json["result"], "incidents=3")
        self.add_incidents(200)
        self.write("incidents/long.md", "It went on. " * 2000)
        done = self.shell(run).json
        self.assertEqual((done["result"], done["trace"][-1]["fold"]["items"]), ("incidents=204", 204))
        self.assertEqual(done["warnings"], [])

    def test_learn_the_price_first(self):
        offline, pilot, run = PAGE.commands_under("Learn the price first")
        self.write("tickets.csv", "id,subject,body\n" + "".join(f"{row},Help,It broke\n" for row in range(300)))
        wide = self.shell(offline).json["cost_usd"]
        self.assertEqual(self.arrivals, [])
        narrow = self.shell(pilot).json["cost_usd"]
        self.assertEqual(len(self.arrivals), 5)
        self.assertLess(narrow["high"] - narrow["low"], wide["high"] - wide["low"])
        capped = self.shell(run, exits=1).json
        self.assertEqual((capped["cost_usd"], self.statuses().count("ok")), (0.5, 250))
        done = self.mkfan("resume", capped["run"], "--max-cost", 2).json
        self.assertTrue(narrow["low"] <= done["cost_usd"] <= narrow["high"], (narrow, done["cost_usd"]))
        self.assertEqual((self.statuses(), len(self.arrivals)), (["ok"] * 300, 305))

    def test_stay_under_the_rate_limit(self):
        [run] = PAGE.commands_under("Stay under the rate limit")
        self.replies = {"Dark mode": [error(429, "slow down", {"retry-after-ms": 10})] * 5}
        started = time.monotonic()
        self.shell(run)
        self.assertEqual((self.statuses(), len(self.arrivals)), (["ok"] * 12, 17))
        self.assertGreaterEqual(self.arrivals[-1] - started, 15 * 60 / 500)

    def test_pay_only_for_what_changed(self):
        today, change, tomorrow = PAGE.commands_under("Pay only for what changed")
        self.assertEqual(self.shell(today).json["cache_hits"], 0)
        self.shell(change)
        done = self.shell(tomorrow).json
        self.assertEqual((done["result"], done["cache_hits"], done["cost_usd"]), ("incidents=4", 3, 0.004))
        self.assertEqual(len(self.arrivals), 6)


class OnCluster(Alone):
    def setUp(self):
        super().setUp()
        self.env["MKFAN_NATS_URL"] = self.cluster(2, lease=60).url
