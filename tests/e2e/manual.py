"""The Markdown pages of the repository, as blocks, commands, links and anchors.

A `sh` block holds commands. A `console` block holds commands after `$ `, each with what it prints on a terminal.
A command succeeds, unless a comment on it says `# exits with N`.
"""
import collections
import re
import subprocess
from dataclasses import dataclass

from markdown_it import MarkdownIt

import harness


@dataclass
class Command:
    place: str  # PAGE:LINE
    text: str
    prints: str | None = None  # None in a `sh` block, which does not say.

    @property
    def exits(self):
        stated = re.search(r"# exits with (\d+)", self.text)
        return int(stated[1]) if stated else 0

    @property
    def code(self):
        """On one line if it was continued with a backslash, and without its comment."""
        return re.sub(r" +# .*$", "", re.sub(r" *\\\n *", " ", self.text))


def _is_whole(text):
    return not text.endswith("\\") and subprocess.run(["bash", "-n", "-c", text], capture_output=True).returncode == 0


@dataclass
class Block:
    page: str
    line: int
    heading: str
    lead: str  # The paragraph before it.
    language: str
    text: str

    @property
    def saved_as(self):
        """The file that the reader is told to put it in."""
        told = re.search(r"Save this as\s+`([^`]+)`:$", self.lead)
        return told and told[1]

    @property
    def commands(self):
        if self.language not in ("sh", "console"):
            return []
        found, is_open = [], False
        for number, line in enumerate(self.text.splitlines(), self.line + 1):
            if is_open:
                found[-1].text += "\n" + line
            elif self.language == "console" and not line.startswith("$ "):
                found[-1].prints += line + "\n"
                continue
            elif self.language == "console":
                found.append(Command(f"{self.page}:{number}", line[2:], prints=""))
            elif line.strip() and not line.startswith("#"):
                found.append(Command(f"{self.page}:{number}", line))
            else:
                continue
            is_open = not _is_whole(found[-1].text)
        assert not is_open, f"{found[-1].place}: bash cannot parse this command"
        return found


class Page:
    def __init__(self, name):
        self.name, self.path = name, harness.SOURCE_DIR / name
        self.text = self.path.read_text(encoding="utf-8")
        self.blocks, self.anchors, self.links, self.code_spans = [], set(), [], []
        self._headings = collections.Counter()
        heading = lead = ""
        tokens = MarkdownIt().enable("table").parse(self.text)
        for before, token in zip([None, *tokens], tokens):
            if token.type in ("fence", "code_block"):
                self.blocks.append(Block(name, token.map[0] + 1, heading, lead, token.info, token.content))
                lead = ""
            elif token.type == "inline":
                lead = token.content
                self._read_inline(token.children)
                if before.type == "heading_open":
                    heading = token.content
                    self._add_anchor("".join(part.content for part in token.children))

    def _read_inline(self, parts):
        self.links += [link for part in parts if (link := part.attrGet("href") or part.attrGet("src"))]
        self.code_spans += [part.content for part in parts if part.type == "code_inline"]

    def _add_anchor(self, title):
        """As GitHub names it."""
        anchor = re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-")
        self.anchors.add(f"{anchor}-{self._headings[anchor]}" if self._headings[anchor] else anchor)
        self._headings[anchor] += 1

    def texts(self, language):
        return [block.text for block in self.blocks if block.language == language]

    def commands_under(self, heading):
        return [command for block in self.blocks if block.heading == heading for command in block.commands]


def pages():
    paths = [*harness.SOURCE_DIR.glob("*.md"), *harness.SOURCE_DIR.glob("docs/**/*.md")]
    return [Page(str(path.relative_to(harness.SOURCE_DIR))) for path in sorted(paths)]
