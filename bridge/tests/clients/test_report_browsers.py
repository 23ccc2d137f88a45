"""What the leaderboard's page shows, saves and remembers, in Chromium and in Firefox."""

import json
import re
import shutil
import subprocess
from xml.etree import ElementTree

import browsers
import pytest

SVG = "{http://www.w3.org/2000/svg}"
SWEEP, BATCH, DAG = 2, 3, 4
LONG_NAME = "a_b & 100% {c} #1 $x^2$ [y] ~\\z " + "w" * 90
SUITE = {
    "defaults": {"episodes": 8},
    "tables": [
        {
            "scenario": "BorgSynth-v0",
            "settings": {"cluster.machines": 8},
            "sweep": {"workload.load": [0.9, 1]},
        },
        {
            "scenario": "Batch-v0",
            "settings": {"episode.jobs": 200},
            "policies": ["fcfs", "saf", "sjf", "bound"],
        },
        {
            "scenario": "SparkDag-v0",
            "settings": {"workload.jobs": 4},
            "policies": ["random", "sjf-cp"],
        },
    ],
}


@pytest.fixture(scope="module")
def board(cli, root, tmp_path_factory):
    """The folder of a leaderboard with two training seeds. `batch` in it ranks by longest wait."""
    folder = tmp_path_factory.mktemp("report")
    brief = ["cluster.machines=8", "train.iterations=2", "train.validate_every=1"]
    brief = [f"--set={setting}" for setting in [*brief, "train.validation_episodes=2"]]
    for seed in 5, 7:
        recipe = root / "training/src/test/resources/plain-recipe.json"
        cli("train", recipe, "--out", folder / f"runs/{seed}", "--seed", seed, *brief)
    added = [f"--add=mine={folder / 'runs'}", f"--add={LONG_NAME}=formula:0"]
    (folder / "all.json").write_text(json.dumps(SUITE))
    cli("leaderboard", folder / "all.json", "--out", folder, added[0])
    (folder / "one.json").write_text(json.dumps(SUITE | {"tables": SUITE["tables"][1:2]}))
    one = ["leaderboard", folder / "one.json", *added[:1]]
    cli(*one, "--out", folder / "batch", "--rank-by=max_wait_s")
    cli(*one, "--out", folder / "names", added[1], "--columns=iqm,utilisation")
    return folder


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request, tmp_path_factory):
    with (
        browsers.chromium(request.getfixturevalue("chromium"))
        if request.param == "chromium"
        else browsers.firefox(tmp_path_factory.mktemp("firefox"))
    ) as started:
        yield started


@pytest.fixture
def show(browser, board):
    """Opens a table of a page afresh. A script error after that fails the test."""

    def open_table(table, folder="."):
        browser.open("about:blank")
        browser.open(f"{(board / folder / 'index.html').as_uri()}#table={table}")
        browser.evaluate("void addEventListener('error', each => (window.fault = each.message))")

    yield open_table
    assert browser.evaluate("window.fault") is None


def each(browser, selector, expression="each.textContent"):
    return browser.evaluate(
        f"[...document.querySelectorAll('{selector}')].map(each => {expression})"
    )


def value(browser, selector):
    return each(browser, selector, "each.value")[0]


def on_screen(browser):
    """The table's rows. A cell's small note is in brackets, as in Markdown."""
    cell = r"cell.innerText.trim().replace(/\n+(.*)/, ' ($1)')"
    return each(browser, "#ranking tr", f"[...each.cells].map(cell => {cell})")


def in_markdown(text):
    rows = [line[1:-1].split("|") for line in text.splitlines() if line.startswith("| ")]
    return [[cell.strip().replace("\\_", "_") for cell in row] for row in rows]


def words(svg):
    return [text.text for text in ElementTree.fromstring(svg).iter(f"{SVG}text")]


def rows_of(board, table):
    rows = json.loads((board / "results.json").read_text())["tables"][table - 1]["rows"]
    return {row["name"]: row for row in rows}


