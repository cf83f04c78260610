"""The manual has every flag and reason, and its links lead somewhere."""

import re

from lab.operator import command
from lab.process import ROOT

DOCS = ROOT / "docs"
PAGES = [*ROOT.glob("*.md"), *DOCS.rglob("*.md")]
FLAG = r"--[a-z][a-z-]*"


def prose(page):
    return re.sub(r"(?ms)^ *```.*?^ *```", "", page.read_text())


def sections(page):
    """The text under each heading, by its anchor."""
    _, *parts = re.split(r"(?m)^#+ (.*)\n", prose(page))
    anchors = (re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in parts[::2])
    return dict(zip(anchors, parts[1::2], strict=True))


def links(page, text):
    """The file and anchor of each link within the project."""
    found = re.findall(r"\]\((?!\w+://)([^)#]*)#?([^)]*)\)", text)
    return [(page.parent / file if file else page, anchor) for file, anchor in found]


def listed(title, *words):
    """The names under a title of the help."""
    return re.findall(r"(?m)^  (\w+) ", command(*words, "--help").stdout.partition(f"{title}:\n")[2].split("\n\n")[0])


def flags_of(name):
    helps = (command(name, *action, "--help").stdout for action in [[a] for a in listed("Actions", name)] or [[]])
    return {flag for text in helps for flag in re.findall(rf"(?m)^  (?:-\w,|   ) ({FLAG})", text)}


def test_every_flag_is_in_the_section_of_its_command_or_one_that_this_begins_by_linking_to():
    page = DOCS / "commands.md"
    flags = {name: flags_of(name) for name in listed("Commands")}
    assert "--project-label" in flags["run"]
    assert "--ledger" in flags["ledger"]

    for name, wanted in flags.items():
        own = sections(page)[name]
        shared = [sections(file)[anchor] for file, anchor in links(page, own.partition("\n|")[0]) if anchor]
        assert wanted - set(re.findall(f"`({FLAG})", "".join([own, *shared]))) == set(), name
    assert set(re.findall(FLAG, " ".join(re.findall(r"(?m)^\| `[^|]*", prose(page))))) <= set().union(*flags.values())


def test_every_reason_of_a_condition_is_explained():
    reasons = set(re.findall(r'REASON_\w+ "(\w+)"', (ROOT / "operator/api/conditions.h").read_text()))
    assert "InvalidSpec" in reasons

    named = {word for page in PAGES for word in re.findall(r"`(\w+)`", prose(page))}
    assert reasons - named == set()


def test_every_link_leads_to_a_file_and_a_heading():
    found = [(page.name, file, anchor) for page in PAGES for file, anchor in links(page, prose(page))]
    assert len(found) > len(PAGES)

    def leads(file, anchor):
        return file.exists() and (not anchor or anchor in sections(file))

    assert [(page, file.name, anchor) for page, file, anchor in found if not leads(file, anchor)] == []
