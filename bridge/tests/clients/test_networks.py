"""Networks on their way between PyTorch and the JVM."""

import json
import subprocess
import warnings
import zipfile

import gymnasium as gym
import numpy as np
import pytest
import torch
from stable_baselines3.common.vec_env import VecMonitor, VecNormalize
from torch import nn

import clustergym
from clustergym import InputError, _jars
from clustergym.networks import MachineScorer, RowScorer, export, load, save
from clustergym.sb3 import ClusterVecEnv

SMALL = {"cluster.machines": 4}
SYNTH = "BorgSynth-v0"

# Prints the scores of each decision of an episode, with the action that was taken.
SCORES = """
import java.util.*;
import org.clustergym.agents.Policies;
import org.clustergym.env.*;

class Scores {
  public static void main(String[] ids) {
    for (String id : ids) {
      String size = id.equals("LlmRoute-v0") ? "cluster.replicas" : "cluster.machines";
      Scenario scenario = Scenario.load(id, Map.of(size, 4)).withFixedShape();
      Env env = scenario.newEnv("train");
      Policy policy = Policies.create("pretrained", scenario, env.spec());
      List<String> steps = new ArrayList<>();
      for (Observation seen = env.reset(3); !env.done() && steps.size() < 40; ) {
        int action = policy.act(seen);
        steps.add("[" + action + ", " + Arrays.toString(policy.scores(seen)) + "]");
        env.step(action);
      }
      System.out.println(steps);
    }
  }
}
"""
PRETRAINED = [name for name in clustergym.scenarios() if name not in ("Custom-v0", "SparkDag-v0")]


def make(scenario=SYNTH, **settings):
    return gym.make(f"clustergym/{scenario}", features=True, **SMALL, **settings)


def played(policy, scenario=SYNTH, **settings):
    return clustergym.evaluate(policy, scenario, episodes=2, **SMALL, **settings)["episodes"]


def acting(module):
    def act(seen):
        with torch.no_grad():
            scores = module(torch.as_tensor(seen["features"])).flatten().numpy()
        return np.where(seen["action_mask"], scores, -np.inf).argmax()

    return act


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.fixture(scope="module")
def java_scores(tmp_path_factory):
    source = tmp_path_factory.mktemp("java") / "Scores.java"
    source.write_text(SCORES)
    jar = _jars.folder() / "clustergym.jar"
    with zipfile.ZipFile(jar) as archive:
        manifest = archive.read("META-INF/MANIFEST.MF").decode().replace("\r\n ", "")
    opens = manifest.partition("Add-Opens: ")[2].splitlines()[0].split()
    java = [_jars.java(), *(f"--add-opens={name}=ALL-UNNAMED" for name in opens)]
    lines = subprocess.check_output([*java, "-cp", jar, source, *PRETRAINED], text=True)
    return dict(zip(PRETRAINED, map(json.loads, lines.splitlines()), strict=True))


@pytest.mark.parametrize("scenario", PRETRAINED)
def test_a_loaded_agent_gives_the_jvms_scores(scenario, java_scores):
    small = {"cluster.replicas": 4} if scenario == "LlmRoute-v0" else SMALL
    module = load("pretrained", scenario, **small)
    env = gym.make(f"clustergym/{scenario}", features=True, **small)
    assert module.inputs == env.unwrapped.columns["features"]
    seen, _ = env.reset(seed=3)
    assert java_scores[scenario]
    for action, scores in java_scores[scenario]:
        scored = np.array(scores) > -1e300  # The JVM scores only one of several equal GPU nodes.
        ours = module(torch.as_tensor(seen["features"])).detach().numpy()
        assert ours[scored] == pytest.approx(np.array(scores)[scored], abs=1e-3)
        seen = env.step(action)[0]


