import re

import pytest

import htc_core
from docs import generate
from tests.cli.command_lines import parse

PAGES = sorted([*generate.DOCS.glob("*.md"), *generate.DOCS.parent.glob("*.md")])
CODE = re.compile(r"^```(\w*)\n(.*?)^```", re.S | re.M)


def prose(page):
    return CODE.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("name", generate.PAGES)
def test_a_generated_page_says_what_the_code_declares(name):
    page = (generate.DOCS / name).read_text(encoding="utf-8")
    assert page == generate.PAGES[name](), "run python docs/generate.py"


def test_every_link_leads_to_a_file_and_its_heading():
    links = [
        (page, *link)
        for page in PAGES
        for link in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose(page))
    ]
    broken = [
        f"{page.name}: {file}#{anchor}"
        for page, file, anchor in links
        if not (target := page.parent / (file or page.name)).exists()
        or (anchor and anchor not in anchors(target))
    ]
    assert len(links) > 100 and broken == []


def test_every_command_in_an_example_has_those_flags_and_arguments():
    blocks = [
        code
        for page in PAGES
        for kind, code in CODE.findall(page.read_text(encoding="utf-8"))
        if kind == "sh"
    ]
    lines = re.findall(r"^htc [a-z].*", "".join(blocks).replace("\\\n", ""), re.M)
    assert len(lines) > 50 and all(map(parse, lines))


def test_the_reference_has_every_public_name_of_the_library():
    spans = re.findall(r"`([^`]+)`", prose(generate.DOCS / "reference.md"))
    assert set(htc_core.__all__) - set(re.findall(r"\w+", " ".join(spans))) == set()
