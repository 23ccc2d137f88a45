"""Steps per second from Python with random legal actions, beside CartPole, EnvPool and OR-Gym."""

import contextlib
import importlib.util
import itertools
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import gymnasium as gym
import numpy as np
from speed import arguments, compare

import clustergym

ENVS = 64
FIRST_OBSERVATION = """
import sys, time, gymnasium as gym, clustergym
began = time.perf_counter()
gym.make(sys.argv[1]).reset(seed=0)
print(time.perf_counter() - began)
"""


def rate(steps: Callable[[], int], seconds: float) -> float:
    """Times a function that returns how many steps it made, after a warm-up as long."""
    for _ in range(2):
        count, began = 0, time.perf_counter()
        while time.perf_counter() - began < seconds:
            count += steps()
    return count / (time.perf_counter() - began)


def draws(shape: tuple[int, ...], ahead: bool) -> Iterator[Any]:
    """Endless arrays of random numbers above 0: new ones, or with `ahead` a few in a cycle."""
    rng = np.random.default_rng(0)
    if ahead:
        return itertools.cycle(rng.integers(1, 128, (101, *shape), np.int8))
    return (1 + rng.random(shape, np.float32) for _ in itertools.count())


def single(name: str, seconds: float, machines: int | None = None, pipe: bool = False) -> float:
    settings: dict[str, Any] = {"cluster": {"machines": machines}} if machines else {}
    env: Any = gym.make(name, **settings)
    env.unwrapped._handle.batch._watch &= not pipe
    rng = np.random.default_rng(0)
    observation, _ = env.reset(seed=0)

    def steps() -> int:
        nonlocal observation
        for _ in range(1000):
            legal = observation["action_mask"].nonzero()[0]
            observation, _, done, _, _ = env.step(legal[int(rng.random() * len(legal))])
            if done:
                observation, _ = env.reset()
        return 1000

    with contextlib.closing(env):
        return rate(steps, seconds)


def vector(name: str, ahead: bool, seconds: float, groups: int = 1, **options: Any) -> float:
    """Java steps one group of environments while Python chooses for another."""
    size = ENVS // groups
    made: list[Any] = [gym.make_vec(name, size, **options) for _ in range(groups)]
    noise = draws(made[0].observation_space["action_mask"].shape, ahead)
    for index, envs in enumerate(made):
        envs.send(envs.reset(seed=index * size)[0]["action_mask"].argmax(axis=1))

    def batches() -> int:
        ends = []
        for envs in made * 200:
            observation, _, terminated, _, _ = envs.recv()
            envs.send((next(noise) * observation["action_mask"]).argmax(axis=1))
            ends.append(terminated)
        return 200 * ENVS - int(np.sum(ends))  # The call after an episode's end only resets.

    try:
        return rate(batches, seconds)
    finally:
        for envs in made:
            envs.close()


def evaluation(name: str, ahead: bool, seconds: float, num_envs: int | None) -> float:
    """The whole call counts, with the making of its environments."""
    scenario = name.partition(":")[2]
    noise = draws((ENVS, gym.make(name).observation_space["action_mask"].shape[0]), ahead)  # type: ignore[index]
    rng = np.random.default_rng(0)

    def one(observation: Any) -> Any:
        legal = observation["action_mask"].nonzero()[0]
        return legal[int(rng.random() * len(legal))]

    def many(observations: Any) -> Any:
        mask = observations["action_mask"]
        return (next(noise)[: len(mask), : mask.shape[1]] * mask).argmax(axis=1)

    def episodes() -> int:
        policy, count = (many, 400) if num_envs else (one, 40)
        result = clustergym.evaluate(policy, scenario, episodes=count, num_envs=num_envs)
        return sum(episode["steps"] for episode in result["episodes"])

    return rate(episodes, seconds)


