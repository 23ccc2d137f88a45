import json

import pytest

import clustergym

pytestmark = pytest.mark.filterwarnings("error")

SMALL = {"cluster": {"machines": 4}}


def first_fit(observation):
    return observation["action_mask"].argmax()


def write_suite(folder, *tables):
    (folder / "suite.json").write_text(json.dumps({"tables": tables}))
    return folder / "suite.json"


def test_a_function_meets_the_episodes_and_settings_of_each_table(tmp_path):
    synth = {"scenario": "BorgSynth-v0", "episodes": 3, "policies": ["first-fit"]}
    suite = write_suite(
        tmp_path,
        synth | {"seed": 7, "split": "validation", "settings": {"episode.horizon_s": 900}},
        synth,
        synth | {"episodes": 2},
        {"scenario": "Custom-v0", "episodes": 2, "policies": ["first-fit"]},
    )

    def featured(observation):
        assert observation["features"].any()
        return first_fit(observation)

    add = {"-mine": featured, "None": [first_fit, first_fit], "a=b": "first-fit"}
    table = clustergym.leaderboard(suite, out=tmp_path / "board", add=add, features=True, **SMALL)
    assert (tmp_path / "board/index.html").exists()
    assert len(table) == 16
    assert set(table["status"]) == {"ok"}
    assert dict(zip(table["policy"], table["training_seeds"], strict=True)) == {
        "first-fit": 1,
        "-mine": 1,
        "None": 2,
        "a=b": 1,
    }
    assert list(table["split"][::4]) == ["validation", "test", "test", "test"]
    assert table["mean"].nunique() > 2
    assert table["difference"].abs().max() < 1e-9


def test_without_a_folder_nothing_is_left(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_suite(tmp_path, {"scenario": "BorgSynth-v0", "policies": ["cosine"]})
    table = clustergym.leaderboard("suite.json", episodes=2, **SMALL)
    alone = clustergym.evaluate("cosine", "BorgSynth-v0", episodes=2, **SMALL)
    assert list(table["mean"]) == [pytest.approx(alone["score"])]
    assert [file.name for file in tmp_path.iterdir()] == ["suite.json"]


def test_bad_arguments_are_refused_before_any_function_plays():
    def never(observation):
        raise AssertionError

    for add, cause in ({"cosine": never}, "another name"), ({"a": never, "b": "nil"}, "nil"):
        with pytest.raises(clustergym.InputError, match=cause):
            clustergym.leaderboard("synth", add=add)


def test_on_five_real_logs_random_ranks_below_the_best_rule(cli, root, tmp_path, monkeypatch):
    traces = root.parent / "shared/traces/swf"
    if not traces.is_dir():
        pytest.skip("needs the real traces in ../shared")
    # Other tests have synthetic stores of these names.
    monkeypatch.setenv("CLUSTERGYM_HOME", str(tmp_path))
    for store in "sdsc-sp2", "kth-sp2", "hpc2n", "sdsc-ds", "lanl-cm5":
        cli("import", "swf", next(traces.glob(f"{store.upper()}-*")), "--name", store)
    table = clustergym.leaderboard("batch-logs", pooled=True)
    assert table["log"].nunique() == 5
    pooled = table[table["log"].isna() & (table["measure"] == "bounded_slowdown")]
    rows = pooled.set_index("policy")
    assert rows["rank"]["random"] > rows["rank"][rows["baseline"]["random"]]
    assert rows["ratio_low"]["random"] > 1
    assert table["ratio_low"].min() > 0
