"""--batch against both stand-ins: each line is bought once, at half price, and nothing is left at the provider."""
import json
import re
import signal
import threading
import unittest

import jobs
from batch_jobs import LINE_DOLLARS, BatchJob, row_of
from batch_provider import HANG_UP, PRICES, AnthropicBatches
from documents import png
from harness import END, KEY, ids, wait_for
from official_clients import anthropic_client, openai_client
from scripted_provider import Reply, completion, error


class Saving(BatchJob):
    def test_a_fan_out_costs_half(self):
        done = self.run_batched("map", *self.write_items(40), "--output", "out.jsonl")
        self.assertEqual([row["output"] for row in self.read_rows("out.jsonl")], ids(40))
        self.assertEqual((self.provider.sizes, self.provider.calls), ([40], []))
        self.assertAlmostEqual(done["cost_usd"], 40 * LINE_DOLLARS)
        self.assert_settled(done)
        self.assert_key_is_nowhere()

    def test_a_line_is_the_live_request(self):
        self.run_batched("map", *self.write_items(1, 'naïve "text"\n\u2028'))
        self.mkfan("run", "map.mkl", *self.write_items(1, 'naïve "text"\n\u2028'))
        line, live = (re.sub(r"data-\w+", "", json.dumps(calls[0].body))
                      for calls in (self.provider.lines, self.provider.calls))
        self.assertEqual(line, live)

    def test_a_later_state_is_batched_in_its_turn(self):
        done = self.run_batched("map_call", *self.write_items(12))
        self.assertEqual((done["result"], self.provider.sizes), (jobs.polished(12), [12, 12]))
        self.assert_settled(done)

    def test_judges_and_repairs_are_batched_in_their_turn(self):
        def answer(call):
            if call.is_judge:
                return json.dumps({"choice": 2 if "draft" in call.user.partition(ids(3)[2])[2][:9] else 1})
            drafts.append(row_of(call))
            return f"{row_of(call)} {'final' if drafts.count(row_of(call)) > 1 else 'draft'}"

        drafts, self.answer = [], answer
        gates = [{"when": "it is good", "then": "ok", "to": "END"},
                 {"when": "it is poor", "repair": 1, "to": "write"}, *END]
        self.write_machine("checked.mkl", jobs.machine("checked", {"id": ""},
                                                       write=jobs.ask("id", "{{id}}", "text", gates)))
        self.write_machine("m.mkl", jobs.machine("m", map=jobs.call_each("checked", {"id": "{{item.id}}"})))
        done = self.run_batched("m", *self.write_items(4))
        self.assertEqual([text.split()[1] for text in done["result"]], ["draft", "draft", "final", "draft"])
        self.assertEqual((self.provider.sizes, self.provider.calls), ([4, 4, 1, 1], []))
        self.assert_settled(done)

    def test_a_reply_that_breaks_the_schema_is_repaired_in_the_next_batch(self):
        replies = iter(['{"label": 1}', "{}", '{"label": 1}', '{"label": 1}'])
        self.answer = lambda call: next(replies)
        self.write_machine("m.mkl", jobs.machine("m", map=jobs.each("id", parse="json")))
        self.write("label.json", '{"required": ["label"]}')
        done = self.run_batched("m", *self.write_items(3), "--schema", "map=label.json")
        self.assertEqual((done["result"], self.provider.sizes), ([{"label": 1}] * 3, [3, 1]))
        self.assert_settled(done)

    def test_nested_fan_outs_share_batches(self):
        done = self.run_batched("deep", *self.write_groups(4, 5))
        self.assertEqual((sum(done["result"], []), self.provider.sizes), (jobs.polished(20), [20, 20]))
        self.assert_settled(done)

    def test_a_reducer_in_a_branch_is_batched_and_the_top_one_is_live(self):
        done = self.run_batched("nested", *self.write_groups(3, 5))
        self.assertEqual((done["result"], self.provider.sizes), (["total=5"] * 3, [15, 3]))
        total = self.mkfan("run", "count.mkl", *self.write_items(4), "--batch").json["result"]
        self.assertEqual((total, self.provider.sizes[2:], len(self.provider.calls)), ("total=4", [4], 1))

    def test_each_model_has_its_own_batch(self):
        self.set_config(tiers={"fast": "small", "balanced": "m", "reasoning": "m"},
                        prices={**PRICES, "small": PRICES["m"]})
        either = [{"when": "it is even", "then": "ok", "to": "small"}, *jobs.then("large")]
        self.write_machine("either.mkl", jobs.machine(
            "either", {"id": ""}, pick=jobs.ask("id", "{{id}}", "first", either),
            small=jobs.ask("polish", "{{id}}", "text", tier="fast"), large=jobs.ask("polish", "{{id}}", "text")))
        self.write_machine("m.mkl", jobs.machine("m", map=jobs.call_each("either", {"id": "{{item.id}}"})))
        self.answer = lambda call: (json.dumps({"choice": 1 + int(row_of(call)[1:]) % 2}) if call.is_judge
                                    else self.model(call))
        done = self.run_batched("m", *self.write_items(6))
        self.assertEqual((done["result"], self.provider.sizes), (jobs.polished(6), [6, 6, 3, 3]))
        self.assert_settled(done)

    def test_a_picture_goes_into_its_line(self):
        self.answer = lambda call: "a dot"
        self.write("pictures/dot.png", png())
        self.write_machine("m.mkl", jobs.machine("m", map=jobs.ask("see", "{{item}}", "seen", over="{{items}}")))
        done = self.run_batched("m", "--input", "items=pictures", "--budget", "auto")
        self.assertEqual(done["result"], ["a dot"])
        self.assertIn("iVBORw0KGgo", json.dumps(self.provider.lines[0].body))

    def test_packs_are_batched(self):
        def answer(call):
            _, *packed = re.split(r"^\[row (\d+)\]$", call.user, flags=re.M)
            rows = {key: re.search(r"i\d{7}", text)[0] for key, text in zip(packed[::2], packed[1::2])}
            return json.dumps({key: row for key, row in rows.items() if row != ids(8)[7]}) if rows else row_of(call)

        self.answer = answer
        done = self.run_batched("map", *self.write_items(30), "--pack", 10)
        self.assertEqual((self.provider.sizes, self.provider.calls), ([3, 1], []))
        self.assert_maps(done, 30)

    def test_the_cache_merges_lines_and_keeps_their_replies(self):
        self.write("items.jsonl", "".join(json.dumps({"id": row, "text": "t"}) + "\n" for row in ids(5) * 6))
        job = ("run", "map.mkl", "--input", "items=items.jsonl", "--budget", "auto", "--batch", "--cache")
        first = self.mkfan(*job).json
        self.assertEqual((first["result"], self.provider.sizes, self.provider.calls), (ids(5) * 6, [5], []))
        self.assert_settled(first)
        again = self.mkfan(*job).json
        self.assertEqual((again["result"], again["cost_usd"], self.model.count()), (ids(5) * 6, 0, 5))