@pytest.mark.parametrize("shape", [None, {"layers": 3}, {"pooled": True}])
def test_an_agent_is_fine_tuned_in_python_then_in_java_and_comes_back(shape, tmp_path, cli, root):
    module, env = load("pretrained", SYNTH), make()
    if shape:
        torch.manual_seed(0)
        module = RowScorer(module.inputs, hidden=8, **shape)
    optimiser = torch.optim.SGD(module.parameters(), lr=0.1)
    module(torch.as_tensor(env.reset(seed=0)[0]["features"])).logsumexp(dim=0).backward()
    optimiser.step()
    save(module, env, tmp_path / "tuned")
    assert played(tmp_path / "tuned") == played(module.act, features=True)
    settings = SMALL | {
        "train.init": tmp_path / "tuned",
        "train.iterations": 1,
        "train.validation_episodes": 2,
        "es.pairs": 2,
        "es.learning_rate": 1e-9,
    }
    flags = (f"--set={key}={value}" for key, value in settings.items())
    cli(
        "train",
        root / "training/src/test/resources/plain-recipe.json",
        "--out",
        tmp_path / "run",
        *flags,
    )
    torch.testing.assert_close(load(tmp_path / "run", SYNTH).state_dict(), module.state_dict())


@pytest.mark.parametrize(
    ("scenario", "settings"),
    [
        (SYNTH, {}),
        ("GpuSynth-v0", {}),
        ("GpuSynth-v0", {"actions.devices": True}),
        ("YarnQueues-v0", {}),
        ("Staging-v0", {}),
    ],
)
def test_a_saved_row_scorer_acts_as_it_did_in_python(scenario, settings, tmp_path):
    # Short, since over many thousand decisions some near tie rounds differently.
    short = {"episode.max_steps": 200}
    settings = settings | short
    envs = gym.make_vec(f"clustergym/{scenario}", 2, features=True, **SMALL, **settings)
    module = RowScorer(envs.unwrapped.columns["features"], hidden=12)
    save(module, gym.wrappers.vector.RecordEpisodeStatistics(envs), tmp_path)
    assert [file.name for file in tmp_path.iterdir()] == ["policy.json"]
    result = clustergym.evaluate(tmp_path, scenario, episodes=2, **SMALL, **short)
    assert result["episodes"] == played(module.act, scenario, features=True, **settings)
    assert len(result["weights_sha256"]) == 64
    assert result["differs_from_run"] == []


def test_a_folder_of_saved_policies_is_the_seeds_of_one_entry(tmp_path):
    env = make()
    seeds = [tmp_path / "mine" / str(seed) for seed in range(3)]
    for seed, folder in enumerate(seeds):
        torch.manual_seed(seed)
        save(nn.Linear(len(env.unwrapped.columns["features"]), 1), env, folder)
    (tmp_path / "mine/notes").mkdir()
    asked = {"episodes": 2} | SMALL
    rows = clustergym.leaderboard(SYNTH, add={"mine": tmp_path / "mine"}, **asked)
    mine = rows.set_index("policy").loc["mine"]
    scores = [clustergym.evaluate(folder, SYNTH, **asked)["score"] for folder in seeds]
    assert len(set(scores)) == mine["training_seeds"] == 3
    assert mine["mean"] == pytest.approx(sum(scores) / 3)


class AgainstTheMean(nn.Module):
    """Each score depends on all rows, those of illegal actions too."""

    def __init__(self, columns):
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(columns, 8), nn.Tanh(), nn.Linear(8, 1))

    def forward(self, rows):
        return self.layers(rows - 3 * rows.mean(dim=0))


def deep(columns):
    return nn.Sequential(nn.Linear(columns, 8), nn.Dropout(), nn.Tanh(), nn.Linear(8, 1))