def envpool_cartpole(ahead: bool, seconds: float, threads: int) -> float:
    import envpool

    envs = envpool.make_gymnasium("CartPole-v1", num_envs=ENVS, num_threads=threads)
    rng = np.random.default_rng(0)
    fresh = (rng.integers(2, size=ENVS, dtype=np.int32) for _ in itertools.count())
    actions = itertools.cycle(list(itertools.islice(fresh, 101))) if ahead else fresh
    envs.reset()

    def batches() -> int:
        ends = [envs.step(next(actions))[2] for _ in range(200)]
        return 200 * ENVS - int(np.sum(ends))

    return rate(batches, seconds)


def beside_busy_processes(name: str, count: int, rounds: int, seconds: float) -> None:
    """Compares one environment with itself when it signals only through its pipe."""
    with contextlib.ExitStack() as stack:
        for _ in range(count):
            busy = stack.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"]))
            stack.callback(busy.kill)
        pairs = [(single(name, seconds), single(name, seconds, pipe=True)) for _ in range(rounds)]
    ratios = [own / pipe for own, pipe in pairs]
    print(
        f"`gym.make` beside {count} busy processes: "
        f"{statistics.median(own for own, _ in pairs):,.0f} steps/s, "
        f"{statistics.median(ratios):.2f} of the pipe ({min(ratios):.2f} to {max(ratios):.2f})"
    )


def or_gym_packing(seconds: float, machines: int = 64) -> float:
    from or_gym.envs.classic_or.vmpacking import VMPackingEnv

    env: Any = VMPackingEnv(n_pms=machines)
    rng = np.random.default_rng(0)

    def episode() -> int:
        observation = env.reset()
        steps, done = 0, False
        while not done:
            legal = observation["action_mask"].nonzero()[0]
            observation, _, done, _ = env.step(int(legal[int(rng.random() * len(legal))]))
            steps += 1
        return steps

    return rate(episode, seconds)


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("scenario", nargs="?", default="BorgRepack-v0")
    parser.add_argument("--ahead", action="store_true", help="draw random numbers ahead of time")
    parser.add_argument("--busy", type=int, help="time only one environment, beside busy processes")
    args = parser.parse_args()
    name = f"clustergym:clustergym/{args.scenario}"
    if args.busy is not None:
        beside_busy_processes(name, args.busy, args.rounds, args.seconds)
        sys.exit()
    start = [sys.executable, "-c", FIRST_OBSERVATION, name]
    starts = [float(subprocess.check_output(start)) for _ in range(5)]
    print(f"gym.make to first observation: median {statistics.median(starts):.2f} s,", end=" ")
    print(f"longest {max(starts):.2f} s\n")
    loops: dict[str, Callable[[float], float]] = {"`gym.make`": partial(single, name)}
    for features in False, True:
        batched = partial(vector, name, args.ahead, features=features)
        label = f"{ENVS} environments{', `features=True`' if features else ''}"
        loops[label] = batched
        loops[f"{label}, `threads=1`"] = partial(batched, threads=1)
        loops[f"{label}, `copy=False`"] = partial(batched, copy=False)
        loops[f"{label}, `copy=False`, two groups"] = partial(batched, copy=False, groups=2)
    for num_envs in None, ENVS:
        loops[f"`evaluate`, `{num_envs=}`"] = partial(
            evaluation, name, args.ahead, num_envs=num_envs
        )
    if importlib.util.find_spec("envpool"):
        for threads in 1, 2:
            label = f"EnvPool's CartPole, {ENVS} environments, `num_threads={threads}`"
            loops[label] = partial(envpool_cartpole, args.ahead, threads=threads)
    else:
        print("EnvPool is not installed, so it is left out: pip install envpool\n")
    if importlib.util.find_spec("or_gym"):
        loops["OR-Gym VMPacking-v0"] = or_gym_packing
    else:
        print("OR-Gym is not installed, so it is left out: see docs/performance.md\n")
    compare(loops, args.rounds, args.seconds)
