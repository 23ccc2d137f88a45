"""PyTorch networks, and their way to and from the JVM. Needs the `torch` extra."""

import json
import os
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeGuard

import torch
from gymnasium import spaces
from torch import Tensor, nn

from clustergym import _command, _onnx
from clustergym._errors import InputError
from clustergym._origin import origin

__all__ = ["MachineScorer", "RowScorer", "export", "load", "save"]

_MASKED = -1e8


class RowScorer(nn.Module):
    """The network of the Java agents: from feature rows (..., F) to a score for each (...).

    `inputs` names the F columns, as `env.unwrapped.columns["features"]` does. It has `layers` of
    `hidden` units. With `pooled`, the second also sees the most that each unit of the first has in
    any legal row of the decision.
    """

    needs_features = True

    def __init__(
        self, inputs: Sequence[str], hidden: int = 16, layers: int = 1, pooled: bool = False
    ) -> None:
        super().__init__()
        self.inputs = list(inputs)
        self.hidden = nn.Linear(len(self.inputs), hidden)
        further = max(layers, 1 + pooled) - 1
        self.further = nn.ModuleList(nn.Linear(hidden, hidden) for _ in range(further))
        self.pool = nn.Linear(hidden, hidden, bias=False) if pooled else None
        # A bias would add the same to every score, and so change no choice.
        self.output = nn.Linear(hidden, 1, bias=False)
        for layer in self.hidden, self.output:
            nn.init.normal_(layer.weight, std=layer.in_features**-0.5)
        nn.init.zeros_(self.hidden.bias)

    def forward(self, rows: Tensor) -> Tensor:
        units = torch.relu(self.hidden(rows))
        for depth, layer in enumerate(self.further):
            sums = layer(units)
            if depth == 0 and self.pool is not None:
                # The row of an illegal action is zeros.
                legal = rows.abs().sum(dim=-1, keepdim=True) > 0
                sums = sums + self.pool((units * legal).amax(dim=-2, keepdim=True))
            units = torch.relu(sums)
        scores: Tensor = self.output(units)
        return scores.squeeze(-1)

    def act(self, observation: Mapping[str, Any]) -> int:
        """The best legal action of one observation."""
        with torch.inference_mode():
            rows = torch.as_tensor(_features(observation, self))
            scores = self(rows.to(self.output.weight)).cpu()
            illegal = torch.as_tensor(observation["action_mask"]) == 0
            return int(scores.masked_fill(illegal, -torch.inf).argmax())


class MachineScorer(nn.Module):
    """From a batch of observations to masked logits and values, in any scenario and at any size.

    It reads the part `features`, so its environment needs `features=True`. Call `act` with one
    observation for the best legal action.
    """

    needs_features = True

    def __init__(self, observation_space: spaces.Dict, hidden: int = 32) -> None:
        super().__init__()
        shape: Any = _features(observation_space.spaces, self).shape
        self.hidden = nn.Linear(shape[-1], hidden)
        self.score = nn.Linear(hidden, 1)
        # A direct path lets the first updates find the heuristics that are linear in the inputs.
        self.direct = nn.Linear(shape[-1], 1, bias=False)
        self.critic = nn.Sequential(
            nn.Linear(shape[-1], 64), nn.Tanh(), nn.Linear(64, 64), nn.Tanh(), nn.Linear(64, 1)
        )
        for layer in self.score, self.direct:
            nn.init.zeros_(layer.weight)

    def forward(self, observation: Mapping[str, Tensor]) -> tuple[Tensor, Tensor]:
        rows = _features(observation, self)
        # Normalising moves the zeros of a mask below 0, and leaves its ones above.
        legal = observation["action_mask"] > 0
        logits = 10 * (self.score(torch.relu(self.hidden(rows))) + self.direct(rows)).squeeze(-1)
        mean_row = (rows * legal[..., None]).sum(dim=1) / legal.sum(dim=1)[:, None].clamp(min=1)
        return logits.masked_fill(~legal, _MASKED), self.critic(mean_row).squeeze(-1)

    def act(self, observation: Mapping[str, Any]) -> int:
        """The best legal action of one observation, which has no batch dimension."""
        device = self.score.weight.device
        with torch.inference_mode():
            batch = {k: torch.as_tensor(v, device=device)[None] for k, v in observation.items()}
            return int(self(batch)[0].argmax())


def _features(parts: Mapping[str, Any], module: nn.Module) -> Any:
    if "features" not in parts:
        name = type(module).__name__
        raise InputError(f"a {name} needs the observation's features. Pass features=True")
    return parts["features"]