def typeset(latex, folder):
    """Compiles tables in a plain article. Returns the size of each one's type, in points."""
    if not shutil.which("pdflatex"):
        pytest.skip("needs pdflatex on the PATH")
    (folder / "table.tex").write_text(latex)
    (folder / "paper.tex").write_text(
        r"""\documentclass{article}\usepackage{booktabs,graphicx}
        \let\resize\resizebox
        \renewcommand\resizebox[3]{\sbox0{#3}\typeout{WIDTH \the\wd0}\resize{#1}{#2}{#3}}
        \begin{document}\input{table}\end{document}"""
    )
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper"]
    log = subprocess.check_output(command, cwd=folder, text=True, errors="replace")
    assert "Float too large" not in log
    # The text is 345 pt wide, and \small is 9 pt.
    return [9 * min(1, 345 / float(width)) for width in re.findall(r"WIDTH ([\d.]+)pt", log)]


def test_after_rank_by_the_saved_tables_are_those_on_screen(browser, show, board):
    show(BATCH)
    winner = on_screen(browser)[1][1]
    browser.select("#rank-by", "max_wait_s")
    assert on_screen(browser)[1][1] != winner
    assert in_markdown(browser.save("#save-markdown")) == on_screen(browser)
    assert browser.save("#save-latex") == (board / "batch/results.tex").read_text()

    browser.click("#ranking th:nth-child(2) button")
    browser.click("#ranking th:nth-child(2) button")
    browser.click("#columns input:not(:checked)")
    rows = on_screen(browser)
    assert "IQM (95%)" in rows[0]
    assert [row[1] for row in rows[1:]] == ["sjf", "saf", "fcfs"]
    assert in_markdown(browser.save("#save-markdown")) == rows
    latex = browser.save("#save-latex")
    assert "IQM" in latex
    assert re.findall(r"& (sjf|saf|fcfs) &", latex) == ["sjf", "saf", "fcfs"]


def test_equal_values_share_a_rank(browser, show):
    show(SWEEP)
    browser.select("#rank-by", "busy_machines")
    rows = in_markdown(browser.save("#save-markdown"))
    assert rows == on_screen(browser)
    ranks = [row[0] for row in rows if row[2].startswith("8.0")]
    assert len(ranks) >= 14
    assert len(set(ranks)) == 1
    assert ranks[0].startswith("=")


def test_the_plots_and_the_viewer_follow_the_measure(browser, show, board):
    show(SWEEP)
    browser.select("#rank-by", "p99_wait_s")
    for plot in "paired", "trade", "sweep":
        assert "p99 wait, s" in " ".join(each(browser, f"#{plot} text"))
    episodes = rows_of(board, SWEEP)["mine"]["runs"][0]["result"]["episodes"]
    shown = each(browser, "#episode option")[0]
    assert float(shown.split()[1]) == pytest.approx(episodes[0]["p99_wait_s"], rel=1e-3)
    baseline = on_screen(browser)[0][3].split()[1]
    assert value(browser, "#paired-other") == value(browser, "#policy-1") == baseline


def test_latex_compiles_in_readable_type_with_any_columns(browser, show, tmp_path):
    show(SWEEP)
    (size,) = typeset(browser.save("#save-latex"), tmp_path)
    assert size >= 8
    browser.click("#all-columns")
    assert len(on_screen(browser)[0]) >= 16
    sizes = typeset(browser.save("#save-latex"), tmp_path)
    assert len(sizes) > 1
    assert min(sizes) >= 7


def test_the_command_chooses_columns_and_any_name_compiles(browser, show, board, tmp_path):
    sizes = typeset((board / "results.tex").read_text(), tmp_path)
    assert len(sizes) == DAG
    assert min(sizes) >= 8
    show(1, "names")
    wanted = ["rank", "policy", "IQM (95%)", "utilisation"]
    assert on_screen(browser)[0] == wanted
    assert in_markdown((board / "names/results.md").read_text())[0] == wanted
    latex = (board / "names/results.tex").read_text()
    assert browser.save("#save-latex") == latex
    assert typeset(latex, tmp_path) == [9]


def test_many_rows_continue_in_a_further_table(cli, tmp_path):
    added = [f"--add=rule {i}=formula:processors^{i}" for i in range(20)]
    small = ["--episodes=3", "--set=episode.jobs=30"]
    cli("leaderboard", "Batch-v0", "--out", tmp_path, *small, *added)
    latex = (tmp_path / "results.tex").read_text()
    assert len(re.findall(r"& rule \d+ &", latex)) == 20
    assert len(typeset(latex, tmp_path)) == 2


