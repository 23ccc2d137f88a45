"""A scenario from a user's own jar gets all that ours have, with no further code."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from clustergym import _jars

NAME = "LoadBalance-v0"
SOURCE = "examples/java/src/main/java/com/example/LoadBalance.java"
SERVICE = "META-INF/services/org.clustergym.scenario.ScenarioProvider"


def compiled(folder, source, name):
    (folder / SERVICE).parent.mkdir(parents=True)
    (folder / SERVICE).write_text(f"com.example.{name}\n")
    (folder / f"{name}.java").write_text(source)
    javac = Path(_jars.java()).with_name("javac")
    subprocess.check_call(
        [javac, "-cp", _jars.folder() / "lib/*", "-d", folder, folder / f"{name}.java"]
    )
    return str(folder)


@pytest.fixture(scope="module")
def classes(root, tmp_path_factory):
    return compiled(tmp_path_factory.mktemp("own"), (root / SOURCE).read_text(), "LoadBalance")


@pytest.fixture(autouse=True)
def on_the_class_path(classes, monkeypatch):
    monkeypatch.setenv("CLUSTERGYM_CLASSPATH", classes)


def test_the_example_is_short_and_the_manual_shows_it(root):
    source = (root / SOURCE).read_text()
    assert len(source.splitlines()) < 150
    assert source in (root / "docs/guides/add-a-scenario.md").read_text()


def test_an_agent_beats_the_rule(root, cli, tmp_path):
    run, board = tmp_path / "run", tmp_path / "board"
    cli("train", root / "examples/java/load-balance.json", "--out", run)
    table = json.loads(cli("leaderboard", NAME, f"--add=agent={run}", "--out", board, "--json"))
    agent, rule, chance, bound = table["tables"][0]["rows"]
    assert [agent["name"], rule["name"], chance["name"]] == ["agent", "shortest-queue", "random"]
    assert table["tables"][0]["baseline"] == "shortest-queue"
    assert (bound["name"], bound["mean"]["value"]) == ("bound", 0)
    assert 0 < agent["measures"]["gap_closed_percent"] < 100
    assert agent["difference"]["high"] < 0
    assert agent["runs"][0]["films"][0]["bars"]
    assert "servers.speed" in cli("explain", NAME, "--policy", run, "--step", 9)


def test_the_manuals_lines_give_it_a_bound(root, cli, tmp_path, monkeypatch):
    page = (root / "docs/reference/bounds.md").read_text()
    lines = re.search(r"```java\n(.*?)```", page, re.S)[1]
    anchor = "ledger.cluster(count, capacity);"
    source = (root / SOURCE).read_text().replace(anchor, anchor + lines)
    source = source.replace("import", "import org.clustergym.scenario.*; import", 1)
    monkeypatch.setenv("CLUSTERGYM_CLASSPATH", compiled(tmp_path, source, "LoadBalance"))
    evaluate = "evaluate", NAME, "--set=workload.jobs=40", "--episodes=5", "--json", "--policy"
    bound, ahead, rule = (
        [episode["score"] for episode in json.loads(cli(*evaluate, policy))["episodes"]]
        for policy in ("bound", "lookahead", "shortest-queue")
    )
    assert all(0 < a < b < c for a, b, c in zip(bound, ahead, rule, strict=True))


def test_python_plays_it(python):
    script = """
        import json
        env = gym.make("clustergym/LoadBalance-v0", split="test", render_mode="ansi")
        seen, _ = env.reset(seed=0)
        assert "speed" in env.render()
        start, done, total = env.unwrapped.snapshot(), False, 0
        while not done:
            seen, reward, done, _, info = env.step(seen["servers"][:, 0].argmin())
            total += reward
        assert not env.unwrapped.restore(start)["servers"][:, 0].any()
        envs = gym.make_vec("clustergym/LoadBalance-v0", 3, features=True)
        assert envs.reset(seed=0)[0]["features"].shape[:2] == (3, 8)
        ours = clustergym.evaluate("shortest-queue", "LoadBalance-v0", episodes=1)["score"]
        print(json.dumps([info["score"], -total, ours]))
        """
    score, cost, ours = json.loads(python(script).communicate()[0])
    assert score == ours == pytest.approx(cost)


def test_two_scenarios_of_one_id_are_an_error(root, classes, cli, tmp_path, monkeypatch, capfd):
    source = (root / SOURCE).read_text().replace("class LoadBalance", "class Twin")
    both = classes + os.pathsep + compiled(tmp_path, source, "Twin")
    monkeypatch.setenv("CLUSTERGYM_CLASSPATH", both)
    with pytest.raises(subprocess.CalledProcessError):
        cli("list")
    assert f"both have a scenario '{NAME}'" in capfd.readouterr().err