@pytest.mark.parametrize("build", [deep, AgainstTheMean])
def test_any_other_module_is_played_as_onnx(build, tmp_path, cli, capfd):
    envs = ClusterVecEnv(SYNTH, 2, features=True, **SMALL)
    module = build(envs.observation_space["features"].shape[1])
    capfd.readouterr()
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        save(module, VecMonitor(envs), tmp_path)
    assert (warned, *capfd.readouterr(), module.training) == ([], "", "", True)
    flags = "--episodes=2", "--set=cluster.machines=6", "--json"
    java = json.loads(cli("evaluate", SYNTH, "--policy", tmp_path, *flags))
    python = clustergym.evaluate(
        acting(module.eval()), SYNTH, episodes=2, features=True, cluster={"machines": 6}
    )
    assert java["episodes"] == python["episodes"]
    assert played(tmp_path) == played(acting(module), features=True) != played("first-fit")
    with pytest.raises(InputError, match="can only be played"):
        load(tmp_path, SYNTH)


def test_what_the_jvm_would_misplay_is_not_saved(tmp_path):
    envs = ClusterVecEnv(SYNTH, 2, features=True, **SMALL)
    module = RowScorer(make().unwrapped.columns["features"])
    broken = RowScorer(module.inputs)
    nn.init.constant_(broken.output.weight, torch.nan)
    for arguments, cause in [
        ((module, VecNormalize(envs)), "VecNormalize rescales"),
        ((broken, envs), "NaN"),
        ((RowScorer(["mine"]), envs), r"\[mine\]"),
        ((nn.Linear(len(module.inputs), 2), envs), "a score each"),
        ((nn.Linear(3, 1), gym.make(f"clustergym/{SYNTH}")), "features=True"),
        ((module, gym.make("CartPole-v1")), "no ClusterGym environment"),
    ]:
        with pytest.raises(InputError, match=cause):
            save(*arguments, tmp_path)
    assert not list(tmp_path.iterdir())
    save(module, VecNormalize(envs, norm_obs=False), tmp_path)
    assert load(tmp_path, SYNTH).inputs == module.inputs


@pytest.mark.parametrize("scenario", [SYNTH, "GpuSynth-v0", "Staging-v0"])
def test_an_exported_model_acts_as_in_python_on_a_cluster_of_another_size(scenario, tmp_path):
    env = gym.make(f"clustergym/{scenario}", features=True, cluster={"machines": 8})
    model = MachineScorer(env.observation_space)
    nn.init.normal_(model.score.weight)
    export(model, env.reset(seed=0)[0], tmp_path / "model.onnx")
    java = played(tmp_path / "model.onnx", scenario, features=True)
    assert java == played(model.act, scenario) != played("first-fit", scenario)


def test_an_export_replaces_only_an_onnx_model(tmp_path):
    env = make()
    model, (observation, _) = MachineScorer(env.observation_space), env.reset(seed=0)
    file = tmp_path / "model.onnx"
    with pytest.raises(InputError, match=r"Name the file .*model\.onnx"):
        export(model, observation, tmp_path / "model.pt")
    for write in lambda: file.write_text("id,cpu\n"), lambda: torch.save(model.state_dict(), file):
        write()
        before = file.read_bytes()
        with pytest.raises(InputError, match="not replaced"):
            export(model, observation, file)
        assert file.read_bytes() == before
    file.unlink()
    export(model, observation, file)
    file.chmod(0o600)
    export(model, observation, file)
    assert file.stat().st_mode & 0o777 == 0o600
    assert list(tmp_path.iterdir()) == [file]
    assert __file__.rpartition("/tests/")[0].encode() not in file.read_bytes()


class Shortest(torch.nn.Module):
    def forward(self, observation):
        return -observation["jobs"][..., 2]


def test_an_exported_model_takes_any_number_of_rows(tmp_path):
    crowded = {"episodes": 1, "episode": {"jobs": 400}, "workload": {"load": 100}}
    seen, _ = gym.make("clustergym/Batch-v0").reset(seed=0)
    export(Shortest(), seen, tmp_path / "sjf.onnx")
    model = clustergym.evaluate(tmp_path / "sjf.onnx", "Batch-v0", **crowded)
    assert model["episodes"] == clustergym.evaluate("sjf", "Batch-v0", **crowded)["episodes"]
    limited = clustergym.evaluate("sjf", "Batch-v0", observation={"queue": 128}, **crowded)
    assert limited["score"] != model["score"]
