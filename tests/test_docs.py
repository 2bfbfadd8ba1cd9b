"""The manual's examples run, and its links lead somewhere."""

import re
import tomllib
from collections import Counter
from urllib.parse import unquote, urlsplit

import pytest

from tests.conftest import ROOT

# Patterns rather than `git ls-files`, so that the tests also run in an exported tree.
MARKDOWN = ("*.md", "[!.]*/README.md", "data/*/README.md", "docs/**/*.md", "tests/**/*.md")
PAGES = {
    page: page.read_text(encoding="utf-8")
    for page in sorted({page for pattern in MARKDOWN for page in ROOT.glob(pattern)})
}

BUILD = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]
TEMPLATE_PARTS = BUILD["targets"]["wheel"]["force-include"]

EXAMPLE = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)
CODE_BLOCK = re.compile(r"^ *```.*?^ *```", re.DOTALL | re.MULTILINE)
CODE_SPAN = re.compile(r"`[^`]*`")
LINK = re.compile(r'(?:\]\(|\bsrc="|\bhref=")([^\s)"]+)')
HEADING = re.compile(r"^#+ +(.+)$", re.MULTILINE)


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def is_laid_out_by_init(path):
    return any(path.is_relative_to(ROOT / part) for part in TEMPLATE_PARTS)


def relative_links(page):
    """Each link as it is written, with the file that it leads to and its anchor."""
    prose = CODE_SPAN.sub("", CODE_BLOCK.sub("", page.read_text(encoding="utf-8")))
    for link in LINK.findall(prose):
        parts = urlsplit(link)
        if not parts.scheme:
            target = page.parent / unquote(parts.path) if parts.path else page
            yield link, target.resolve(), unquote(parts.fragment)


def anchors(page):
    """The headings' anchors as GitHub makes them, which numbers those that repeat."""
    headings = HEADING.findall(CODE_BLOCK.sub("", page.read_text(encoding="utf-8")))
    slugs = Counter(re.sub(r"[^\w\- ]", "", one.lower()).replace(" ", "-") for one in headings)
    return {*slugs, *(f"{slug}-{n}" for slug, count in slugs.items() for n in range(1, count))}


def broken_links(page):
    return [
        link
        for link, target, anchor in relative_links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]


@pytest.mark.slow
@pytest.mark.parametrize("page", [one for one in PAGES if "```python" in PAGES[one]], ids=name_of)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = EXAMPLE.findall(PAGES[page])
    assert len(examples) == PAGES[page].count("```python")
    namespace = {}
    for example in examples:
        exec(compile(example, name_of(page), "exec"), namespace)


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_every_link_resolves(page):
    assert broken_links(page) == []


@pytest.mark.parametrize("page", list(filter(is_laid_out_by_init, PAGES)), ids=name_of)
def test_a_page_that_init_lays_out_links_only_to_what_comes_with_it(page):
    outside = [link for link, target, _ in relative_links(page) if not is_laid_out_by_init(target)]
    assert outside == []


def test_a_missing_file_or_heading_is_a_broken_link(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# It's `here`\n## Twice\n## Twice\n```sh\n# comment\n```\n"
        "[a](#its-here) [b](page.md#twice-1) [c](https://example.org/x.md) `[d](code.md)`\n"
        '[e](gone.md) [f](#comment) [g](page.md#twice-2) <img src="gone.png">\n'
    )
    assert broken_links(page) == ["gone.md", "#comment", "page.md#twice-2", "gone.png"]
