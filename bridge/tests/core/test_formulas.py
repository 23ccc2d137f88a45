import runpy

import gymnasium as gym
import pytest

import clustergym

SHORT = {"episode.jobs": 200}


def test_many_formulas_meet_the_same_episodes_and_a_bad_one_stops_no_other():
    formulas = ["estimate_s * processors", "estimat_s", "formula:0 / 0", "estimate_s / 1"]
    results = clustergym.evaluate_formulas(formulas, "Batch-v0", episodes=3, **SHORT)
    for result, rule in (results[0], "saf"), (results[3], "sjf"):
        played = clustergym.evaluate(rule, "Batch-v0", split="validation", episodes=3, **SHORT)
        assert result["episodes"] == played["episodes"]
    assert "Nearest: estimate_s" in results[1]["error"]
    assert "NaN at step" in results[2]["error"]
    assert [result["policy"] for result in results][1:3] == ["formula:estimat_s", "formula:0 / 0"]


def test_what_is_wrong_with_the_call_itself_is_raised():
    with pytest.raises(clustergym.InputError, match="list of strings"):
        clustergym.evaluate_formulas("size", "Batch-v0")
    with pytest.raises(clustergym.InputError, match="unknown setting"):
        clustergym.evaluate_formulas(["size"], "Batch-v0", **{"episode.job": 1})


def test_a_formula_is_a_policy_and_an_expert():
    formula = "formula:-waited_s / estimate_s"
    assert clustergym.evaluate(formula, "Batch-v0", episodes=1, **SHORT)["policy"] == formula
    with gym.make("clustergym/Batch-v0", **SHORT) as env:
        teacher = clustergym.expert("formula:-job", env)
        seen, _ = env.reset(seed=0)
        while seen["action_mask"].sum() < 3:
            seen = env.step(0)[0]
        assert teacher() == seen["action_mask"].sum() - 1


def test_a_scripted_search_keeps_the_best_formula_and_never_sees_test(root, tmp_path, monkeypatch):
    splits = []
    opened = clustergym._evaluate.Episodes.open
    monkeypatch.setattr(
        clustergym._evaluate.Episodes,
        "open",
        lambda self: splits.append(self.split) or opened(self),
    )
    evaluator = runpy.run_path(str(root / "examples/evolve/evaluator.py"))
    start = (root / "examples/evolve/formula.txt").read_text()
    marker = tmp_path / "ran"
    # What a language model might answer.
    answers = [
        "estimate_s * processors",
        f"__import__('pathlib').Path('{marker}').touch()",
        "-estimate_s * processors",
        "estimate_s * procesors",
    ]
    judged = []
    for answer in answers:
        program = tmp_path / "program.txt"
        program.write_text(start.replace("estimate_s * processors", answer))
        quick = evaluator["evaluate_stage1"](str(program))
        passes = quick["combined_score"] >= 0.7
        judged.append(evaluator["evaluate_stage2"](str(program)) if passes else quick)
    assert judged[0]["combined_score"] == 1
    assert "error" in judged[1]
    assert not marker.exists()
    assert 0 < judged[2]["combined_score"] < 0.7
    assert "Nearest: processors" in judged[3]["error"]
    assert set(splits) == {"validation"}
