"""`--sample`, `score` and `diff`."""
import csv
import json
import re
import shutil
import threading

import harness
import served
from documents import png
from harness import END, ids
from scripted_provider import error
from test_mcp import Client

PRICES = {"m": {"input": 100, "output": 200}}  # 0.002 USD for a call.


class Case(harness.TestCase):
    """The model replies with what a row `says`."""

    def setUp(self):
        super().setUp()
        self.released = threading.Event()
        self.provider = self.scripted_provider(self.answer, prices=PRICES)
        self.addCleanup(self.released.set)
        self.write_machine("map.mkl", harness.map_machine(prompt="SAY[{{item.says}}]"))
        self.write_machine("json.mkl", harness.map_machine(prompt="SAY[{{item.says}}]", parse="json"))

    def answer(self, call):
        said = re.sub(r"\n?</?data-\w+>\n?", "", re.search(r"(?s)SAY\[(.*)\]", call.user)[1])
        if said == "slow":
            self.released.wait(harness.PATIENCE_SECONDS)
        return error(400, "no") if said == "fail" else said

    def list_of(self, name, rows, key="items"):
        self.write(name, "".join(json.dumps(row) + "\n" for row in rows))
        return "--input", f"{key}={name}", "--budget", "auto"

    def numbered(self, count):
        return self.list_of("in.jsonl", ({"id": each, "says": each} for each in ids(count)))

    def run_rows(self, run, rows, *flags, machine="map.mkl"):
        return self.mkfan("run", machine, *self.list_of(f"{run}.jsonl", rows), "--run-id", run,
                          "--max-failures", 9, *flags)

    def table(self, name):
        with open(self.dir / name, encoding="utf-8", newline="") as lines:
            return list(csv.DictReader(lines))

    def two_stages(self):
        machine = harness.map_machine(prompt="SAY[{{item.says}}]", gates=[{**END[0], "to": "again"}])
        machine["states"]["again"] = {"over": "{{ids}}", "prompt": "SAY[{{item}}!]", "structure": "A word.",
                                      "output": "loud", "gates": END}
        return self.write_machine("two.mkl", machine)


