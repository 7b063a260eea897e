"""The dashboard's dialogs and forms do what they say, to the run that they name."""
import shutil

import jobs
from browser import BACKSPACE, ENTER
from dashboard_case import DashboardCase
from scripted_provider import error


class Steering(DashboardCase):
    def test_after_a_retry_the_output_is_current_or_the_page_offers_the_rows(self):
        self.model.faults = {"i0000002": jobs.REJECTED}
        self.run_job("map", *self.write_items(4), "--output", "rows.csv", exits=4)
        browser = self.visit("runs/job")
        self.assert_stands("done, with failures")
        self.assertEqual(browser.texts(".notice"), [])
        self.model.faults = {}
        self.confirm("Retry failures", "Retry")
        self.assert_stands("done")
        if hasattr(self, "nodes"):
            browser.find(".notice", "is not current")
            browser.click(".notice button", "Download the rows")
            self.assertEqual(browser.downloaded("job.csv").count(b",ok,"), 4)
            self.mkfan("result", "job", "--output", "rows.csv")
        browser.wait_until("!document.querySelector('.notice')")
        self.assertEqual((self.dir / "rows.csv").read_text().count(",ok,"), 4)

    def test_a_failed_write_of_the_output_is_shown(self):
        (self.dir / "out").mkdir()
        process = self.start_held("map", *self.write_items(8), "--output", "out/rows.csv", after=2)
        browser = self.visit("runs/job")
        browser.find(".notice", "is not current while the run goes on")
        shutil.rmtree(self.dir / "out")
        self.model.release()
        process.wait(None)
        browser.find(".notice.error", "could not be written")
        browser.find(".notice.error", "No such file or directory")
        browser.click(".notice button", "Download the rows")
        self.assertEqual(browser.downloaded("job.csv").count(b",ok,"), 8)

    def test_the_retry_dialog_counts_the_calls_of_later_fan_outs(self):
        self.write_machine("later.mkl", jobs.machine(
            "later", map=jobs.each("id", jobs.then("total")),
            total=jobs.ask("count", "{{ids}}", "total", jobs.then("again")),
            again=jobs.ask("polish", "{{item.id}} {{total}}", "final", over="{{items}}")))
        self.model.faults = {"rotten": jobs.REJECTED}
        flags = self.write_items(30)
        self.write("items.jsonl", (self.dir / "items.jsonl").read_text().replace("some", "rotten", 2))
        self.run_job("later", *flags, exits=4)
        self.model.faults, paid = {}, self.model.count()
        browser = self.visit("runs/job")
        browser.click("button", "Retry failures")
        browser.find("dialog .forecast", "Redoing 2 failed branches is expected to buy about 33 calls")
        browser.click("dialog button:enabled", "Retry")
        self.assert_stands("done")
        self.assertEqual(self.model.count() - paid, 33)

    def test_retry_these_leaves_a_cause_that_only_begins_alike(self):
        self.model.faults = {"i0000001": error(400, "too odd"), "i0000002": error(400, "too odd for words")}
        self.run_job("map", *self.write_items(4), exits=4)
        self.model.faults = {}
        browser = self.visit("runs/job")
        browser.click(".failures li[data-key$='too odd'] button", "Retry these")
        browser.find("dialog", "about 1 call")
        browser.click("dialog input[name=max_failures]")
        browser.press("150%" + ENTER)
        browser.find("dialog [role=alert]", "“Failures to tolerate” takes")
        browser.press(BACKSPACE * 4)
        browser.click("dialog input[name=max_tokens]")
        browser.press("1e6" + ENTER)
        self.site.wait_for_run("job", status="done", failures=1)

    def test_a_dialog_closes_with_its_page(self):
        self.mkfan("run", "map.mkl", *self.write_items(2), "--run-id", "other")
        self.start_held("map", *self.write_items(8), after=4)
        browser = self.visit("runs/other")
        self.assert_stands("done")
        self.go_to("runs/job")
        browser.click("button", "Cancel run")
        browser.find("dialog h2", "job")
        browser.back()
        self.assert_stands("done")
        browser.wait_until("!document.querySelector('dialog')")
        self.model.release()
        self.site.wait_for_run("job", status="done")

    def test_a_cancel_right_after_a_pause_stands(self):
        self.start_held("map", *self.write_items(20), after=4)
        self.visit("runs/job")
        for action in ("Pause", "Cancel run"):
            self.confirm(action)
            self.browser.wait_until("!document.querySelector('dialog')")
        self.model.release()
        self.assert_stands("cancelled")

    def test_a_run_at_its_cap_asks_for_a_higher_one_in_the_words_of_the_page(self):
        self.run_job("map", *self.write_items(10), "--max-tokens", 40, exits=None)
        browser = self.visit("runs/job")
        browser.find(".notice", "“Cap in tokens”")
        self.confirm("Resume")
        browser.find("dialog [role=alert]", "“Cap in tokens”")
        self.assert_names_no_flag()
        browser.press("100000" + ENTER)
        self.assert_stands("done")

    def test_a_refusal_shows_the_control_that_it_names(self):
        self.model.faults = {"i0000001": jobs.REJECTED}
        self.run_job("notify", *self.write_items(3), exits=4)
        self.model.faults = {}
        browser = self.visit("runs/job")
        self.confirm("Retry failures", "Retry")
        browser.find("dialog [role=alert]", "“Go ahead anyway”")
        self.assert_names_no_flag()
        browser.press(" " + ENTER)
        self.assert_stands("done")
        self.assertEqual(len(self.sent()), 2)

    def test_an_answer_is_never_blank_nor_given_to_another_question_and_may_follow_a_cancel(self):
        again = [{"when": "otherwise", "escalate": True, "to": "finish", "ask": "Sure?", "reply_to": "human.sure"}]
        first = [{**again[0], "to": "second", "ask": "Send it?", "reply_to": "human.reply"}]
        self.write_machine("twice.mkl", jobs.machine(
            "twice", {"id": "i0000007"}, first=jobs.ask("id", "{{id}}", "draft", first),
            second=jobs.ask("polish", "{{id}}", "better", again), finish=jobs.ask("quote", "{{human.sure}}", "final")))
        self.run_job("twice", "--hitl", exits=3)
        browser = self.visit("runs/job")
        browser.find(".question", "Send it?")
        browser.find(".question .reply", "i0000007")
        browser.click("button", "Answer and resume")
        browser.find(".question [role=alert]", "Write an answer")

        browser.click("textarea")
        browser.press("said late")
        self.mkfan("resume", "job", "--set", "human.reply=yes", exits=3)
        browser.find(".question pre", "i0000007 polished")
        browser.find(".question [role=alert]", "was not sent:said late")
        self.assertEqual(browser.evaluate("document.querySelector('textarea').value"), "")

        self.confirm("Cancel run")
        browser.find(".question", "an answer takes it up again")
        browser.click("textarea")
        browser.press("said sure" + ENTER)
        self.assert_stands("done")
        self.assertEqual(self.site.get("/api/runs/job/result").json["result"], "said sure")
        browser.wait_until("!document.querySelector('.question').checkVisibility()")


class SteeringOnCluster(jobs.OnCluster, Steering):
    pass
