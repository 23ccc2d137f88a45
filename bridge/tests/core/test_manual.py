"""The manual's commands, as they are written."""

import json


def test_the_readme(follow, tmp_path):
    printed = follow("README.md", "sh", "python")
    assert "runs/first " in printed
    assert "runs/sdsc on Batch-v0, 1 test episodes" in printed
    assert "kind: KubeSchedulerConfiguration" in printed
    assert len(json.loads((tmp_path / "runs/answer/whatif.json").read_text())["cases"]) == 8


def test_the_tutorial(follow):
    printed = follow("docs/tutorial.md", "sh", "python")
    assert "First fit: " in printed
    assert "\\toprule" in printed
    assert ".svg" in printed


def test_the_what_if_page(follow):
    printed = follow("docs/guides/whatif.md", "sh")
    assert "cuts the mean wait from 25 min to 0 s" in printed
    assert "every wait within 5 min are 3 of main" in printed


def test_the_page_on_formulas(follow):
    printed = follow("docs/guides/formulas.md", "sh", "python")
    for expected in "Best: --policy 'formula:a = ", "Nearest: estimate_s", "Over the whole episode":
        assert expected in printed


def test_the_llm_page(follow):
    printed = follow("docs/scenarios/llm.md", "sh")
    assert "The fewest replicas within" in printed
    assert "Fitted 12 steps" in printed
