"""Wrote the models beside it, with PyTorch 2.16. The .pt is a file of the kind that users keep."""

import io
import zipfile
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from torch.jit._trace import trace

from clustergym import _onnx

HERE = Path(__file__).parent


class LastFit(torch.nn.Module):
    """The last legal machine has the highest logit."""

    def forward(self, observation):
        return observation["action_mask"].float().cumsum(dim=-1)


class FirstColumn(torch.nn.Module):
    def forward(self, rows):
        return rows[:, 0]


seen = {"action_mask": torch.ones(4, dtype=torch.int8)}
(HERE / "last-fit.onnx").write_bytes(_onnx.of_observations(LastFit(), seen))
(HERE / "first-column.onnx").write_bytes(_onnx.of_rows(FirstColumn(), 1, 4)[0])
traced = trace(LastFit(), ({"action_mask": seen["action_mask"][None]},))
whole = zipfile.ZipFile(io.BytesIO(traced.save_to_buffer()))
with zipfile.ZipFile(HERE / "last-fit.pt", "w") as kept:
    for name in whole.namelist():
        if not name.endswith("debug_pkl"):  # It holds paths of this machine.
            kept.writestr(zipfile.ZipInfo(name), whole.read(name))


def by_hand(nodes, name, kind, shape, weights):
    inputs = [helper.make_tensor_value_info(name, kind, shape)]
    outputs = [helper.make_tensor_value_info("scores", TensorProto.FLOAT, shape[:2])]
    tensors = [numpy_helper.from_array(np.float32(weights), "weights")]
    graph = helper.make_graph(nodes, "test", inputs, outputs, tensors)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)], ir_version=10)


# The shortest estimate, with the rows and columns that release 0.2.0 showed.
product = helper.make_node("MatMul", ["jobs", "weights"], ["scores"])
shortest = by_hand([product], "jobs", TensorProto.FLOAT, [1, 128, 12], -np.eye(12)[2])
onnx.save(shortest, HERE / "shortest-of-128.onnx")

# The most CPU on four machines, with its weights in a file of their own.
product = helper.make_node("MatMul", ["machines", "weights"], ["scores"])
largest = by_hand([product], "machines", TensorProto.FLOAT, [1, 4, 8], np.eye(8)[0])
(HERE / "external.data").unlink(missing_ok=True)
onnx.save(
    largest,
    HERE / "external.onnx",
    save_as_external_data=True,
    location="external.data",
    size_threshold=0,
)
