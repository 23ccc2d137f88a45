"""ClusterGym's environments for Gymnasium. Importing this registers them as `clustergym/<id>`."""

import gymnasium

from clustergym._batch import Task
from clustergym._env import ClusterEnv
from clustergym._errors import InputError, JavaError
from clustergym._evaluate import evaluate
from clustergym._expert import expert, policies
from clustergym._formulas import evaluate_formulas
from clustergym._jars import scenarios
from clustergym._leaderboard import leaderboard
from clustergym._optimum import optimum
from clustergym._reward import CustomReward
from clustergym._snapshot import Snapshot
from clustergym._train import train
from clustergym._vector import ClusterVectorEnv

__all__ = [
    "ClusterEnv",
    "ClusterVectorEnv",
    "CustomReward",
    "InputError",
    "JavaError",
    "Snapshot",
    "Task",
    "evaluate",
    "evaluate_formulas",
    "expert",
    "leaderboard",
    "optimum",
    "policies",
    "scenarios",
    "train",
]

_offered = scenarios()
for _scenario in _offered:
    gymnasium.register(
        f"clustergym/{_scenario}",
        entry_point="clustergym:ClusterEnv",
        vector_entry_point="clustergym:ClusterVectorEnv",
        kwargs={"scenario": _scenario},
    )
    # Gymnasium takes specs of one name as versions, and calls all but the last out of date. Each of
    # our ids is a scenario of its own, so one that has siblings is named by its whole id.
    _spec = gymnasium.spec(f"clustergym/{_scenario}")
    if sum(each.startswith(f"{_spec.name}-v") for each in _offered) > 1:
        _spec.name = _scenario
