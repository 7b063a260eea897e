"""Rows of several states side by side, a row for each element, and the rows of a run that has not ended."""
import json

import harness
from jobs import REJECTED, ask, machine, then
from scripted_provider import completion

BOTH = "--output-state", "label", "--output-state", "parts"


def answer(call):
    row = next(index for index, each in enumerate(harness.ids(9)) if each in call.user)
    if "DO:label" in call.user:
        return REJECTED if row == 1 else completion(json.dumps({"id": harness.ids(9)[row], "team": f"t{row}"}))
    return REJECTED if row == 2 else completion(json.dumps([] if row == 3 else [{"part": "a"}, {"part": "b"}]))


class Joins(harness.TestCase):
    def setUp(self):
        super().setUp()
        self.scripted_provider(answer)
        self.write_machine("two.mkl", machine(
            "two", label=ask("label", "{{item.id}}", "labels", then("parts"), over="{{items}}", parse="json"),
            parts=ask("parts", "{{item.id}}", "parts", over="{{labels}}", parse="list")))
        self.job = "run", "two.mkl", *self.write_items(4, "x"), "--run-id", "job"

    def lines(self, name):
        return [line.split(",")[:7] for line in (self.dir / name).read_text().splitlines()]

    def test_a_joined_row_shows_each_state_and_fails_with_the_first_that_did(self):
        self.mkfan(*self.job, "--output", "out.csv", *BOTH, "--explode", "parts", exits=4)
        first, second, third, fourth = harness.ids(4)
        self.assertEqual([line[:6] for line in self.lines("out.csv")], [
            ["id", "text", "label_id", "team", "part", "status"],
            [first, "x", first, "t0", "a", "ok"], [first, "x", first, "t0", "b", "ok"],
            [second, "x", "", "", "", "failed"], [third, "x", third, "t2", "", "failed"],
            [fourth, "x", fourth, "t3", "", "ok"]])
        self.assertNotIn("upstream", self.lines("out.csv")[3][6])

    def test_json_rows_name_the_states_and_the_element(self):
        self.mkfan(*self.job, exits=4)
        self.mkfan("result", "job", "--output", "out.jsonl", "--output-state", "label", "--explode", "parts", exits=4)
        row = self.read_rows("out.jsonl")[1]
        self.assertEqual((row["index"], row["element"], row["output"]["label"]["team"], row["output"]["parts"]),
                         (0, 1, "t0", {"part": "b"}))

    def test_a_state_that_the_run_has_not_reached_is_pending(self):
        self.mkfan(*self.job, "--max-tokens", 1, "--concurrency", 1, exits=1)
        self.mkfan("rows", "job", "--output", "out.jsonl", *BOTH)
        rows = self.read_rows("out.jsonl")
        self.assertEqual(({row["status"] for row in rows}, rows[0]["output"]["label"]["team"]), ({"pending"}, "t0"))

    def test_rows_selects_by_status_and_spares_the_input(self):
        self.mkfan(*self.job, exits=4)
        self.assertEqual(self.mkfan("rows", "job", "--output", "out.jsonl", *BOTH, "--status", "failed").json["rows"],
                         2)
        self.assertEqual([row["index"] for row in self.read_rows("out.jsonl")], [1, 2])
        self.assert_says(self.mkfan("rows", "job", "--output", "items.jsonl", exits=2), "would replace this input")
        self.assert_says(self.mkfan("rows", "job", "--output", "out.csv", "--explode", "prats", exits=2), "'parts'")


class LiveRun(harness.TestCase):
    def test_rows_are_written_as_they_stand(self):
        self.fake_provider("--latency-ms", 100)
        self.write_machine("map.mkl", harness.map_machine())
        self.start("run", "map.mkl", *self.write_items(20_000), "--run-id", "job", "--concurrency", 2)

        def statuses():
            ended = self.start("rows", "job", "--output", "now.jsonl").wait(None)
            return ended.code == 0 and {row["status"] for row in self.read_rows("now.jsonl")} == {"ok", "pending"}

        harness.wait_for(statuses, "finished and pending rows")
        self.assertEqual(len(self.read_rows("now.jsonl")), 20_000)
