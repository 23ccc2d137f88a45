"""Fits the profiles `h100` and `rtx-pro-6000-refit` to kernel times, and replays real runs of vLLM.

Needs pandas, pyarrow, and a folder with these files of LLMServingSim and of aiconfigurator:

    profiles/{RTX4090,RTXPRO6000}/{attention,dense,per_sequence}.csv
    profiles/H100/{context_attention,generation_attention,gemm}_perf.parquet
    vllm-runs/{RTX4090,RTXPRO6000}/requests.jsonl
"""

import argparse
import json
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

ROOT = Path(__file__).resolve().parent.parent
LAYERS = 32
# Outputs and inputs of Llama-3.1-8B's matrices: those of a layer, and then the last.
MATRICES = [(6144, 4096), (4096, 4096), (28672, 4096), (4096, 14336)]
HEAD = (128256, 4096)
ATTENTION = "num_heads == 32 and num_key_value_heads == 8 and head_dim == 128 and window_size == 0"
COLUMNS = ["prefill_tokens", "prefill_context", "decodes", "decode_context", "step_ms"]


def run(*words: object) -> Any:
    command = [str(ROOT / "clustergym"), *map(str, words), "--json"]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def at(counts: pd.Series, times: pd.Series) -> Any:
    return np.interp(counts, times.index, times.to_numpy())


def layer_times(folder: Path, matrices: bool) -> tuple[pd.Series, pd.Series]:
    """Microseconds by a step's tokens and by its requests, for all but attention."""
    dense = pd.read_csv(folder / "dense.csv")
    last = pd.read_csv(folder / "per_sequence.csv")
    if not matrices:
        dense, last = dense[~dense.layer.str.endswith("_proj")], last[last.layer != "lm_head"]
    calls = dense.layer.map({"embedding": 1, "final_layernorm": 1, "layernorm": 2 * LAYERS})
    dense = dense.assign(time_us=dense.time_us * calls.fillna(LAYERS))
    return dense.groupby("tokens").time_us.sum(), last.groupby("sequences").time_us.sum()


def steps(attention: pd.DataFrame, by_token: pd.Series, by_request: pd.Series) -> pd.DataFrame:
    """From rows of the first four COLUMNS and one layer's microseconds."""
    table = attention.set_axis(COLUMNS, axis=1)
    tokens = table.prefill_tokens + table.decodes
    requests = (table.prefill_tokens > 0) + table.decodes
    micros = LAYERS * table.step_ms + at(tokens, by_token) + at(requests, by_request)
    return table.assign(step_ms=(micros / 1000).round(4))[tokens <= by_token.index.max()]


def rtx_steps(folder: Path) -> pd.DataFrame:
    return steps(pd.read_csv(folder / "attention.csv"), *layer_times(folder, matrices=True))


def h100_steps(profiles: Path) -> pd.DataFrame:
    """The H100's small kernels were not measured, so they take the RTX PRO 6000's times."""
    gemm = pd.read_parquet(profiles / "H100/gemm_perf.parquet").query("gemm_dtype == 'bfloat16'")

    def matrix(outputs: int, inputs: int) -> pd.Series:
        """The measured shape that is nearest, scaled by the number of weights."""
        distance = np.log(gemm.n / outputs).abs() + np.log(gemm.k / inputs).abs()
        near = gemm[distance == distance.min()]
        return (1000 * near.latency * outputs * inputs / near.n / near.k).groupby(near.m).mean()

    def attention(name: str) -> pd.DataFrame:
        table = pd.read_parquet(profiles / f"H100/{name}_attention_perf.parquet")
        return table.query(ATTENTION + " and kv_cache_dtype == 'bfloat16'")

    by_token, by_request = layer_times(profiles / "RTXPRO6000", matrices=False)
    by_token += LAYERS * sum(at(by_token.index, matrix(*shape)) for shape in MATRICES)
    by_request += at(by_request.index, matrix(*HEAD))
    whole = attention("context").query("batch_size == 1").groupby("isl").latency.mean()
    # A chunk's attention is that of the prompt up to its end, less that up to its start.
    rows = [
        (end - start, start, 0, 0, 1000 * (whole[end] - whole.get(start, 0)))
        for end in whole.index
        for start in [0, *whole.index]
        if 1 < end - start <= 2048
    ]
    decodes = attention("generation").query("batch_size <= 256")
    rows += [(0, 0, d.batch_size, d.step + 1, 1000 * d.latency) for d in decodes.itertuples()]
    return steps(pd.DataFrame(rows), by_token, by_request)


def fit(table: pd.DataFrame, out: Path, blocks: int, running: int) -> Path:
    # A step that the replica could never make says nothing of those that it does.
    context = table.prefill_context + table.prefill_tokens + table.decodes * table.decode_context
    table[(context <= 16 * blocks) & (table.decodes <= running)].to_csv(
        work / "steps.csv", index=False
    )
    limits = [f"--set=replica.kv_blocks={blocks}", f"--set=replica.max_running={running}"]
    print(out.stem, run("fit", work / "steps.csv", "--out", out, *limits))
    return out


def replay(gpu: str, profile: object) -> None:
    names = "queued_ts=arrival,input_toks=prompt_tokens,output_toks=output_tokens"
    log = args.data / "vllm-runs" / gpu / "requests.jsonl"
    real = pd.read_json(log, lines=True)
    run("import", "requests", log, "--name", gpu.lower(), "--map", names)
    settings = [f"workload.trace={gpu.lower()}", "cluster.replicas=1", f"replica.profile={profile}"]
    result = run("evaluate", "LlmRoute-v0", "--policy=vllm", *(f"--set={s}" for s in settings))
    latency = real.last_token_ts - real.queued_ts
    tpot = (real.last_token_ts - real.first_token_ts) / (real.output_toks - 1)
    pairs = {
        "mean latency": (result["score"], latency.mean()),
        "p99 latency": (result["p99_latency_s"], latency.quantile(0.99, "lower")),
        "mean TTFT": (result["mean_ttft_s"], (real.first_token_ts - real.queued_ts).mean()),
        "mean TPOT": (result["mean_tpot_s"], tpot.mean()),
    }
    errors = (
        f"{name} {ours / true - 1:+.1%} of {true:.3f} s" for name, (ours, true) in pairs.items()
    )
    print(gpu, Path(str(profile)).stem, *errors, sep=", ")


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path)
parser.add_argument("--out", type=Path, required=True, help="The folder for the profiles.")
args = parser.parse_args()
args.out.mkdir(parents=True, exist_ok=True)
with tempfile.TemporaryDirectory() as scratch:
    work = Path(scratch)
    os.environ["CLUSTERGYM_HOME"] = scratch
    kernels = args.data / "profiles"
    fit(h100_steps(kernels), args.out / "h100.json", 27000, 256)
    for gpu, name, blocks, running in [
        ("RTX4090", "rtx-4090", 2587, 256),
        ("RTXPRO6000", "rtx-pro-6000", 35000, 128),
    ]:
        replay(gpu, name)
        replay(gpu, fit(rtx_steps(kernels / gpu), args.out / f"{name}-refit.json", blocks, running))