class Sample(Case):
    def test_rows_keep_their_order_and_their_place(self):
        flags = "run", "map.mkl", *self.numbered(3000), "--sample", 20
        done = self.mkfan(*flags, "--seed", 5, "--output", "out.jsonl")
        self.assertEqual(done.json["sample"], {"size": 20, "seed": 5, "of": {"items": 3000}})
        self.assertEqual(done.json["warnings"], ["'items' is a sample: 20 of 3,000 rows, drawn with --seed 5"])
        self.mkfan("rows", done.json["run"], "--output", "out.csv")
        for rows in (self.read_rows("out.jsonl"), self.table("out.csv")):
            self.assertEqual([ids(3000)[int(row["input_index"])] for row in rows], sorted(done.json["result"]))
        self.assertNotEqual(self.mkfan(*flags, "--seed", 6).json["result"], done.json["result"])
        piped = self.mkfan("run", "map.mkl", "--input", "items=-", "--budget", "auto", "--sample", 20, "--seed", 5,
                           stdin=(self.dir / "in.jsonl").read_bytes())
        self.assertEqual(piped.json["result"], done.json["result"])

    def test_the_reported_seed_draws_it_again(self):
        flags = "run", "map.mkl", *self.numbered(500), "--sample", 5
        first = self.mkfan(*flags).json
        self.assertEqual(self.mkfan(*flags, "--seed", first["sample"]["seed"]).json["result"], first["result"])

    def test_the_same_id_keeps_its_seed_until_it_is_removed(self):
        flags = "run", "map.mkl", *self.numbered(500), "--sample", 5, "--run-id", "r"
        first = self.mkfan(*flags, "--seed", 3).json
        self.assert_says(self.mkfan(*flags, "--seed", 4, exits=2), "exists")
        self.assertEqual(self.mkfan(*flags).json, first)
        self.mkfan("rm", "r")
        self.assertEqual(self.mkfan(*flags, "--seed", 4).json["sample"]["seed"], 4)

    def test_a_short_list_runs_whole_and_a_limit_comes_first(self):
        flags = "run", "map.mkl", *self.numbered(50)
        whole = self.mkfan(*flags, "--sample", 50)
        self.assertEqual((whole.json["result"], "sample" in whole.json), (ids(50), False))
        self.assert_says(whole, "has only 50 rows")
        cut = self.mkfan(*flags, "--sample", 5, "--limit", 10).json
        self.assertEqual((cut["sample"]["of"], len(cut["warnings"])), ({"items": 10}, 2))
        self.assertLess(set(cut["result"]), set(ids(10)))

    def test_inputs_line_up_and_a_shared_list_stays_whole(self):
        machine = harness.map_machine(over="{{pairs}}", prompt="SAY[{{item.a.says}} {{item.b}} {{kinds}}]")
        machine["states"]["pair"] = {"tool": "zip", "input": {"a": "{{items}}", "b": "{{others}}"}, "output": "pairs",
                                     "gates": [{**END[0], "to": "map"}]}
        self.write_machine("zip.mkl", {**machine, "entry": "pair", "context": {"items": [], "others": [], "kinds": []}})
        self.mkfan("run", "zip.mkl", *self.numbered(99), *self.list_of("b.jsonl", ids(99), "others")[:2], "--sample", 3,
                   *self.list_of("c.jsonl", "vwxyz", "kinds")[:2], "--output", "out.jsonl")
        rows = self.read_rows("out.jsonl")
        self.assertEqual(len(rows), 3)
        for row in rows:
            self.assertRegex(row["output"], "(?s)^{0} {0} .*v.*w.*x.*y.*z".format(ids(99)[row["input_index"]]))

    def test_a_folder_keeps_the_pictures_that_are_drawn(self):
        for grey in range(20):
            self.write(f"photos/{grey:02}.png", png(grey=grey))
        self.write_machine("see.mkl", harness.map_machine(prompt="Describe {{item.image}}"))
        self.mkfan("run", "see.mkl", "--input", "items=photos", "--sample", 3, "--provider", "sim",
                   "--output", "out.jsonl")
        rows = self.read_rows("out.jsonl")
        self.assertEqual([(row["item"]["path"], row["status"]) for row in rows],
                         [(f"{row['input_index']:02}.png", "ok") for row in rows[:3]])

    def test_an_estimate_and_its_pilot_are_of_the_sample(self):
        flags = "estimate", "map.mkl", *self.numbered(500), "--pilot", 2
        self.assertEqual(self.mkfan(*flags, "--sample", 10).json["calls"],
                         self.mkfan(*flags, "--limit", 10).json["calls"])

    def test_what_makes_no_sense_is_refused(self):
        self.assert_says(self.mkfan("run", "map.mkl", "--sample", 5, exits=2), "no list")
        self.assert_says(self.mkfan("run", "map.mkl", *self.numbered(5), "--seed", 1, exits=2), "--sample")
        self.assert_says(self.mkfan("run", "map.mkl", *self.numbered(5), "--sample", 0, exits=2), "--sample")


def labelled(*pairs):
    return [{"says": says, "gold": gold} for says, gold in pairs]


