"""Our files and statistics, as other tools read and compute them."""

import csv
import json
import subprocess

import numpy as np
import pytest
import torch
from rliable import library, metrics
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import clustergym

SMALL = {"cluster": {"machines": 8}}


def test_the_statistics_agree_with_rliable(cli, tmp_path):
    suite = tmp_path / "suite.json"
    table = {"scenario": "BorgSynth-v0", "episodes": 60, "settings": SMALL, "policies": ["cosine"]}
    suite.write_text(json.dumps({"tables": [table]}))
    seeds = [f"--add=mixed={policy}" for policy in ("balanced", "random", "spread-cosine")]
    board = json.loads(cli("leaderboard", suite, "--out", tmp_path, "--json", *seeds))
    rows = {row["name"]: row for row in board["tables"][0]["rows"]}
    scores = {
        name: np.array([[e["score"] for e in run["result"]["episodes"]] for run in row["runs"]])
        for name, row in rows.items()
    }
    np.random.seed(0)  # noqa: NPY002 - rliable draws from the global generator.
    for key, aggregate in ("mean", metrics.aggregate_mean), ("iqm", metrics.aggregate_iqm):
        points, intervals = library.get_interval_estimates(
            scores, lambda x, f=aggregate: np.array([f(x)]), task_bootstrap=True, reps=4000
        )
        for name, row in rows.items():
            low, high = intervals[name][:, 0]
            assert row[key]["value"] == pytest.approx(points[name][0])
            ours = [row[key]["low"], row[key]["high"]]
            assert ours == pytest.approx([low, high], abs=0.07 * (high - low))
    chance = metrics.probability_of_improvement(-scores["mixed"], -scores["cosine"])
    assert rows["mixed"]["improvement"]["value"] == pytest.approx(chance)


def test_tensorboard_reads_the_scalars_of_a_resumed_run(cli, root, tmp_path):
    for iterations in 2, 4:
        brief = f"train.iterations={iterations} train.validation_episodes=2 cluster.machines=4"
        flags = [f"--set={setting}" for setting in brief.split()]
        cli(
            "train",
            root / "training/src/test/resources/plain-recipe.json",
            "--out",
            tmp_path,
            *flags,
        )
    events = EventAccumulator(str(tmp_path)).Reload()
    rows = list(csv.DictReader((tmp_path / "metrics.csv").read_text().splitlines()))
    assert len(rows) == 4
    for tag in "train_return", "validation_score":
        assert [(scalar.step, scalar.value) for scalar in events.Scalars(tag)] == [
            (int(row["iteration"]), pytest.approx(float(row[tag]))) for row in rows if row[tag]
        ]


def test_a_pickled_model_is_refused_with_the_fix(tmp_path, cli, capfd):
    torch.save(torch.nn.Linear(1, 1).state_dict(), tmp_path / "weights.pt")
    with pytest.raises(subprocess.CalledProcessError):
        cli("evaluate", "BorgSynth-v0", "--policy", tmp_path / "weights.pt")
    assert "not a TorchScript model" in capfd.readouterr().err
    with pytest.raises(clustergym.InputError, match="pass the model as a function"):
        clustergym.evaluate(tmp_path / "weights.pt", "BorgSynth-v0")
