"""The jobs of jobs.py, seen through `serve` in a browser. Put `jobs.OnCluster` first for the same on NATS."""
import jobs
from browser import Browser
from served import serve


class DashboardCase(jobs.Job):
    def visit(self, page):
        self.site, self.browser = serve(self), Browser(self)
        self.go_to(page)
        return self.browser

    def go_to(self, page):
        self.browser.open(f"{self.site.url}/#/{page}")

    def confirm(self, action, verb=None):
        self.browser.click(".page-head button", action)
        self.browser.click("dialog button:enabled", verb or action)

    def assert_stands(self, status):
        self.browser.wait_until(f"document.querySelector('h1 .badge')?.textContent === {status!r}")

    def assert_names_no_flag(self):
        self.assertNotRegex(" ".join(self.browser.texts(".notice, .hint")), r"--[a-z]|`mkfan |/api/|\"[a-z_]+\":")