class Faults(BatchJob):
    def test_failed_and_expired_lines_are_sent_again(self):
        faults = {ids(9)[2]: error(500, "It broke."), ids(9)[5]: None, ids(9)[8]: error(429, "Slow down.")}
        self.answer = lambda call: faults.pop(row_of(call)) if row_of(call) in faults else self.model(call)
        self.assert_maps(self.run_batched("map", *self.write_items(9)), 9)
        self.assertEqual((self.provider.sizes, self.provider.calls), ([9, 3], []))

    def test_a_line_that_always_expires_goes_live_in_the_end(self):
        self.answer = lambda call: None if row_of(call) == ids(1)[0] and not call.headers else self.model(call)
        self.assert_maps(self.run_batched("map", *self.write_items(3)), 3)
        self.assertEqual([row_of(call) for call in self.provider.calls], ids(1))

    def test_a_rejected_line_fails_alone_and_can_be_retried(self):
        self.model.faults = {ids(4)[3]: jobs.REJECTED}
        failed = self.run_batched("map", *self.write_items(6), exits=4)
        self.assertEqual((failed["failures"], self.provider.sizes), (1, [6]))
        self.model.faults = {}
        self.assert_maps(self.mkfan("retry", "job").json, 6)

    def test_a_refused_field_is_left_out_of_the_next_batch(self):
        refusal = error(400, "temperature is not supported with this model")
        self.answer = lambda call: refusal if "temperature" in call.body else self.model(call)
        self.assert_maps(self.run_batched("map", *self.write_items(5)), 5)
        self.assertEqual((self.provider.sizes, self.provider.calls), ([5, 5], []))

    def test_lines_that_find_no_credit_halt_the_run_and_the_others_are_kept(self):
        self.model.outage, self.model.outage_after = error(400, "Your credit balance is too low."), 4
        self.assertIn("credit balance", self.run_batched("map", *self.write_items(10), exits=1)["error"])
        self.model.outage = None
        self.assert_maps(self.mkfan("resume", "job").json, 10)

    def test_each_step_may_fail_once_or_lose_its_answer(self):
        seen = set()

        def once(when, fault):
            return lambda step: None if (when, step) in seen or seen.add((when, step)) else fault

        self.provider.before, self.provider.after = once("before", error(429, "Slow down.")), once("after", HANG_UP)
        self.assert_maps(self.run_batched("map", *self.write_items(8)), 8)
        self.assertEqual(self.provider.sizes, [8])

    def test_results_that_are_cut_short_are_fetched_again(self):
        self.provider.after = self.on_first("download", lambda: Reply(200, ""))
        self.assert_maps(self.run_batched("map", *self.write_items(8)), 8)
        self.assertEqual(self.provider.sizes, [8])

    def test_a_damaged_line_is_bought_again_alone_and_counts_as_unconfirmed(self):
        def damage():
            results = list(self.provider.files.values())[-1].path
            first, _, rest = results.read_bytes().partition(b"\n")
            results.write_bytes(first[:-9] + b"\n" + rest)

        self.provider.before = self.on_first("download", damage)
        done = self.run_batched("map", *self.write_items(5))
        self.assertEqual((done["result"], self.provider.sizes), (ids(5), [5, 1]))
        self.assertGreaterEqual(done["cost_usd"] + done["unconfirmed"]["cost_usd"], self.provider.dollars)

    def test_a_rejected_key_halts_with_the_batch_open(self):
        process = self.start_open("map", *self.write_items(5))
        self.provider.key = "another"
        self.assert_says(process.wait(exits=1), "401", "TEST_KEY", "still open")
        self.provider.key, self.provider.hold = KEY, False
        self.assert_maps(self.mkfan("resume", "job").json, 5)

    def test_a_provider_with_no_batch_api_halts_and_the_run_can_go_on_live(self):
        self.provider.before = lambda step: error(404, "Not found.")
        self.assert_says(self.run_job("map", *self.write_items(5), "--batch", exits=1), "no batch API", "--batch=false")
        self.assert_maps(self.mkfan("resume", "job", "--batch=false").json, 5)

    def test_a_folder_for_temporary_files_that_is_missing_is_named(self):
        halted = self.mkfan("run", "map.mkl", *self.write_items(5), "--batch", env={"TMPDIR": "absent"}, exits=1)
        self.assert_says(halted, "absent (TMPDIR)")

    def test_a_batch_that_is_gone_is_bought_again_only_by_force(self):
        process = self.start_open("map", *self.write_items(5))
        self.provider.before = lambda step: error(404, "No such batch.")
        self.assert_says(process.wait(exits=1), "batch-lost", "--force")
        self.assert_says(self.mkfan("resume", "job", exits=1), "batch-lost")
        lost = next(iter(self.provider.batches))
        self.provider.before = lambda step: error(404, "Gone.") if lost in self.provider.requests[-1].path else None
        self.provider.hold = False
        self.assertEqual(self.mkfan("resume", "job", "--force").json["result"], ids(5))


