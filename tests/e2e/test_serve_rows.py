"""The routes that give a run's rows, and say whether its files are current."""
import collections
import csv
import io
import json
import os
import random
import socket
import subprocess
import unittest
from urllib.parse import urlencode

import harness
import jobs
import openpyxl
from served import TOKEN, serve

NOBODY = 65534


class Rows(jobs.Job):
    def page(self, run="job", **query):
        return self.site.get(f"/api/runs/{run}/rows?{urlencode(query)}").json

    def indexes(self, **query):
        return [row["index"] for row in self.page(**query)["rows"]]

    def labels(self):
        return harness.wait_for(lambda: (got := self.site.get("/api/runs/job/labels").json)["complete"] and got, "all")

    def run_echo(self, rows, *flags, exits=0, **state):
        self.fake_provider("--fail-matching", "rotten")
        self.restart_workers()
        self.write("items.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
        self.write_machine("echo.mkl", harness.map_machine(**state))
        self.run_job("echo", "--input", "items=items.jsonl", "--budget", "auto", *flags, exits=exits)
        self.site = serve(self)

    def test_any_page_of_any_filter_is_that_part_of_the_output(self):
        draw = random.Random(1)
        rows = [{"id": draw.choice("abc"), "text": "rotten" if 1500 < at < 1900 and at % 7 == 0 else f"Row {at}"}
                for at in range(3300)]
        self.run_echo(rows, "--output", "rows.jsonl", exits=4)
        written = self.read_rows("rows.jsonl")
        filters = [({}, lambda row: True), ({"status": "failed"}, lambda row: row["status"] == "failed"),
                   ({"status": "pending,waiting"}, lambda row: False),
                   ({"q": "ROW 32"}, lambda row: "Row 32" in row["item"]["text"]),
                   ({"label": "b"}, lambda row: row["output"] == "b")]
        for query, selects in filters * 6:
            start, end = sorted(draw.choices(range(3400), k=2))
            limit, last = draw.choice((1, 40, 1000)), draw.choice((True, False))
            wanted = [row for row in written[start:end] if selects(row)]
            found, window = [], {"from": start, "to": end}
            for _ in range(3):
                page = self.page(**query, **window, limit=limit, last=json.dumps(last))
                found = page["rows"] + found if last else found + page["rows"]
                if page["next"] is None:
                    break
                window["to" if last else "from"] = page["next"]
            self.assertEqual(found, wanted[-3 * limit:] if last else wanted[:3 * limit], (query, start, end, limit))

        counted = collections.Counter(row["output"] for row in written if row["status"] == "ok")
        self.assertEqual(self.labels()["fields"], [{"field": "", "labels": [
            {"label": label, "count": count} for label, count in counted.most_common()]}])
        self.assertEqual(self.site.get("/api/runs/job/export?format=jsonl").text, (self.dir / "rows.jsonl").read_text())

    def test_a_search_reads_values_and_errors_in_any_case_and_no_keys(self):
        self.run_echo([{"id": "a", "text": "STRASSE École"}, {"id": "b", "text": {"deep": [40_417]}},
                       {"id": "c", "text": 'say "x\\y"'}, {"id": "d", "text": "rotten"}], exits=4)
        error = self.page(status="failed")["rows"][0]["error"]
        searches = {"straße école": [0], "4041": [1], '"x\\y"': [2], error: [3], "deep": [], "null": []}
        for text, found in searches.items():
            self.assertEqual(self.indexes(q=text), found, text)

    def test_a_download_has_the_layout_of_the_output_or_of_its_filter(self):
        self.run_echo([{"id": "=1+1", "text": "x"}, {"id": "b", "text": "rotten"}], "--output", "rows.csv", exits=4)
        reply = self.site.get("/api/runs/job/export?format=csv")
        self.assertEqual(reply.text, (self.dir / "rows.csv").read_text())
        self.assertEqual(reply.headers["Content-Disposition"], 'attachment; filename="job.csv"')
        failed = csv.DictReader(io.StringIO(self.site.get("/api/runs/job/export?format=csv&status=failed").text))
        self.assertEqual([row["id"] for row in failed], ["b"])
        sheet = openpyxl.load_workbook(io.BytesIO(self.site.get("/api/runs/job/export?format=xlsx").body)).active
        self.assertEqual([cell.value for cell in sheet["A"]], ["id", "=1+1", "b"])

    def test_what_cannot_be_given_is_refused_with_its_cause(self):
        self.run_echo([{"id": "a", "text": "x" * 40_000}])
        for route, cause in {"export?format=xlsx": "32,767", "export?format=tsv": "'tsv'", "rows?status=bad": "'bad'",
                             "rows?from=-1": "'from'", "rows?state=nope": "'nope'"}.items():
            self.assertIn(cause, self.site.get(f"/api/runs/job/{route}", 400).finding["message"])
        self.assertEqual(len(self.page(brief="true")["rows"][0]["item"]["text"]), 401)
        self.assertEqual(self.page(**{"from": 7}),
                         {"rows": [], "next": None, "total": 1, "state": "map", "states": ["map"]})

    def test_labels_and_rows_follow_a_live_run_and_a_retry(self):
        def spread():
            return self.labels()["rows"]

        self.model.faults = {"i0000003": jobs.REJECTED}
        process = self.start_held("map", *self.write_items(30), after=9, in_flight=1)
        self.site = serve(self)
        harness.wait_for(lambda: spread() == 9, "the first rows")
        self.assertEqual(self.indexes(status="pending"), list(range(10, 30)))
        self.model.release()
        process.wait(4)
        self.assertEqual(spread(), 29)
        self.model.faults = {}
        self.mkfan("retry", "job")
        self.assertEqual((spread(), self.indexes(status="failed")), (30, []))

    def test_a_file_is_current_only_while_it_holds_the_run_as_it_stands(self):
        def status():
            return [file["status"] for file in self.site.get("/api/runs/job/files").json]

        self.model.faults = {"i0000003": jobs.REJECTED}
        self.run_job("map", *self.write_items(5), "--output", "rows.csv", exits=4)
        self.site = serve(self)
        self.mkfan("rows", "job", "--output", "other.csv", "--status", "ok")
        self.assertEqual(status(), ["current"])
        self.mkfan("rows", "job", "--output", "rows.csv", "--status", "ok")
        self.assertEqual(status(), ["stale"])
        self.mkfan("result", "job", "--output", "rows.csv", exits=4)
        self.assertEqual(status(), ["current"])
        (self.dir / "rows.csv").unlink()
        self.assertEqual(status(), ["stale"])


class RowsOnCluster(jobs.OnCluster, Rows):
    pass


@unittest.skipUnless(os.geteuid() == 0, "only root can be another user")
class Owner(harness.TestCase):
    def status_for_nobody(self, site, path, *flags):
        return int(subprocess.run(["curl", "-s", "--noproxy", "*", "-o", "/dev/null", "-w", "%{http_code}", *flags,
                                   site.url + path], user=NOBODY, capture_output=True, check=True).stdout)

    def test_another_user_gets_only_the_probes_and_the_metrics(self):
        site = serve(self)
        for path, status in {"/": 403, "/api/runs": 403, "/healthz": 200, "/readyz": 200, "/metrics": 200}.items():
            self.assertEqual(self.status_for_nobody(site, path), status, path)
        self.assertEqual(self.status_for_nobody(site, "/api/runs", "--json", "{}"), 403)
        site.get("/api/runs")

    def test_a_token_lets_another_user_in(self):
        site = serve(self, token=TOKEN)
        self.assertEqual(self.status_for_nobody(site, "/api/runs", "-H", f"Authorization: Bearer {TOKEN}"), 200)

    def test_the_owner_gets_in_from_a_dual_stack_socket(self):
        site = serve(self)
        with socket.create_connection(("::ffff:127.0.0.1", site.port)) as client:
            client.sendall(b"GET /api/runs HTTP/1.1\r\nHost: localhost\r\n\r\n")
            self.assertIn(b" 200 ", client.recv(100))
