"""The page of a what-if answer, in a real browser."""

import json
import random
import re
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

PARTITION = "<img/src=x/onerror=alert(1)>"
CHARTS = ["changes", "cases", "fidelity"]
# In pixels, within the margins. Letter is shorter than A4.
PAPER = (279.4 - 2 * 12) / 25.4 * 96

pytestmark = pytest.mark.usefixtures("chromium")


@pytest.fixture(scope="module")
def page_folder(cli, tmp_path_factory):
    """Six synthetic weeks from 1 March 2024, on CPU nodes that are too few and two GPU nodes."""
    folder, rng = tmp_path_factory.mktemp("whatif"), random.Random(4)
    nodes = ["id,cpu,memory,gpu,partition", *(f"c{i},16,64000,0,cpu" for i in range(3))]
    nodes += [f"g{i},16,64000,4,{PARTITION}" for i in range(2)]
    jobs = ["JobID|User|Partition|Submit|Start|End|ElapsedRaw|TimelimitRaw|State|AllocTRES"]
    for i in range(900):
        at, run = 1709251200 + 4000 * i, rng.randrange(1000, 35_000)
        where, asked = "cpu", rng.choice(["cpu=4,node=1", "cpu=8,node=1", "cpu=32,node=2"])
        if rng.random() < 0.2:
            where, asked = PARTITION, "cpu=4,gres/gpu=4,node=1"
        times = f"{at}|{at + 60}|{at + 60 + run}|{run}|600"
        jobs.append(f"{i}|</script>{i % 5}|{where}|{times}|COMPLETED|mem=8G,{asked}")
    (folder / "machines.csv").write_text("\n".join(nodes))
    (folder / "jobs.txt").write_text("\n".join(jobs) + "\n")
    cli("import", "sacct", folder / "jobs.txt", "--name", "page")
    cases = ["--nodes=c0=+1,g0=-1", "--nodes=c0=-2", "--backfill=none"]
    cli("whatif", "page", "--out", folder, *cases)
    return folder


def option(page, chart):
    return page.evaluate("id => echarts.getInstanceByDom(byId(id)).getOption()", chart)


def test_it_opens_with_the_answer_and_states_what_was_asked(page, page_folder):
    answer = json.loads((page_folder / "whatif.json").read_text())
    assert page.inner_text("h1 + p") == answer["headline"]
    assert f"Waits grow for partition {PARTITION}" in answer["headline"]
    text = page.inner_text("main")
    assert "3 machines with cpu 16 and memory 64000 MiB in cpu" in text
    assert "batch.backfill=easy" in text
    assert "clustergym whatif page --backfill none --nodes c0=+1,g0=-1" in text
    assert re.search(r"\d h\b", text)
    assert not re.search(r"[\d,]{4,}(\.\d)? s\b", text)
    expect(page.locator("details[open] tr.bad", has_text=PARTITION)).to_be_visible()


def test_lines_have_dates_can_be_told_apart_and_leave_out_cases_that_lose_jobs(page):
    cases = option(page, "cases")
    assert [cases[axis][0]["type"] for axis in ("xAxis", "yAxis")] == ["time", "value"]
    assert cases["series"][0]["data"][0][0] == 1709251200_000
    assert len({line["symbol"] for line in cases["series"]}) == len(cases["series"]) == 4
    drawn = [line["name"] for line in cases["series"]] + option(page, "changes")["yAxis"][0]["data"]
    assert not any("c0=-2" in name for name in drawn)
    for chart in CHARTS:
        with page.expect_download() as download:
            page.click(f"[data-save={chart}]")
        svg = ElementTree.fromstring(download.value.path().read_text())
        assert ("replayed" if chart == "fidelity" else "fcfs") in "".join(svg.itertext())


def test_it_reads_on_a_phone_on_a_tablet_and_in_the_dark(page):
    lines = """cell => {
        const range = document.createRange();
        range.selectNodeContents(cell);
        return range.getClientRects().length;
    }"""
    page.emulate_media(color_scheme="dark")
    for width in 390, 1024:
        page.set_viewport_size({"width": width, "height": 800})
        page.wait_for_function(f"() => document.documentElement.scrollWidth <= {width}")
        numbers = page.locator("td:not(:first-child)")
        assert max(numbers.evaluate_all(f"cells => cells.map({lines})")) == 1
    expect(page.locator("body")).to_have_css("background-color", "rgb(13, 17, 23)")
    page.wait_for_function(
        "() => echarts.getInstanceByDom(byId('cases')).getOption().color[0] === '#e6edf3'"
    )


def test_on_paper_every_case_is_unfolded_and_every_column_fits(page):
    page.set_viewport_size({"width": 1400, "height": 900})
    folded = "document.querySelectorAll('details:not([open])').length"
    page.evaluate(f"() => addEventListener('beforeprint', () => (window.folds = {folded}))")
    page.pdf()
    assert page.evaluate("window.folds") == 0 < page.evaluate(folded)
    page.emulate_media(media="print", color_scheme="dark")
    page.wait_for_function(
        """paper => [...document.querySelectorAll("th, canvas")]
            .every(each => each.getBoundingClientRect().right <= paper)""",
        arg=PAPER,
    )
    expect(page.locator("body")).to_have_css("color", "rgb(28, 33, 40)")