class CrashJob(BatchJob):
    def crash(self, when, step, name, *flags):
        """Runs `job` until it is killed `before` or `after` the provider does that step."""
        started = threading.Event()

        def kill():
            started.wait()
            process.kill()
            return HANG_UP

        setattr(self.provider, when, self.on_first(step, kill))
        process = self.start("run", f"{name}.mkl", "--run-id", "job", "--batch", *flags)
        started.set()
        process.wait(exits=-signal.SIGKILL)

    def assert_survives(self, when, step, *flags):
        self.crash(when, step, "map_call", *self.write_items(10), *flags)
        done = self.mkfan("resume", "job").json
        self.assertEqual(done["result"], jobs.polished(10))
        self.assertEqual(sum(self.provider.sizes) + len(self.provider.calls), 20)
        self.assert_settled(done)


class CrashesAtTheUpload(CrashJob):
    def test_before_it(self):
        self.assert_survives("before", "upload")

    def test_after_it(self):
        self.assert_survives("after", "upload")


class Crashes(CrashJob):
    def test_before_the_creation(self):
        self.assert_survives("before", "create")

    def test_after_the_creation(self):
        self.assert_survives("after", "create")

    def test_after_the_creation_under_a_cap(self):
        self.assert_survives("after", "create", "--max-cost", 1000)

    def test_at_a_poll(self):
        self.assert_survives("after", "poll")

    def test_at_the_download(self):
        self.assert_survives("after", "download")

    def test_before_the_deletion(self):
        self.assert_survives("before", "delete")

    def test_amid_the_deletion(self):
        self.assert_survives("after", "delete")

    def test_another_run_of_the_same_size_is_not_taken_for_it(self):
        self.provider.most_listed, self.provider.hold = 1, True
        self.crash("after", "create", "map", *self.write_items(5))
        self.write_machine("m.mkl", jobs.machine("m", map=jobs.each("polish")))
        other = self.start("run", "m.mkl", "--run-id", "other", *self.write_items(5), "--batch")
        wait_for(lambda: len(self.provider.open_batches) == 2, "the other batch")
        other.kill()
        self.provider.hold = False
        self.assertEqual(self.mkfan("resume", "job").json["result"], ids(5))
        self.assertEqual(self.mkfan("resume", "other").json["result"], jobs.polished(5))
        self.assertEqual((self.provider.sizes, self.provider.leftovers), ([5, 5], []))


