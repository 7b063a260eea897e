"""What the pages say outside their commands: links, flags, configs, and what the README repeats."""
import functools
import re
from urllib.parse import unquote, urlsplit

import harness
import manual

PAGES = {page.path: page for page in manual.pages()}

# Commands are in `sh` and `console` blocks, and the Python package's tests run the `python` ones.
LANGUAGES = {"sh", "console", "python", "csv", "ini", "json", "mermaid", "text", "yaml"}


class Text(harness.TestCase):
    @functools.cache
    def help_of(self, *command):
        return self.mkfan(*command, "--help").out

    def test_every_relative_link_leads_to_a_file_and_a_heading(self):
        broken = []
        for page in PAGES.values():
            for link in page.links:
                url = urlsplit(link)
                target = (page.path.parent / unquote(url.path)).resolve() if url.path else page.path
                anchors = PAGES[target].anchors if target in PAGES else set()
                if not url.scheme and not (target.exists() and unquote(url.fragment) in {"", *anchors}):
                    broken.append(f"{page.name}: {link}")
        self.assertEqual(broken, [])

    def test_the_readme_links_to_every_page(self):
        linked = {harness.SOURCE_DIR / urlsplit(link).path for link in manual.Page("README.md").links}
        self.assertEqual([page.name for path, page in PAGES.items() if path not in linked], ["README.md"])

    def test_every_page_that_the_source_names_exists(self):
        folders = [harness.SOURCE_DIR / name for name in (
            "actors", "base", "bench", "client", "deploy", "frontends", "runtime", "wire", "workers")]
        for path in (path for folder in folders for path in folder.rglob("*") if path.is_file()):
            for name in re.findall(rb"\bdocs/[a-z-]+\.md", path.read_bytes()):
                self.assertIn(harness.SOURCE_DIR / name.decode(), list(PAGES), path)

    def test_no_command_is_in_a_block_that_nothing_runs(self):
        for block in (block for page in PAGES.values() for block in page.blocks):
            place = f"{block.page}:{block.line}"
            self.assertIn(block.language, LANGUAGES, place)
            if block.language == "text":
                self.assertNotRegex(block.text, r"(?m)^(\$ |mkfan |\./dev )", place)

    def test_commands_in_sentences_exist_with_their_flags(self):
        for page in PAGES.values():
            for span in page.code_spans:
                if command := re.match(r"mkfan ([a-z]+)", span):
                    self.assertRegex(self.help_of(), rf"(?m)^  {command[1]} ", page.name)
                    for flag in re.findall(r"--[a-z-]+", span):
                        self.assertRegex(self.help_of(command[1]) + self.help_of(), rf"{flag}\s", page.name)

    def test_dev_has_every_task_that_is_named(self):
        script = (harness.SOURCE_DIR / "dev").read_text()
        for page in PAGES.values():
            for task in re.findall(r"\./dev ([a-z][\w-]*)", page.text):
                self.assertTrue(f"\ndev_{task}()" in script, f"{page.name}: ./dev {task}")

    def test_the_page_of_the_command_line_has_every_command_and_every_flag_of_run(self):
        words = set(re.findall(r"[a-z-]+", " ".join(manual.Page("docs/cli.md").code_spans)))
        commands = re.findall(r"(?m)^  ([a-z]+) ", self.help_of())
        flags = re.findall(r"(?m)^  (--[a-z-]+)", self.help_of("run").split("Where runs are kept")[0])
        self.assertEqual({*commands, *flags} - words, set())

    def test_every_config_is_read_without_a_finding(self):
        configs = [text for page in PAGES.values() for text in page.texts("yaml")
                   if re.search(r"(?m)^(providers|bindings):", text)]
        self.assertTrue(configs)
        for config in configs:
            provider = "" if "providers:" in config else "active: sim\nproviders: {sim: {}}\n"
            self.write("config/runtime.yaml", provider + config)
            items = self.mkfan("doctor", "--provider", "sim", exits=None).json["items"]
            self.assertEqual([item["status"] for item in items if item["name"] == "config"], ["ok"], (config, items))


class Readme(harness.TestCase):
    page = manual.Page("README.md")

    def test_its_python_is_the_first_example_of_that_page(self):
        self.assertEqual(self.page.texts("python")[0], manual.Page("docs/python.md").texts("python")[0])

    def test_its_table_of_peers_is_the_first_of_that_page(self):
        first_table = r"(?m)(^\|.*\n)+"
        self.assertEqual(re.search(first_table, self.page.text)[0],
                         re.search(first_table, manual.Page("docs/comparison.md").text)[0])

    def test_its_bill_is_the_estimate_that_is_run(self):
        estimate = manual.Page("docs/costs.md").commands_under("Estimates")[-1].prints
        plain, best = (re.search(rf"(?m)^{mix} +(\S+) +(\S+)", estimate) for mix in ("no saving", "--pack 25 --batch"))
        ranges = re.findall(r"\*\*(\$[\d.]+) to (\$[\d.]+)\*\*", self.page.text)
        self.assertEqual(ranges, [plain.groups(), best.groups()])