@pytest.mark.parametrize(
    ("table", "names"), [(BATCH, ["saf", "fcfs"]), (DAG, ["sjf-cp", "random"])]
)
def test_the_viewers_sides_share_one_clock_and_one_axis(browser, show, board, table, names):
    show(table)
    for side, name in enumerate(names):
        browser.select(f"#policy-{side}", name)
    ends = [rows_of(board, table)[name]["runs"][0]["films"][0]["seconds"] for name in names]
    assert min(ends) < 0.98 * max(ends)
    clock = each(browser, "#clock")[0]
    assert all(text.startswith(f"At {clock},") for text in each(browser, "[id^=moment]"))
    charts = each(browser, ".film .chart", "echarts.getInstanceByDom(each).getOption()")
    assert charts[0]["xAxis"] == charts[1]["xAxis"]
    # Bars are in thousandths of the axis, which the later side fills.
    last = [max(bar[1] for bar in chart["series"][0]["data"]) for chart in charts]
    assert last == pytest.approx([1000 * end / max(ends) for end in ends], abs=10)


@pytest.mark.parametrize("measure", ["mean_wait_s", "size_weighted_wait_s"])
def test_each_seed_is_named_and_can_be_watched_in_its_worst_episode(browser, show, board, measure):
    show(SWEEP)
    browser.select("#rank-by", measure)
    for run, seed in zip(rows_of(board, SWEEP)["mine"]["runs"], [5, 7], strict=True):
        key = "score" if measure == "mean_wait_s" else measure
        values = [episode[key] for episode in run["result"]["episodes"]]
        worst = values.index(max(values))
        browser.select("#policy-0", f"mine, seed {seed}")
        browser.select("#episode", str(worst))
        assert "worst" in each(browser, "#episode :checked")[0]
        title = " ".join(words(browser.save("[data-save=film-0]")))
        assert f"episode {worst}" in title
        assert f"mine, seed {seed}" in title


def test_the_address_keeps_the_view_and_printing_leaves_it(browser, show):
    def view():
        return on_screen(browser), each(browser, "#title, #clock, [id^=moment]")

    show(BATCH)
    first = view()
    browser.select("#rank-by", "p99_wait_s")
    browser.click("#ranking th:nth-child(2) button")
    browser.press_end("#time")
    chosen, link = view(), browser.evaluate("location.href")
    assert chosen[0] != first[0]
    assert chosen[1] != first[1]

    assert browser.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(13, 17, 23)"
    assert browser.print().startswith(b"%PDF")
    assert view() == chosen
    browser.reload()
    assert view() == chosen
    show(1)
    browser.evaluate("window.samePage = true")
    browser.open(link)
    browsers.until(lambda: view() == chosen)
    assert browser.evaluate("window.samePage")


def test_every_line_of_the_sweep_has_its_own_look_and_label(browser, show, board):
    show(SWEEP)
    svg = browser.save("#save-sweep")
    names = set(rows_of(board, SWEEP))
    assert len(names) > 14
    assert names < set(words(svg))
    marks = ElementTree.fromstring(svg).iterfind(f"{SVG}g/{SVG}path[@transform]")
    assert len({(mark.get("d"), mark.get("fill")) for mark in marks}) == len(names)


def test_the_users_entry_is_labelled_and_on_top_in_the_scatter_plot(browser, show):
    show(SWEEP)
    assert each(browser, "#trade .series text")[-1] == "mine"
    browser.evaluate("document.querySelector('#trade').scrollIntoView()")
    at_centre = """(box => document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2))
        (each.parentNode.getBoundingClientRect()).textContent"""
    assert each(browser, "#trade .series:last-of-type title", at_centre)[0].startswith("mine: ")


def test_curves_name_each_seed_and_the_better_direction(browser, show):
    show(SWEEP)
    shown = " ".join(each(browser, "#curves text"))
    for wanted in "mine, seed 5", "mine, seed 7", "Lower is better":
        assert wanted in shown


def test_a_saved_plot_stands_alone_and_is_the_commands_own(browser, show, board):
    show(1)
    files = {"paired": "paired", "trade": "tradeoff", "curves": "curves", "sweep": "sweep"}
    plots = {name: browser.save(f"#save-{plot}") for plot, name in files.items()}
    for name, svg in plots.items():
        assert svg == (board / f"figures/1-{name}.svg").read_text()
    for svg in *plots.values(), browser.save("[data-save=film-0]"):
        for wanted in "BorgSynth-v0", "mean wait, s", "mine":
            assert wanted in " ".join(words(svg))
        assert ElementTree.fromstring(svg).find(f"{SVG}rect").get("fill") == "#fff"