class Score(Case):
    def test_counts_classes_and_confusions(self):
        self.run_rows("r", labelled(("SPAM", " spam "), ("ham", "spam"), ("ham", "Spam"), ("ham", "ham"),
                                    ("fail", "ham"), ("1", 1), ("ham", " "), ("ham", None)))
        score = self.mkfan("score", "r", "--gold", "gold", "--min", 0.5).json
        self.assertEqual([score[key] for key in ("accuracy", "scored", "failed", "unlabelled")], [0.5, 6, 1, 2])
        self.assertEqual({name: (each["precision"], each["recall"]) for name, each in score["classes"].items()},
                         {"spam": (1, 1 / 3), "ham": (1 / 3, 0.5), "1": (1, 1)})
        self.assertEqual(score["confusions"], [
            {"gold": "spam", "answer": "ham", "count": 2, "examples": ["map/1", "map/2"]},
            {"gold": "ham", "answer": None, "count": 1, "examples": ["map/4"]}])
        self.mkfan("score", "r", "--gold", "gold", "--min", 0.51, exits=1)

    def test_a_field_is_named_or_plain_to_see(self):
        self.run_rows("one", labelled(('{"team": "a"}', "a")), machine="json.mkl")
        self.assertEqual(self.mkfan("score", "one", "--gold", "Gold").json["accuracy"], 1)
        self.run_rows("two", labelled(('{"x": 1}', "a"), ('{"to": {"team": "a"}, "x": 1}', "a"))[::-1],
                      machine="json.mkl")
        self.assertEqual(self.mkfan("score", "two", "--gold", "gold", "--field", "to.team").json["accuracy"], 0.5)
        self.assert_says(self.mkfan("score", "two", "--gold", "gold", exits=2), "--field")
        self.assert_says(self.mkfan("score", "two", "--gold", "gold", "--field", "to.taem", exits=2), "'to.team'")
        self.assert_says(self.mkfan("score", "two", "--gold", "glod", exits=2), "did you mean 'gold'")

    def test_a_blank_column_is_refused(self):
        self.run_rows("r", labelled(("a", "")))
        self.assert_says(self.mkfan("score", "r", "--gold", "gold", exits=2), "blank in every row")

    def test_a_later_fan_out_has_the_columns_of_the_first(self):
        self.run_rows("r", labelled(("a", "a!"), ("b", "b!")), machine=self.two_stages())
        self.assert_says(self.mkfan("score", "r", "--gold", "gold", exits=2), "map, again", "--state")
        self.assert_says(self.mkfan("score", "r", "--gold", "gold", "--state", "agian", exits=2), "'again'")
        self.assertEqual([self.mkfan("score", "r", "--gold", "gold", "--state", state).json["accuracy"]
                          for state in ("map", "again")], [0, 1])

    def test_a_live_sample_on_a_cluster_leaves_pending_rows_out(self):
        cluster = self.cluster(workers=1)
        rows = labelled(*[(word, word) for word in ["slow", "quick"] * 20])
        cluster.mkfan("submit", "map.mkl", *self.list_of("in.jsonl", rows), "--run-id", "r", "--sample", 12)
        harness.wait_for(lambda: cluster.mkfan("status", "r").json["branches"]["ok"], "a row")
        score = cluster.mkfan("score", "r", "--gold", "gold", "--min", 0.99, exits=1).json
        self.assertEqual((score["accuracy"], score["scored"] + score["pending"]), (1, 12))
        self.assertGreater(cluster.mkfan("diff", "r", "r").json["pending"], 0)
        self.released.set()
        self.assertEqual(cluster.mkfan("result", "r", "--wait").json["sample"]["of"], {"items": 40})
        cluster.mkfan("score", "r", "--gold", "gold", "--min", 1)

    def test_text_stays_text(self):
        self.run_rows("a", labelled(("x", "\x1b[2Jgold")))
        self.run_rows("b", labelled(("\x1b[2Janswer", "y")))
        for command in (("score", "a", "--gold", "gold"), ("diff", "a", "b")):
            shown = self.mkfan(*command, "--format", "text").text
            self.assertIn("\\u001b[2J", shown)
            self.assertNotIn("\x1b", shown)


def keyed(**says):
    return [{"id": key, "says": word} for key, word in says.items()]


