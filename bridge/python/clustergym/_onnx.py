"""PyTorch modules as ONNX models."""

import contextlib
import copy
import logging
import os
import shutil
import tempfile
import warnings
from collections.abc import Iterator, Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from clustergym._errors import InputError

# What the ONNX Runtime in the jars can play.
_OPSET = 20


class _Rows(nn.Module):
    def __init__(self, module: nn.Module) -> None:
        super().__init__()
        self.module = module

    def forward(self, rows: Tensor) -> Tensor:
        scores: Tensor = self.module(rows)
        return scores.reshape(-1)


class _Parts(nn.Module):
    """ONNX takes a list of named tensors, where the model takes a dict."""

    def __init__(self, module: nn.Module, names: list[str]) -> None:
        super().__init__()
        self.module = module
        self.names = names

    def forward(self, parts: list[Tensor]) -> Tensor:
        found = self.module(dict(zip(self.names, parts, strict=True)))
        logits: Tensor = found if isinstance(found, Tensor) else found[0]
        return logits.float()


def of_rows(module: nn.Module, columns: int, actions: int) -> tuple[bytes, bool]:
    """A model from rows to scores, and whether it needs the rows of illegal actions too."""
    scorer = _Rows(_for_export(module)).eval()
    # An axis of length 1 would be fixed at that.
    rows = torch.randn(max(2, actions), columns, generator=torch.Generator().manual_seed(0)).abs()
    with torch.no_grad():
        try:
            scores = scorer(rows)
            if len(scores) != len(rows):
                raise ValueError(f"it gives {len(scores)} numbers for {len(rows)} rows")
        except (RuntimeError, TypeError, ValueError, IndexError, AttributeError) as error:
            raise InputError(
                f"the module must map rows (N, {columns}) to a score each: {error}. "
                "For a model over whole observations, use networks.export"
            ) from error
        try:
            alone = torch.cat([scorer(row[None]) for row in rows[-8:]])
            independent = torch.allclose(alone, scores[-8:], rtol=1e-4, atol=1e-6)
        except (RuntimeError, ValueError, IndexError):
            independent = False
    return _convert(scorer, rows, {0: torch.export.Dim.AUTO}, ["features"]), not independent


def of_observations(module: nn.Module, observation: Mapping[str, Any]) -> bytes:
    names = list(observation)
    parts = [
        torch.as_tensor(part).to("cpu", torch.int8 if name == "action_mask" else torch.float32)[
            None
        ]
        for name, part in observation.items()
    ]
    # The number of rows stays open in every table, unless the model itself depends on it.
    axes = [
        {1: torch.export.Dim.AUTO} if part.dim() == 3 or name == "action_mask" else None
        for name, part in zip(names, parts, strict=True)
    ]
    return _convert(_Parts(_for_export(module), names).eval(), parts, axes, names)


def _for_export(module: nn.Module) -> nn.Module:
    """A copy, so that the user's module keeps its device and mode."""
    # Results that a module kept from training cannot be copied while they have a gradient.
    kept = {
        id(value): value.detach()
        for layer in module.modules()
        for value in vars(layer).values()
        if isinstance(value, Tensor) and not value.is_leaf
    }
    return copy.deepcopy(module, kept).to("cpu", torch.float32)


def _convert(module: nn.Module, example: Any, axes: Any, names: list[str]) -> bytes:
    _require_packages()
    try:
        with _quiet():
            program = torch.onnx.export(
                module,
                (example,),
                dynamo=True,
                dynamic_shapes=(axes,),
                input_names=names,
                output_names=["scores"],
                opset_version=_OPSET,
                verbose=False,
            )
    except torch.onnx.OnnxExporterError as error:
        cause = str(error.__cause__ or error).strip().partition("\n")[0]
        raise InputError(
            f"PyTorch cannot write this model as ONNX: {cause}. "
            "It must not branch on values: use torch.where"
        ) from error
    assert program is not None
    model = program.model_proto
    for node in model.graph.node:
        del node.metadata_props[:]  # They hold the paths and lines of the user's source.
    return bytes(model.SerializeToString())


def _require_packages() -> None:
    if not (find_spec("onnx") and find_spec("onnxscript")):
        raise InputError("writing ONNX needs two more packages. Run: pip install onnx onnxscript")


@contextlib.contextmanager
def _quiet() -> Iterator[None]:
    """The exporter warns of its own internals, which its caller can do nothing about."""
    before = logging.root.manager.disable
    logging.disable(max(before, logging.WARNING))
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    finally:
        logging.disable(before)


def require_replaceable(file: str | os.PathLike[str]) -> None:
    path = Path(file)
    if path.exists() and not (path.is_file() and (path.stat().st_size == 0 or _is_model(path))):
        raise InputError(
            f"{file} exists and is not an ONNX model, so it is not replaced. "
            "Choose another path, or remove it"
        )


def _is_model(file: Path) -> bool:
    _require_packages()
    import onnx
    from google.protobuf.message import DecodeError

    try:
        return bool(onnx.load(file, "protobuf", load_external_data=False).graph.output)
    except (DecodeError, OSError):
        return False


def replace(file: str | os.PathLike[str], content: bytes) -> None:
    """In one step, so that a crash leaves the old file or the new."""
    target = Path(file).resolve()
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".", dir=target.parent) as scratch:
            beside = Path(scratch, target.name)
            beside.write_bytes(content)
            if target.exists():
                shutil.copymode(target, beside)
            beside.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {file}: {error.strerror}") from None