def load(
    policy: str | os.PathLike[str], scenario: str | os.PathLike[str], **settings: Any
) -> RowScorer:
    """`pretrained`, a run's folder or a saved `RowScorer`, as a module that gives the JVM's scores.

    Its inputs are the feature columns of the scenario with these settings.
    """
    found = json.loads(
        _command.run(
            "load-network",
            "--json",
            *_command.settings(settings),
            "--",
            _command.scenario(scenario),
            _command.policy(policy),
        )
    )
    body = found["body"]
    module = RowScorer(found["inputs"], body["hidden"], body["layers"], body["name"] == "pooled")
    rows = torch.tensor(found["weights"]).reshape(-1, body["hidden"])
    with torch.no_grad():
        pieces = _pieces(module)
        for piece, values in zip(pieces, rows.split([len(piece) for piece in pieces]), strict=True):
            piece.copy_(values)
    return module


def save(module: nn.Module, env: Any, folder: str | os.PathLike[str]) -> None:
    """Makes `folder` a policy that the JVM plays, from a module that scores feature rows.

    The module maps rows (N, F) to a score each. `env` is the single or vector environment that it
    trained in. It takes all of that one's feature columns, or those that its `inputs` name. Only a
    policy that was saved this way is replaced.
    """
    trained = origin(env)
    inputs = list(getattr(module, "inputs", trained.columns))
    if not inputs:
        raise InputError("the environment shows no features. Make it with features=True")
    if not all(weights.isfinite().all() for weights in module.parameters()):
        raise InputError("the module has weights that are NaN or infinite, so it is not saved")
    with tempfile.TemporaryDirectory() as scratch:
        described, model = Path(scratch, "network.json"), Path(scratch, "model.onnx")
        body, rows, flags = {"name": "onnx", "hidden": 0, "layers": 1}, torch.empty(0), []
        if _is_plain(module):
            rows = torch.cat(_pieces(module)).detach().float()
            name = "rows" if module.pool is None else "pooled"
            body = {"name": name, "hidden": rows.shape[1], "layers": 1 + len(module.further)}
        else:
            content, reads_other_rows = _onnx.of_rows(module, len(inputs), trained.rows)
            model.write_bytes(content)
            flags = [f"--onnx={model}", *(["--reads-other-rows"] if reads_other_rows else [])]
        network = {"inputs": inputs, "body": body, "weights": rows.flatten().tolist()}
        described.write_text(json.dumps(network))
        _command.run(
            "save-network",
            f"--out={os.fspath(folder)}",
            f"--split={trained.split}",
            *flags,
            *_command.settings(trained.settings),
            "--",
            _command.scenario(trained.scenario),
            str(described),
        )


def _pieces(module: RowScorer) -> list[Tensor]:
    """Views of its parameters, whose rows together are the weights as Java lays them out."""
    pieces = []
    for layer in module.hidden, *module.further:
        assert isinstance(layer, nn.Linear)
        pieces += [layer.weight.T, layer.bias[None]]
    return [*pieces, *([] if module.pool is None else [module.pool.weight.T]), module.output.weight]


def _is_plain(module: nn.Module) -> TypeGuard[RowScorer]:
    """False for a subclass, or a RowScorer with other layers, which may compute something else."""
    if type(module) is not RowScorer or type(module.hidden) is not nn.Linear:
        return False
    hidden, layers = module.hidden.out_features, 1 + len(module.further)
    with torch.device("meta"):
        plain = RowScorer(module.inputs, hidden, layers, module.pool is not None)
    # The text of a module names the type, the shape and the bias of each layer.
    return repr(module) == repr(plain) and list(map(type, module.modules())) == list(
        map(type, plain.modules())
    )


def export(model: nn.Module, observation: Mapping[str, Any], file: str | os.PathLike[str]) -> None:
    """Saves a model over whole observations as a `.onnx` file, which works as a policy in the JVM.

    The model takes a dict of batched observation parts, and returns a logit for each action, or a
    tuple that starts with them. It is traced on `observation`, so it must not branch on values.
    It replaces only an ONNX file.
    """
    if Path(file).suffix.lower() != ".onnx":
        raise InputError(
            f"export writes ONNX, as PyTorch is dropping TorchScript. Name the file "
            f"{Path(file).with_suffix('.onnx')}, here and wherever it is the policy"
        )
    _onnx.require_replaceable(file)
    _onnx.replace(file, _onnx.of_observations(model, observation))
