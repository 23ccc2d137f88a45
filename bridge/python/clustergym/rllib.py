"""RLlib: a masked PPO configuration around `MachineScorer`. Needs the `rllib` extra."""

from typing import Any

from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.columns import Columns
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.core.rl_module.torch import TorchRLModule

from clustergym.networks import MachineScorer

__all__ = ["MachineScoringModule", "ppo_config"]


class MachineScoringModule(TorchRLModule, ValueFunctionAPI):
    """Illegal actions get no probability. After training, `scorer.act` plays any cluster size."""

    def setup(self) -> None:
        module: Any = self
        self.scorer = MachineScorer(module.observation_space, module.model_config.get("hidden", 32))

    def _forward(self, batch: dict[str, Any], **kwargs: Any) -> dict[str, Any]:
        return {Columns.ACTION_DIST_INPUTS: self.scorer(batch[Columns.OBS])[0]}

    def compute_values(self, batch: dict[str, Any], embeddings: Any = None) -> Any:
        return self.scorer(batch[Columns.OBS])[1]


def ppo_config(scenario: str, **arguments: Any) -> Any:
    """A `PPOConfig` in which each env runner has its own JVM.

    `arguments` go to `gym.make`, with `features=True`.
    """
    # With the module's name in it, the id needs no registration in a process that restores.
    name = f"clustergym:clustergym/{scenario.removeprefix('clustergym/')}"
    return (
        PPOConfig()
        .environment(name, env_config={"features": True} | arguments)
        .rl_module(rl_module_spec=RLModuleSpec(module_class=MachineScoringModule))
    )