class Diff(Case):
    def counts(self, *args):
        diff = self.mkfan("diff", *args).json
        return [diff[key] for key in ("changed", "same", "only_a", "only_b")]

    def test_rows_pair_by_key_in_any_order(self):
        self.run_rows("a", keyed(p="x", q="x", r="fail", s="fail", t="x"))
        self.run_rows("b", keyed(s="fail", r="x", q="y", p="X", u="x", v="x"))
        self.assertEqual(self.counts("a", "b", "--key", "id", "--output", "flips.csv"), [2, 2, 1, 2])
        self.assertEqual([[row[key] for key in ("id", "a", "b", "branch_b", "status")]
                          for row in self.table("flips.csv")],
                         [["q", "x", "y", "map/2", "ok"], ["r", "", "x", "map/1", "failed"]])
        diff = self.mkfan("diff", "a", "b", "--key", "id").json
        self.assertEqual(diff["flips"][0], {"a": "x", "b": "y", "count": 1, "examples": ["map/2"]})
        self.assertEqual((diff["a"]["cost_usd"], diff["b"]["cost_usd"], diff["warnings"]), (0.006, 0.01, []))
        self.assert_says(self.mkfan("diff", "a", "b"), "different inputs", "--key")

    def test_a_sample_pairs_with_the_full_run(self):
        flags = "run", self.two_stages(), *self.numbered(60), "--run-id"
        self.mkfan(*flags, "all")
        self.mkfan(*flags, "some", "--sample", 7)
        self.assertEqual(self.counts("some", "all", "--state", "again"), [0, 7, 0, 53])

    def test_a_field_narrows_it(self):
        self.run_rows("a", keyed(p='{"team": "x", "why": "so"}'), machine="json.mkl")
        self.run_rows("b", keyed(p='{"why": "thus", "team": "x"}'), machine="json.mkl")
        self.assertEqual((self.counts("a", "b")[0], self.counts("a", "b", "--field", "team")[0]), (1, 0))

    def test_bad_keys_are_refused(self):
        self.run_rows("a", [{"id": 1, "says": "x", "note": ""}, {"id": "1", "says": "y"}])
        self.assert_says(self.mkfan("diff", "a", "a", "--key", "id", exits=2), "map/0 and map/1")
        self.assert_says(self.mkfan("diff", "a", "a", "--key", "note", exits=2), "map/0 has no 'note'")
        self.assert_says(self.mkfan("diff", "a", "a", "--key", "sayz", exits=2), "did you mean 'says'")

    def test_no_input_is_replaced(self):
        for run in "ab":
            self.run_rows(run, keyed(p=run))
        for run in "ab":
            self.assert_says(self.mkfan("diff", "a", "b", "--output", f"{run}.jsonl", exits=2), "replace this input")
            self.assertEqual(self.read_rows(f"{run}.jsonl"), keyed(p=run))

    def test_a_run_of_the_first_release_is_read(self):
        shutil.copytree(harness.SOURCE_DIR / "tests/e2e/stored/format-1/state", self.state_dir)
        self.assertEqual(self.counts("folded", "folded", "--key", "id"), [0, 12, 0, 0])
        self.assertEqual(self.mkfan("score", "folded", "--gold", "id").json["failed"], 1)
        self.numbered(1)
        self.assert_says(self.mkfan("diff", "folded", "folded", "--output", "in.jsonl", exits=2), "no record")


class OtherWaysIn(Case):
    def test_http(self):
        site = served.serve(self)
        site.post("/api/runs", {"source": (self.dir / "map.mkl").read_text(), "run_id": "r", "sample": 4, "seed": 1,
                                "values": {"items": labelled(*zip(ids(30), ids(30)))}})
        site.wait_for_run("r", status="done")
        self.assertEqual(site.get("/api/runs/r/score?gold=gold").json["correct"], 4)
        self.assertEqual(site.get("/api/runs/r/diff?with=r&key=gold").json["same"], 4)
        site.get("/api/runs/r/score", expect=400)
        self.mkfan("rows", "r", "--output", "out.jsonl")
        rows = self.read_rows("out.jsonl")
        self.assertEqual([ids(30)[row["input_index"]] for row in rows], [row["output"] for row in rows])

    def test_mcp(self):
        client = Client(self)
        client.request("initialize", protocolVersion="2025-11-25", capabilities={},
                       clientInfo={"name": "test", "version": "1"})
        run = client.call("run", path="map.mkl", inputs={"items": labelled(*zip(ids(30), ids(30)))}, sample=4)["run"]
        self.assertEqual(client.call("score", run=run, gold="gold")["correct"], 4)
        self.assertEqual(client.call("diff", a=run, b=run)["same"], 4)
