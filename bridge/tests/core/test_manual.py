"""The manual's first pages run as written, and no block of any page escapes a check."""

import re
import textwrap

import manual
import pytest

SCENARIO_HEADINGS = [
    "Action",
    "Observation",
    "Reward and score",
    "Episodes",
    "Rules",
    "Settings",
    "Baselines",
    "Data",
    "Accuracy",
]


@pytest.mark.parametrize(("page", "texts"), manual.QUICK.items(), ids=list(manual.QUICK))
def test_a_page_runs_as_written(page, texts, tmp_path):
    printed = manual.follow(page, tmp_path)
    for text in texts:
        assert text in printed


@pytest.mark.parametrize("page", manual.PAGES)
def test_each_block_is_run_or_excused(page, root):
    blocks = manual.blocks(page)
    assert 2 * len(blocks) == (root / page).read_text().count("```"), "a block was not recognised"
    examples = "".join(file.read_text() for file in root.glob("examples/java/src/**/*.java"))
    scripts = "".join(block.code for block in blocks if block.language == "sh")
    for block in (block for block in blocks if not block.excuse):
        if block.language == "java" and block.java_class():
            assert f"{block.java_class()}.java" in scripts, "no command uses this class"
        elif block.language == "java":
            assert textwrap.dedent(block.code).strip() in examples, "this quotes no example"
        elif block.language not in ("sh", "python"):
            commands = [
                line for line in block.lines() if re.match(r"\./|python |clustergym ", line)
            ]
            assert all(map(manual.is_left_out, commands)), "a command belongs in an sh block"


def source_with_imports(script):
    """A script may take its flags from another in its folder."""
    source = script.read_text()
    names = re.findall(r"^(?:from|import) (\w+)", source, re.M)
    beside = [script.with_name(f"{name}.py") for name in names]
    return source + "".join(file.read_text() for file in beside if file.exists())


@pytest.mark.parametrize("page", manual.PAGES)
def test_a_command_that_is_not_run_has_real_flags(page, root):
    usages = (root / "docs/reference/commands.md").read_text()
    for block in manual.blocks(page):
        for line in (line for line in block.lines() if block.excuse or manual.is_left_out(line)):
            if found := re.search(r"clustergym (\w+)([^|]*)", line):
                usage = usages.split(f"## `{found[1]}`")[1].split("\n## ")[0]
            elif found := re.search(r"python (\S+\.py)(.*)", line):
                usage = source_with_imports(root / found[1])
            else:
                continue
            for flag in re.findall(r" (--[\w-]+)", re.sub(r"'.*?'", "", found[2])):
                assert re.search(rf"{flag}(?![\w-])", usage), line


def test_every_scenarios_page_has_the_same_headings(root):
    pages = [page for page in root.glob("docs/scenarios/*.md") if page.name != "index.md"]
    assert pages
    for page in pages:
        headings = re.findall(r"^## (.*)", page.read_text(), re.M)
        assert headings[: len(SCENARIO_HEADINGS)] == SCENARIO_HEADINGS, page.name
