# SPDX-License-Identifier: BSD-3-Clause

"""Copies code from the examples into the manual's pages.

A page asks for it in a comment before a fenced block: <!-- FILE from "FIRST" to "LAST" -->. The two
are text of the first and the last line. A leading ^ stands for the start of the line.
"""

import re
import textwrap
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
REQUEST = re.compile(
    r'(<!-- (\S+) from "(.+?)" to "(.+?)" -->\n```\w+\n).*?^```', re.DOTALL | re.MULTILINE
)


def manual_pages() -> list[Path]:
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), ROOT / "tests/answers/README.md"]
    return sorted(page for page in pages if ROOT / "docs/site" not in page.parents)


def excerpt(name: str, first: str, last: str) -> str:
    lines = (ROOT / name).read_text(encoding="utf-8").splitlines(keepends=True)

    def find(text: str, start: int) -> int:
        for number in range(start, len(lines)):
            if text in "^" + lines[number]:
                return number
        raise SystemExit(f"{name} has no line with '{text}'")

    start = find(first, 0)
    return textwrap.dedent("".join(lines[start : find(last, start) + 1]))


def with_examples(markdown: str) -> str:
    return REQUEST.sub(lambda asked: f"{asked[1]}{excerpt(*asked.groups()[1:])}```", markdown)


if __name__ == "__main__":
    for page in manual_pages():
        page.write_text(with_examples(page.read_text(encoding="utf-8")), encoding="utf-8")
