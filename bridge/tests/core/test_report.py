"""The leaderboard's page, in a real browser."""

import json
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

import clustergym

NAMES = ["<script>alert(1)</script>", "<img src=x onerror=alert(1)>", "=1+1"]
SMALL = ["--set", "cluster.machines=8"]

pytestmark = pytest.mark.usefixtures("chromium")


@pytest.fixture(scope="module")
def board(cli, root, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    brief = ["--set", "train.iterations=3", "--set", "train.validation_episodes=2"]
    cli(
        "train",
        root / "training/src/test/resources/plain-recipe.json",
        "--out",
        folder / "run",
        *SMALL,
        *brief,
    )
    clustergym.evaluate(
        lambda observation: int(observation["action_mask"].argmax()),
        "BorgSynth-v0",
        episodes=5,
        out=folder / "python.json",
        cluster={"machines": 8},
    )
    sources = [folder / "run", folder / "python.json", "cosine"]
    added = [f"--add={name}={source}" for name, source in zip(NAMES, sources, strict=True)]
    cli("leaderboard", "synth", "--out", folder, "--episodes=5", *SMALL, *added)
    return folder


@pytest.fixture
def page_folder(board):
    return board


def column(page, number):
    cells = page.locator(f"#ranking td:nth-child({number})")
    return cells.evaluate_all("cells => cells.map(cell => cell.innerText.trim().split(/\\n/)[0])")


def test_the_table_shows_names_as_text_and_sorts(page, board):
    rows = json.loads((board / "results.json").read_text())["tables"][0]["rows"]
    assert column(page, 2) == [row["name"] for row in rows]
    assert set(NAMES) < set(column(page, 2))
    page.get_by_label("IQM").check()
    for descending in False, True:
        page.get_by_role("button", name="IQM").click()
        shown = [float(text.replace(",", "")) for text in column(page, 4)]
        assert shown == sorted(shown, reverse=descending)


def test_every_chart_draws_and_the_slider_moves_the_viewer(page):
    for chart in "#paired svg", "#trade svg", "#curves svg", "#film-0 canvas", "#film-1 canvas":
        assert page.locator(chart).first.is_visible()
    page.select_option("#paired-policy", label=NAMES[0])
    page.locator("#time").fill("0")
    before = page.inner_text("#moment-0")
    page.get_by_role("button", name="Play").click()
    expect(page.locator("#moment-0")).not_to_have_text(before)
    page.get_by_role("button", name="Pause").click()
    page.locator("#time").fill("47")
    assert page.inner_text("#clock") == "4.0 h"
    page.locator("#paired").press("ArrowRight")
    assert "Episode" in page.inner_text("#paired-point")
    page.get_by_role("button", name="GpuSynth-v0").click()
    assert "fgd" in column(page, 2)
    assert "sample" not in page.inner_text("#viewer-note")
    assert "queue" not in page.inner_text("#moment-0")
    assert f"{NAMES[0]} (unsuited)" in page.inner_text("#absent")


def test_it_fits_a_phone_and_follows_dark_mode(page):
    page.set_viewport_size({"width": 360, "height": 740})
    page.emulate_media(color_scheme="dark")
    page.wait_for_function("() => document.documentElement.scrollWidth <= 360", timeout=5000)
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(13, 17, 23)"


def test_in_print_every_column_and_chart_is_on_the_paper(page):
    # In pixels, within the margins. Letter is shorter than A4.
    paper = (279.4 - 2 * 12) / 25.4 * 96
    page.set_viewport_size({"width": 1400, "height": 900})
    film = 'document.querySelector("#film-0 canvas").toDataURL()'
    page.evaluate(f'() => {{ matchMedia("print").onchange = () => (window.printed = {film}); }}')
    page.emulate_media(media="print", color_scheme="dark")
    page.wait_for_function(
        """paper => [...document.querySelectorAll("#ranking th, svg, canvas")]
            .every(each => each.getBoundingClientRect().right <= paper)""",
        arg=paper,
        timeout=5000,
    )
    # Paper gets what is drawn at once, which must be what later frames show.
    page.wait_for_function("() => window.printed", timeout=5000)
    page.evaluate("() => new Promise(then => requestAnimationFrame(() => setTimeout(then)))")
    assert page.evaluate(f"() => window.printed === {film}")
    expect(page.locator("body")).to_have_css("color", "rgb(28, 33, 40)")
    expect(page.locator(".bar .point").first).to_have_css("print-color-adjust", "exact")


def test_choices_outlast_a_reload_and_exports_are_what_they_claim(page, board):
    page.get_by_role("button", name="Staging-v0").click()
    page.select_option("#rank-by", "p99_wait_s")
    page.select_option("#policy-0", "first-fit")
    ranked = column(page, 2)
    page.reload()
    assert page.inner_text("#title").startswith("Staging-v0")
    assert page.input_value("#policy-0") == "first-fit"
    assert column(page, 2) == ranked
    assert "bound (unsuited): its result has no p99_wait_s" in page.inner_text("#absent")
    means = [float(text.replace(",", "")) for text in column(page, 3)]
    assert means == sorted(means)
    with page.expect_download() as download:
        page.click("#save-markdown")
    lines = download.value.path().read_text().splitlines()
    assert [line.split(" | ")[0].strip("| ") for line in lines[4 : 4 + len(ranked)]] == column(
        page, 1
    )
    figures = list(board.glob("figures/*.svg"))
    assert figures
    for figure in figures:
        assert ElementTree.parse(figure).getroot().tag.endswith("svg")
