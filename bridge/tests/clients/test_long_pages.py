"""The pages of the manual that need the clients, or take too long for the core tests."""

import manual
import pytest
import stand_ins

# A page must run with no error. These must also print their texts.
TEXTS = {
    "docs/guides/add-a-scenario.md": ["shortest-queue"],
    "docs/guides/java.md": ["Mean wait: ", "headroom on BorgSynth-v0", "-Infinity]"],
    "docs/guides/kubernetes.md": ["kind: ClusterRole", "kind: KubeSchedulerConfiguration"],
    "docs/guides/leaderboard.md": ["Pooled over sdsc-sp2", "formula's mean (tail)"],
    "docs/guides/rl-libraries.md": [
        "CleanRL: [",
        "TorchRL: (50,)",
        "TorchRL: (4, 50)",
        "Tianshou: 200",
    ],
    "docs/scenarios/custom.md": ["Lower busy_machines", " aligned "],
}
EXAMPLE_JAR = "examples/java/target/my-scheduler.jar"


@pytest.fixture(scope="module", autouse=True)
def stores(home, cli, tmp_path_factory):
    """A page may expect a store that another page told the reader to make."""
    folder = tmp_path_factory.mktemp("stand-ins")
    for name in stand_ins.STORES:
        cli(*stand_ins.importing(name, folder))


@pytest.mark.parametrize("page", [page for page in manual.PAGES if page not in manual.QUICK])
def test_a_page_runs_as_written(page, root, tmp_path):
    if EXAMPLE_JAR in (root / page).read_text() and not (root / EXAMPLE_JAR).exists():
        pytest.skip(f"needs {EXAMPLE_JAR}, which ./check builds")
    printed = manual.follow(page, tmp_path)
    for text in TEXTS.get(page, []):
        assert text in printed
