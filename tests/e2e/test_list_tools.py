"""zip, filter, group_by, flatten and count_by, and bound tools that give JSON."""
import collections
import json
import random
import re
import sys

import harness
from scripted_provider import error


def chain(*states):
    """State `sN` has the output `oN`."""
    built = {}
    for index, state in enumerate(states):
        to = f"s{index + 1}" if index + 1 < len(states) else "END"
        built[f"s{index}"] = {**state, **({"structure": "Text."} if "prompt" in state else {}), "output": f"o{index}",
                              "gates": [{"when": "otherwise", "then": "ok", "to": to}]}
    return {"machine": "chain", "entry": "s0", "budget": 10, "context": {"items": []}, "states": built}


def tool(name, **given):
    return {"tool": name, "input": given}


class ListTools(harness.TestCase):
    flags = ()

    def run_chain(self, rows, *states, command="run", exits=0):
        self.write("in.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
        self.write_machine("chain.mkl", chain(*states))
        return self.mkfan(command, "chain.mkl", "--input", "items=in.jsonl", "--budget", "auto", *self.flags,
                          exits=exits)

    def result(self, rows, *states):
        return self.run_chain(rows, *states).json["result"]


class Values(ListTools):
    def test_they_agree_with_python_on_lists_of_many_chunks(self):
        chance = random.Random(3)
        rows = [{"n": index, "a": {"key": f"k{int(chance.paretovariate(1))}"}, "tags": [index] * chance.randrange(3)}
                for index in range(5000)]
        groups = collections.defaultdict(list)
        for row in rows:
            groups[row["a"]["key"]].append(row)
        for where in "alone", "cluster":
            self.flags = self.cluster(2, lease=60).flags if where == "cluster" else ()
            self.assertEqual(self.result(rows, tool("group_by", list="{{items}}", by="a.key")),
                             [{"key": key, "items": items} for key, items in groups.items()])
        self.assertEqual(self.result(rows, tool("count_by", list="{{items}}", by="a.key")),
                         [{"key": key, "count": count}
                          for key, count in collections.Counter(row["a"]["key"] for row in rows).most_common()])
        self.assertEqual(self.result(rows, tool("filter", list="{{items}}", by="a.key", equals="k2")), groups["k2"])
        self.assertEqual(self.result(rows, tool("flatten", list="{{items}}", by="tags")),
                         [tag for row in rows for tag in row["tags"]])

    def test_a_number_equals_its_text_and_a_map_has_no_order(self):
        rows = [5, "5", 5.0, " 5\n", "05", True, "true", {"a": 1, "b": 2}, {"b": 2, "a": 1}, [5], "[5]"]
        self.assertEqual([(each["key"], each["count"]) for each in self.result(rows,
                                                                               tool("count_by", list="{{items}}"))],
                         [(5, 4), (True, 2), ({"a": 1, "b": 2}, 2), ("05", 1), ([5], 1), ("[5]", 1)])

    def test_a_slip_is_an_error_and_not_an_empty_list(self):
        rows = [{"team": "a"}, {"other": 1}]
        for state, exits, phrase in [
                (tool("filter", list="{{items}}", by="taem", equals="a"), 1, "did you mean 'team'"),
                (tool("filter", list="{{items}}", by="team", equal="a"), 2, "no input 'equal'"),
                (tool("filter", list="{{items}}", by="team", equals="A"), 0, "kept no row"),
                (tool("group_by", list="{{items}}", by="team"), 0, "found no 'team' in 1 row"),
                (tool("count_by", list="all {{items}}"), 1, "not a list"),
                (tool("flatten", list="{{items}}"), 1, "a map in place of a list"),
                (tool("zip", a="{{items}}", b=[1]), 1, "do not line up")]:
            self.assert_says(self.run_chain(rows, state, exits=exits), phrase)

    def test_a_bound_tool_gives_a_value_if_its_binding_says_so(self):
        def bind(printed, **fields):
            command = [sys.executable, "-c", f"print({printed!r})"]
            self.scripted_provider(lambda call: re.search(r"v\d", call.user)[0],
                                   bindings={"tools": {"filter": {"command": command, **fields}}})

        states = tool("filter", own=1), {"over": "{{o0}}", "prompt": "Say {{item.a}}"}
        bind('[{"a": "v1"}, {"a": "v2"}]', returns="json")
        self.assertEqual(self.result([], *states), ["v1", "v2"])
        self.assertEqual(self.run_chain([], *states, command="estimate").json["calls"], {"low": 1, "high": 20})
        bind("oops", returns="json")
        self.assert_says(self.run_chain([], *states, exits=1), "not JSON")
        bind("[]")
        self.assert_says(self.run_chain([], *states, exits=2), "returns: json")


class Pipelines(ListTools):
    LABEL = {"over": "{{items}}", "prompt": "Label {{item}}", "parse": "json"}
    ZIP = tool("zip", id="{{items}}", label="{{o0}}")

    def setUp(self):
        super().setUp()
        self.failing = {"i0000001"}
        self.calls = self.scripted_provider(self.answer).calls

    def answer(self, call):
        names = re.findall(r"i\d{7}", call.user)
        if "Label" in call.user:
            return error(400, "no") if names[0] in self.failing else json.dumps({"odd": int(names[0][1:]) % 2})
        if "Echo" in call.user:
            return names[0]
        return f"rows={len(names) + sum(map(int, re.findall('rows=([0-9]+)', call.user)))}"

    def test_a_failed_row_is_never_data_and_retry_brings_it_in(self):
        ran = self.run_chain(harness.ids(1500), self.LABEL, self.ZIP, tool("group_by", list="{{o1}}", by="label.odd"),
                             {"over": "{{o2}}", "prompt": "Count {{item.items}}"}, exits=4).json
        self.assertEqual(ran["result"], ["rows=750", "rows=749"])
        self.assertIn("state 's2' left out 1 failed row (1 time)", ran["warnings"])
        counting = [call.user for call in self.calls if "Count" in call.user]
        self.assertTrue(all("<data-" in user and "branch-error" not in user for user in counting))
        self.assertLess(max(map(len, counting)), 21_000)
        self.failing.clear()
        self.assertEqual(self.mkfan("retry", ran["run"]).json["result"], ["rows=750", "rows=750"])

    def test_retry_buys_no_row_again_that_has_moved_in_a_filtered_list(self):
        for where in "alone", "cluster":
            self.flags = self.cluster(2, lease=60).flags if where == "cluster" else ()
            self.failing = {"i0000001", "i0002001"}
            run = self.run_chain(harness.ids(2400), self.LABEL, self.ZIP,
                                 tool("filter", list="{{o1}}", by="label.odd", equals=1),
                                 {"over": "{{o2}}", "prompt": "Echo {{item.id}}"}, exits=4).json["run"]
            self.failing.clear()
            self.calls.clear()
            self.assertEqual(self.mkfan("retry", run, *self.flags).json["result"], harness.ids(2400)[1::2])
            self.assertEqual(len(self.calls), 4)
            self.assertIn("i0002399", str(self.mkfan("trace", run, "s3/1199", *self.flags).json["calls"]))

    def test_retry_buys_no_group_again_that_has_only_changed_its_place(self):
        run = self.run_chain(["i0000001", "i0000002", "i0000003"], self.LABEL, self.ZIP,
                             tool("group_by", list="{{o1}}", by="label.odd"),
                             {"over": "{{o2}}", "prompt": "Count {{item.items}}"}, exits=4).json["run"]
        self.failing.clear()
        self.calls.clear()
        self.assertEqual(self.mkfan("retry", run).json["result"], ["rows=2", "rows=1"])
        self.assertEqual(len(self.calls), 2)

    def test_zip_keeps_a_failed_rows_place_and_its_lookalike_is_data(self):
        ran = self.run_chain(harness.ids(3), self.LABEL, self.ZIP, {"over": "{{o1}}", "prompt": "Count {{item.id}}"},
                             exits=4)
        self.assertEqual((ran.json["result"], ran.json["failures"]),
                         (["rows=1", "[branch-error: upstream-failed]", "rows=1"], 1))
        lookalike = "[branch-error: i0000000]"
        self.assertEqual(self.result([lookalike], tool("filter", list="{{items}}", equals=lookalike),
                                     {"over": "{{o0}}", "prompt": "Count {{item}}"}), ["rows=1"])

    def test_estimate_filters_the_input_itself_and_bounds_what_a_model_decides(self):
        def calls(*states):
            found = self.run_chain([{"n": index % 4} for index in range(100)], *states,
                                   command="estimate").json["calls"]
            return found["low"], found["high"]

        each = {"over": "{{o0}}", "prompt": "Label {{item}}"}
        self.assertEqual(calls(tool("filter", list="{{items}}", by="n", equals=1), each), (25, 25))
        self.assertEqual(calls(self.LABEL, self.ZIP, tool("filter", list="{{o1}}", by="label.odd", equals=1),
                               {**each, "over": "{{o2}}"}), (100, 200))
