"""The manual's pages, taken apart into code blocks, links and anchors."""

import re
from collections import Counter
from dataclasses import dataclass

from markdown_it import MarkdownIt

from tests.support.card import ROOT

MARK = re.compile(r"<!-- (tested by|not run|file|given): (.+) -->")


@dataclass(frozen=True)
class Block:
    heading: str
    line: int
    language: str
    text: str
    marks: dict[str, str]  # from the comments right above it


class Page:
    def __init__(self, path):
        self.path = path
        source = path.read_text()
        self._lines = source.splitlines()
        self.blocks, self.links, self.headings = [], [], []
        tokens = MarkdownIt().enable("table").parse(source)
        for token, following in zip(tokens, [*tokens[1:], None], strict=True):
            if token.type == "heading_open":
                self.headings.append("".join(part.content for part in following.children))
            elif token.type == "fence":
                self.blocks.append(self._block(token))
            for part in token.children or ():
                if target := part.attrs.get("href") or part.attrs.get("src"):
                    self.links.append(target)

    def _block(self, fence):
        marks, above = {}, self._lines[: fence.map[0]]
        while above and (mark := MARK.fullmatch(above.pop().strip())):
            marks[mark[1]] = mark[2]
        heading = self.headings[-1] if self.headings else ""
        return Block(heading, fence.map[0] + 1, fence.info, fence.content, marks)

    def block(self, heading, number=0):
        return [block for block in self.blocks if block.heading == heading][number]

    @property
    def anchors(self):
        """As GitHub names them."""
        slugs = Counter(re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in self.headings)
        return {f"{slug}-{n}" if n else slug for slug, count in slugs.items() for n in range(count)}


def manual():
    return [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
