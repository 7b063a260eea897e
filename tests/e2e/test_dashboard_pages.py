"""The dashboard's pages of rows, questions and comparisons, and its cards of what a run saves."""
import json
import signal

import harness
import jobs
import test_agreement
from batch_jobs import BatchJob
from browser import BACKSPACE, DOWN, ENTER
from dashboard_case import DashboardCase

HEBREW = ("שלום", "עולם")


def team_of(call):
    row = test_agreement.row_in(call.user)
    return jobs.REJECTED if row == 70 else json.dumps({"team": "web" if row % 3 else "billing", "note": f"note {row}"})


class Pages(DashboardCase):
    def answer_with(self, script):
        self.provider.answer = script
        self.write_machine("label.mkl", harness.map_machine(parse="json"))

    def assert_rows(self, indexes):
        wanted = [f"{index:,}" for index in indexes]
        harness.wait_for(lambda: self.browser.texts(".rows td:first-child") == wanted, f"the rows {wanted}")

    def test_rows_are_paged_searched_filtered_and_downloaded(self):
        self.answer_with(team_of)
        self.run_job("label", *self.write_items(130), "--output", "rows.csv", exits=4)
        browser = self.visit("runs/job")
        browser.click(".tabs a", "Rows")
        self.assert_rows(range(50))
        self.assertEqual(browser.texts(".rows th"), ["Row", "Status", "id", "text", "team", "note"])
        browser.click("button", "CSV")
        self.assertEqual(browser.downloaded("job.csv"), (self.dir / "rows.csv").read_bytes())
        for link, rows in (("Next", range(50, 100)), ("Last", range(80, 130)), ("Previous", range(30, 80))):
            browser.click(".choices a", link)
            self.assert_rows(rows)

        browser.find(".spread a", "web85")
        self.assertEqual(browser.texts(".labels h2"), ["team"])
        browser.click(".spread a", "billing44")
        self.assert_rows(range(0, 130, 3))
        browser.click("input[type=search]")
        browser.press("NOTE 12")
        self.assert_rows([12, 120, 123, 126, 129])
        browser.command("/refresh", {})
        self.assert_rows([12, 120, 123, 126, 129])
        browser.click("button", "JSONL")
        self.assertEqual(len(browser.downloaded("job.jsonl").splitlines()), 5)
        browser.click(".rows a", "123")
        browser.find("pre.reply", "note 123")
        browser.back()
        self.assert_rows([12, 120, 123, 126, 129])
        self.assertEqual(browser.evaluate("document.querySelector('[type=search]').value"), "NOTE 12")

        self.go_to("rows/job")
        browser.click(".choices a", "failed")
        self.assert_rows([70])
        browser.find(".rows td.bad", "this row is rejected")
        self.assertEqual(browser.errors(), [])

    def test_right_to_left_text_leaves_its_neighbours_in_order(self):
        self.answer_with(lambda call: json.dumps([HEBREW[0], 12, HEBREW[1], "\u202eabc", "end"]))
        self.run_job("label", *self.write_items(1, HEBREW[0]))
        browser = self.visit("rows/job")
        browser.find("td.output", "end")
        lefts = browser.evaluate("""arguments[0].map((text) => {
            const walk = document.createTreeWalker(document.querySelector("td.output"), NodeFilter.SHOW_TEXT);
            while (!walk.nextNode().data.includes(text));
            const range = new Range(), at = walk.currentNode.data.indexOf(text);
            range.setStart(walk.currentNode, at);
            range.setEnd(walk.currentNode, at + text.length);
            return range.getBoundingClientRect().left;
        })""", [HEBREW[0], "12", HEBREW[1], "a", "c", "end"])
        self.assertEqual(lefts, sorted(lefts))

    def ask_of_rows(self, count):
        self.write_machine("asks.mkl", jobs.machine(
            "asks", {"id": ""}, draft=jobs.ask("polish", "{{id}}", "draft", jobs.ASK_A_PERSON),
            finish=jobs.ask("quote", "{{human.reply}}", "final")))
        self.write_machine("queue.mkl", jobs.machine("queue", map=jobs.call_each("asks", {"id": "{{item.id}}"})))
        self.run_job("queue", *self.write_items(count), "--hitl", exits=3)

    def test_rows_that_wait_are_answered_from_the_keyboard_also_after_a_cancel(self):
        self.ask_of_rows(3)
        browser = self.visit("runs/job")
        self.assert_stands("needs an answer")
        self.assert_names_no_flag()
        self.confirm("Cancel run")
        self.assert_stands("cancelled")
        browser.click(".tabs a", "Review")
        for text in ("Send it?", "textsome text", "i0000000 polished"):
            browser.find(".question", text)
        browser.press(" " + ENTER)
        browser.find(".question [role=alert]", "Write an answer")
        browser.press(BACKSPACE + DOWN + "said one" + ENTER + "said two" + ENTER + "said zero" + ENTER)
        browser.find(".empty", "No row waits")
        harness.wait_for(lambda: self.site.get("/api/runs/job/review").json["waiting"] == 0, "the answers")
        self.confirm("Resume")
        self.assert_stands("done")
        self.assertEqual(self.site.get("/api/runs/job/result").json["result"], ["said zero", "said one", "said two"])

    def test_answers_that_were_not_taken_show_on_any_page_with_their_own_rows(self):
        self.ask_of_rows(2)
        browser = self.visit("review/job")
        browser.find(".question", "i0000000")
        self.site.process.signal(signal.SIGSTOP)
        browser.press("said zero" + ENTER + "said one" + ENTER)
        browser.find("#outbox", "2 answers not sent")
        self.assertEqual(browser.texts(".empty h2"), ["Sending the answers…"])
        browser.click(".masthead a", "Runs")
        self.site.process.kill()
        browser.find("#outbox .error", "said one")
        self.assertEqual((browser.texts("#outbox a"), browser.texts("#outbox pre")),
                         (["map/0", "map/1"], ["said zero", "said one"]))

    def test_the_place_and_the_draft_outlast_a_look_at_the_branch(self):
        self.ask_of_rows(52)
        browser = self.visit("review/job")
        browser.click(".queue button", "2 later")
        browser.find(".question", "i0000050")
        browser.press(DOWN + "half a thought")
        browser.click(".question a", "map/51")
        browser.find("h1", "map/51")
        browser.back()
        browser.find(".question a", "map/51")
        self.assertEqual(browser.evaluate("document.querySelector('textarea').value"), "half a thought")

    def test_of_several_fan_outs_none_is_compared_until_it_is_chosen(self):
        machine = harness.map_machine(gates=jobs.then("again"))
        machine["states"]["again"] = harness.map_machine(prompt="AGAIN {{item.id}}", output="last")["states"]["map"]
        self.write_machine("twice.mkl", machine)
        for run in "job", "later":
            self.provider.answer = lambda call: run if "AGAIN" in call.user else "same"
            self.mkfan("run", "twice.mkl", *self.write_items(3), "--run-id", run)
        browser = self.visit("compare/job?with=later")
        browser.find(".notice", "“Fan-out”")
        self.assertEqual(browser.texts(".tile"), [])
        browser.choose("again")
        browser.find(".tile", "Changed3")

    def test_two_runs_stand_side_by_side(self):
        self.answer_with(team_of)
        self.run_job("label", *self.write_items(9))
        self.answer_with(lambda call: team_of(call).replace("billing", "sales"))
        self.mkfan("run", "label.mkl", *self.write_items(10), "--run-id", "later")
        browser = self.visit("compare/job")
        browser.choose("later")
        browser.find(".tile", "Changed3")
        browser.find(".tile", "Only in B1")
        browser.click("input[name=field]")
        browser.press("taem" + ENTER)
        browser.find(".notice", "did you mean 'team'")
        browser.press(BACKSPACE * 3 + "eam" + ENTER)
        browser.find(".pair tr", "billingsales3")
        browser.find(".pair tr", "Spent$0.018$0.02")
        browser.click("td:last-child a", "map/6")
        browser.find("pre.reply", "sales")

    def test_an_agreement_shows_its_promise_and_its_weakest_class(self):
        self.scripted_provider(test_agreement.answer, **test_agreement.CONFIG)
        self.restart_workers()
        self.write_machine("label.mkl", harness.map_machine(parse="json", structure="JSON with a label. " * 20))
        counts = self.run_job("label", *self.write_items(600), *test_agreement.AGREE).json["agreement"]
        browser = self.visit("runs/job")
        browser.find(".card", f"{counts['accepted']} accepted · 200 sampled · {counts['escalated']} escalated")
        browser.find(".card", "at least 90% of the rows of map have")
        browser.click(".tabs a", "Rows")
        browser.find(".rows small", "accepted")


class PagesOnCluster(jobs.OnCluster, Pages):
    pass


class Batches(DashboardCase, BatchJob):
    def test_open_batches_and_what_they_saved(self):
        self.start_open("map", *self.write_items(20))
        browser = self.visit("runs/job")
        browser.find(".card[data-key='Open batches']", "0 of 20")
        self.provider.hold = False
        self.provider.end_all()
        self.assert_stands("done")
        browser.find(".card[data-key=Savings] tr", "Batches")
        self.assertNotIn("Open batches", browser.texts("h2"))

    def test_a_cancel_says_where_the_finished_lines_are(self):
        self.start_open("map", *self.write_items(20))
        browser = self.visit("runs/job")
        browser.find(".card[data-key='Open batches']")
        browser.click(".page-head button", "Cancel run")
        browser.find("dialog", "finished lines are billed")
        browser.click("dialog button", "Cancel run")
        browser.find(".notice", "its finished lines are stored")


class BatchesOnCluster(jobs.OnCluster, Batches):
    pass