class Steering(BatchJob):
    def test_status_shows_the_open_batch(self):
        self.start_open("map", *self.write_items(7))
        name = self.provider.open_batches[0].id
        shown = self.status()
        listed = [(each["id"], each["status"], each["lines"]) for each in shown["batches"]]
        self.assertEqual(listed, [(name, "open", 7)])
        self.assertEqual((shown["status"], shown["parked"]), ("running", 7))
        self.assert_says(self.mkfan("status", "job", "--format", "text"), f"batch open · 0 of 7 lines · {name}")

    def test_pause_leaves_the_batch_open_and_resume_collects_it(self):
        process = self.start_open("map", *self.write_items(7))
        self.mkfan("pause", "job")
        self.assert_says(process.wait(exits=3), "still open")
        self.assertEqual([each["status"] for each in self.status()["batches"]], ["open"])
        self.assert_says(self.mkfan("rm", "job", exits=2), "open batches")
        self.provider.end_all()
        self.assert_maps(self.mkfan("resume", "job").json, 7)
        self.assertEqual((self.provider.sizes, self.status()["batches"]), ([7], []))

    def assert_cancelled_with_half_kept(self):
        shown = self.status()
        self.assertEqual((shown["error"], shown["batches"], self.provider.open_batches), ("cancelled", [], []))
        self.assertAlmostEqual(self.provider.dollars, 5 * LINE_DOLLARS)
        self.assert_settled(shown)
        self.provider.hold = False
        self.assert_maps(self.mkfan("resume", "job").json, 10)
        self.assertEqual(self.provider.sizes, [10, 5])

    def test_cancel_of_a_live_run(self):
        process = self.start_open("map", *self.write_items(10))
        self.mkfan("cancel", "job")
        process.wait(exits=1)
        self.assert_cancelled_with_half_kept()

    def test_cancel_of_a_paused_run(self):
        process = self.start_open("map", *self.write_items(10))
        self.mkfan("pause", "job")
        process.wait(exits=3)
        self.mkfan("cancel", "job")
        self.assert_cancelled_with_half_kept()

    def test_cancel_of_a_killed_run(self):
        self.start_open("map", *self.write_items(10)).kill()
        self.mkfan("cancel", "job")
        self.assert_cancelled_with_half_kept()

    def test_at_the_deadline_the_rest_goes_live(self):
        process = self.start_open("map_call", *self.write_items(10), "--deadline", "1h")
        self.mkfan("pause", "job")
        process.wait(exits=3)
        done = self.mkfan("resume", "job", "--deadline", "1s").json
        self.assertEqual((done["result"], self.provider.sizes), (jobs.polished(10), [10]))
        self.assertEqual((len(self.provider.lines), len(self.provider.calls)), (5, 15))
        self.assert_settled(done)


