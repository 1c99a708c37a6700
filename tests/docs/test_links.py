import re
from functools import cache
from itertools import pairwise

import pytest
from markdown_it import MarkdownIt

from tests.docs.stand_ins import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


@cache
def tokens_of(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def links_of(page):
    """The file and the anchor of each relative link or picture."""
    for token in (child for parent in tokens_of(page) for child in parent.children or ()):
        address = token.attrs.get("href") or token.attrs.get("src")
        if address and "://" not in address:
            file, _, anchor = address.partition("#")
            yield (page.parent / file).resolve() if file else page, anchor


def anchors_of(page):
    """As GitHub makes them from the headings."""
    titles = (
        inline.content for opening, inline in pairwise(tokens_of(page)) if opening.type == "heading_open"
    )
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_a_pages_links_lead_somewhere(page):
    broken = [
        f"{file.name}#{anchor}"
        for file, anchor in links_of(page)
        if not file.exists() or (anchor and anchor not in anchors_of(file))
    ]
    assert broken == []


def test_the_readme_leads_to_every_page_and_every_picture_is_shown():
    assert set(ROOT.glob("docs/**/*.md")) <= {file for file, _ in links_of(ROOT / "README.md")}
    assert set(ROOT.glob("docs/images/*")) <= {file for page in PAGES for file, _ in links_of(page)}
