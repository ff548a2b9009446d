"""The manual stays true: its commands run, its links lead somewhere, and it names every command and route."""

import os
import re

import pytest
from scratch import PROJECT

from openskilld.api.request import Request
from openskilld.api.router import ROUTES
from openskilld.cli.main import COMMANDS, parser_for

PAGES = [PROJECT / "README.md", *sorted(PROJECT.glob("docs/*.md")), *sorted(PROJECT.glob("plugins/*/README.md"))]


def named(page):
    return str(page.relative_to(PROJECT))


def script_of(page):
    return "".join(re.findall(r"(?ms)^```sh\n(.*?)^```$", page.read_text()))


@pytest.mark.parametrize("page", [page for page in PAGES if script_of(page)], ids=named)
def test_the_commands_on_a_page_run(user, page):
    result = user.follow(script_of(page))
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("page", PAGES, ids=named)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?ms)^```.*?^```$", "", page.read_text())
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", linked.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_every_command_and_option_is_in_the_reference():
    page = (PROJECT / "docs/commands.md").read_text()
    for command in COMMANDS:
        assert re.search(rf"`{command}\b", page), command
        for option in re.findall(r"--[a-z][a-z-]+", parser_for(command).format_usage()):
            assert option in page, f"{command} {option}"


def test_every_route_and_common_key_is_in_the_reference():
    page = (PROJECT / "docs/http-api.md").read_text()
    assert [name for name in (*ROUTES, *Request.__struct_fields__) if f"`{name}`" not in page] == []


def test_the_readme_lists_every_page():
    readme = (PROJECT / "README.md").read_text()
    assert [name for name in os.listdir(PROJECT / "docs") if name.endswith(".md") and name not in readme] == []