class Caps(BatchJob):
    def test_the_first_call_goes_live(self):
        self.assert_maps(self.run_batched("map", *self.write_items(20), "--max-cost", 1000), 20)
        self.assertEqual((len(self.provider.calls), self.provider.sizes), (1, [19]))

    def test_rounds_stay_under_the_cap(self):
        """Here a reply costs most of its worst case, so a few rounds use the cap up."""
        self.set_config(params={"balanced": {"max_tokens": 1000}})
        self.answer = lambda call: completion(self.model(call), tokens=(100, 900))
        halted = self.run_batched("map", *self.write_items(100), "--max-cost", 100, exits=1)
        self.assertEqual(halted["error"], "cost-exhausted")
        self.assertTrue(90 <= self.provider.dollars <= 100, self.provider.dollars)
        self.assert_settled(halted)
        self.assert_says(self.mkfan("resume", "job", exits=1), "too little of its cap left for a batch")
        self.assert_maps(self.mkfan("resume", "job", "--max-cost", 1000).json, 100)

    def test_too_many_rounds_halt_at_once_and_the_advice_works(self):
        halted = self.run_job("map", *self.write_items(100), "--batch", "--max-cost", 30, exits=1)
        self.assertEqual((halted.json["error"], self.provider.sizes, self.model.count()), ("too-many-rounds", [], 1))
        self.assert_says(halted, "max_tokens")
        enough = re.search(r"--max-cost to ([\d.]+\d)", halted.text)[1]
        self.assert_maps(self.mkfan("resume", "job", "--max-cost", enough).json, 100)
        self.assertLessEqual(len(self.provider.sizes), 15)


