"""The dashboard, in a real browser."""
import json
import re

import harness
from browser import ENTER, RIGHT, Browser
from documents import png
from served import QUESTION, TOKEN, Model, serve, submission

MARKUP = "<script>window.ran = true</script><img src=x onerror='window.ran = true'>"


class Dashboard(harness.TestCase):
    def visit(self, site, page=""):
        browser = Browser(self)
        browser.open(f"{site.url}/#/{page}")
        return browser

    def test_follows_a_live_run_opens_a_failed_branch_and_retries_it(self):
        model = Model(self)
        model.failing, model.held = {"i0000007"}, set(harness.ids(40)[20:])
        site = serve(self)
        browser = self.visit(site)
        browser.find("h2", "No runs yet")

        site.post("/api/runs", submission("job", 40, MARKUP, concurrency=4))
        browser.click("a", "job")
        browser.find("h1 .badge", "running")
        for part in ("19 ok", "1 failed", "4 in progress", "16 pending"):
            browser.find(".legend li", part)
        model.release()
        browser.find("h1 .badge", "done, with failures")
        browser.find(".legend li", "39 ok")
        browser.find(".diagram [aria-label='Path taken: map, END']")

        browser.click(".failures a", "map/7")
        browser.find(".notice", "no such thing")
        browser.find(".pair pre", MARKUP)
        browser.find(".exchange pre", "window.ran = true")
        browser.find(".exchange .badge", "HTTP 400")
        self.assertEqual(browser.evaluate("[window.ran, document.querySelector('main script, main img')]"), [None] * 2)
        self.assertEqual(browser.errors(), [])

        model.failing = set()
        browser.click("button", "Retry")
        browser.click("dialog button", "Retry")
        browser.find("h1 .badge", "ok")
        browser.find("pre.reply", "i0000007")
        site.wait_for_run("job", status="done", failures=0)
        self.assertEqual(len(model.calls), 41)
        # The page may ask for the branch between the rewind and the reopening of its fan-out.
        self.assertEqual([each for each in browser.errors() if not re.search(r"branch=map%2F7 .* 404", each)], [])

    def test_shows_the_picture_that_a_call_was_sent(self):
        self.scripted_provider(lambda call: "grey")
        self.write("docs/grey.png", png(7, 5))
        self.write_machine("map.mkl", harness.map_machine(prompt="Describe {{item.image}}"))
        self.mkfan("run", "map.mkl", "--input", "items=docs", "--run-id", "job")
        browser = self.visit(serve(self), "runs/job/map/0")
        browser.find(".exchange p", "grey.png (7 × 5)")
        width = "document.querySelector('run-picture').shadowRoot.firstChild.naturalWidth"
        harness.wait_for(lambda: browser.evaluate(width) == 7, "the picture")
        self.assertEqual(browser.errors(), [])

    def test_keeps_a_branch_on_show_while_a_retry_has_rewound_it(self):
        model = Model(self)
        model.failing = {"i0000001"}
        machine = harness.map_machine()
        first = machine["states"]["map"]
        machine["states"]["again"] = {**first, "over": "{{others}}"}
        first["gates"] = [{"when": "otherwise", "then": "ok", "to": "again"}]
        job = submission("job", 2, source=json.dumps(machine))
        job["values"]["others"] = [{"id": "i0000009", "text": "text"}]
        site = serve(self)
        site.post("/api/runs", job)
        site.wait_for_run("job", status="done")
        browser = self.visit(site, "runs/job/again/0")
        browser.find("pre.reply", "i0000009")

        model.failing, model.held = set(), {"i0000001"}
        site.post("/api/runs/job/retry", {})
        browser.find("#trouble", "has not reached this branch again")
        browser.find("pre.reply", "i0000009")
        model.release()
        browser.find("body:has(#trouble:empty) h1 .badge", "ok")

    def test_a_keyboard_signs_in_zooms_the_map_and_answers_a_question(self):
        self.fake_provider("--fail-matching", "i0001337")
        site = serve(self, token=TOKEN)
        site.post("/api/runs", submission("job", 3000))
        site.post("/api/runs", {"source": json.dumps(QUESTION), "run_id": "ask", "hitl": True})
        site.wait_for_run("job", status="done")

        browser = self.visit(site, "runs/job")
        browser.find("h1", "needs its token")
        browser.press("wrong" + ENTER)
        browser.find("[role=alert]", "not accepted")
        browser.press(TOKEN + ENTER)
        browser.tab_to(".map svg")
        browser.press(RIGHT)
        browser.find(".readout", "5 to 9 · 5 ok")
        browser.press("n")
        browser.find(".readout", "map/1337 · failed")
        browser.press(RIGHT + ENTER)
        browser.find("pre.reply", "i0001338")

        browser.open(f"{site.url}/#/runs/ask")
        browser.find(".question", "Send it?")
        browser.tab_to("textarea")
        browser.press("gladly")
        browser.tab_to("button", "Answer and resume")
        browser.press(ENTER)
        browser.find("h1 .badge", "done")
        self.assertEqual(site.get("/api/runs/ask/result").json["result"], "gladly")

    def test_tunes_pauses_resumes_and_cancels_a_run_on_a_cluster(self):
        self.fake_provider()
        site = serve(self, *self.cluster(workers=1).flags)
        site.post("/api/runs", submission("job", 10_000, rpm=600))
        browser = self.visit(site, "workers")
        browser.click("td a", "job")

        browser.click("button", "Tune")
        browser.tab_to("input[name=concurrency]")
        browser.press(ENTER)
        browser.find("dialog [role=alert]", "Fill in a limit")
        browser.press("0" + ENTER)
        browser.find("dialog input:out-of-range")
        browser.press("3" + ENTER)
        browser.find(".tile", "of at most 3")
        for action, status in (("Pause", "paused"), ("Resume", "running"), ("Cancel run", "cancelled")):
            browser.click(".page-head button", action)
            browser.click("dialog button", action)
            browser.find("h1 .badge", status)
        site.wait_for_run("job", status="halt", error="cancelled")
