"""Pages of the manual whose commands take too long for the core tests."""


def test_the_page_on_your_own_cluster(follow):
    printed = follow("docs/scenarios/custom.md", "sh")
    ranked = [line.split()[1] for line in printed.split("Lower busy_machines")[1].splitlines()[2:5]]
    assert "aligned" in ranked