class Takeover(BatchJob, jobs.ClusterJob):
    def assert_survives(self, step):
        """The only node is killed, so it is both the supervisor and the one that speaks to the provider."""
        cluster = self.use_cluster(1, lease=1)
        self.provider.after = self.on_first(step, lambda: cluster.workers["w0"].kill() or HANG_UP)
        self.submit("map_call", *self.write_items(10), "--batch")
        cluster.workers["w0"].wait(exits=-signal.SIGKILL)
        cluster.add_workers(2)
        done = self.result()
        self.assertEqual((done["result"], self.provider.sizes), (jobs.polished(10), [10, 10]))
        self.assert_settled(done)
        self.assert_key_is_nowhere()

    def test_at_the_creation(self):
        self.assert_survives("create")

    def test_at_the_download(self):
        self.assert_survives("download")

    def test_a_drained_node_leaves_its_batch_to_the_next(self):
        cluster = self.use_cluster(1, lease=3600)
        self.provider.hold = True
        self.submit("map", *self.write_items(10), "--batch")
        wait_for(lambda: self.provider.open_batches, "a batch")
        cluster.add_workers(1, lease=3600)
        cluster.workers["w0"].signal(signal.SIGTERM)
        cluster.workers["w0"].wait()
        self.provider.hold = False
        self.assert_maps(self.result(), 10)
        self.assertEqual(self.provider.sizes, [10])

    def test_cancel_of_a_paused_run(self):
        self.use_cluster(2)
        self.provider.hold = True
        self.submit("map", *self.write_items(10), "--batch")
        wait_for(lambda: any(batch.polls for batch in self.provider.open_batches), "a poll")
        self.mkfan("pause", "job")
        self.result(exits=3)
        self.mkfan("cancel", "job")
        cancelled = self.result(exits=1)
        self.assertEqual((cancelled["error"], self.model.count()), ("cancelled", 5))
        self.assert_settled(cancelled)


class OfficialClients(BatchJob):
    """A client is given what mkfan sent, and must then send the same, but for ids and headers."""

    def record(self):
        process = self.start_open("map", *self.write_items(2))
        self.mkfan("cancel", "job")
        process.wait(exits=1)
        self.provider.hold = False
        self.provider.after = self.on_first("create", lambda: HANG_UP)
        self.mkfan("resume", "job")
        self.ours, self.provider.requests, self.provider.hold = self.provider.requests, [], True

    def sent(self, path):
        return next(request for request in self.ours if (request.method, request.path) == ("POST", path))

    def assert_same(self):
        def shape(request):
            kind = request.headers["content-type"].partition(";")[0] if request.body else None
            content = request.form if kind == "multipart/form-data" else kind and request.json
            return re.sub(r"(file-|batch_)\d+", "ID", json.dumps(
                (request.method, request.path, request.query, kind, content), sort_keys=True, default=repr))

        self.assertEqual({shape(request) for request in self.provider.requests} - set(map(shape, self.ours)), set())
        self.assertEqual(*({(request.method, re.sub(r"\d+", "", request.path)) for request in requests}
                           for requests in (self.ours, self.provider.requests)))


class OpenAIClient(OfficialClients):
    def test_sends_what_mkfan_sends(self):
        self.record()
        client = self.enterContext(openai_client(self.provider))
        file = client.files.create(file=self.sent("/v1/files").form["file"], purpose="batch")
        batch = client.batches.create(input_file_id=file.id, endpoint="/v1/chat/completions", completion_window="24h",
                                      metadata=self.sent("/v1/batches").json["metadata"])
        client.batches.list(limit=100)
        client.batches.cancel(batch.id)
        client.files.content(client.batches.retrieve(batch.id).output_file_id)
        client.files.list(purpose="batch", limit=1000)
        client.files.delete(file.id)
        self.assert_same()


class AnthropicClient(OfficialClients):
    kind = AnthropicBatches

    def test_sends_what_mkfan_sends(self):
        self.record()
        batches = self.enterContext(anthropic_client(self.provider)).messages.batches
        batch = batches.create(requests=self.sent("/v1/messages/batches").json["requests"])
        batches.list(limit=100)
        batches.cancel(batch.id)
        list(batches.results(batch.id))
        batches.delete(batch.id)
        self.assert_same()


class SavingAtAnthropic(Saving):
    kind = AnthropicBatches


class FaultsAtAnthropic(Faults):
    kind = AnthropicBatches


class CrashesAtAnthropic(Crashes):
    kind = AnthropicBatches


class SteeringAtAnthropic(Steering):
    kind = AnthropicBatches


class CapsAtAnthropic(Caps):
    kind = AnthropicBatches


class TakeoverAtAnthropic(Takeover):
    kind = AnthropicBatches


if __name__ == "__main__":
    unittest.main()
