"""What there is to draw of a decision, whatever its rows are."""

from dataclasses import dataclass
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from clustergym._batch import Batch

# Of rows that are not machines, the leading columns are shown.
_SHOWN_COLUMNS = 5


@dataclass(frozen=True)
class Scene:
    """`bars` gives each row's amount and capacity by name, and `notes` a text for each row."""

    title: str
    legend: str
    bars: dict[str, tuple[NDArray[Any], NDArray[Any]]]
    notes: dict[str, list[str]]
    devices: NDArray[Any]
    queue: list[str]
    legal: NDArray[Any]
    scores: NDArray[Any] | None
    chosen: int | None
    last: int | None

    @staticmethod
    def of(
        batch: Batch, index: int, scores: NDArray[Any] | None, last_action: SupportsIndex | None
    ) -> "Scene":
        seen = {name: rows[index] for name, rows in batch.arrays.items()}
        columns, spec = batch.columns(), batch.spec
        part, rows = spec["choices"], spec["machines"]
        table = dict(zip(columns[part], seen[part].T, strict=True))
        mask = (seen["action_mask"] != 0) & (not batch.done(index))
        # The row of each action; that for deferring is one past the last.
        named = len(mask) - rows - spec["defers"]
        row_of = np.r_[: rows + spec["defers"], np.arange(named) // max(1, spec["devices"])]
        legend, chosen, best = "* is legal", None, None
        if scores is not None and mask.any():
            known = np.where(mask & ~np.isnan(scores), scores, -np.inf)
            best = np.full(rows + 1, -np.inf)
            np.maximum.at(best, row_of, known)
            chosen = int(row_of[known.argmax()])
            legend += ", > is the policy's choice" + (": to defer" if chosen == rows else "")
        placing = batch.has_machines
        last = int(row_of[int(last_action)]) if placing and last_action is not None else None
        legend += "" if last is None else ", < took the last task"
        devices = np.zeros((rows, 0))
        if placing:
            resources = spec["resources"]
            bars = {r: (table[f"allocated_{r}"], table[f"capacity_{r}"]) for r in resources}
            notes: dict[str, list[str]] = {}
            if spec["devices"]:
                devices = np.array(batch.devices(index), float) / 1000
                notes["GPUs free"] = [
                    " ".join(f"{free:.0%}" for free in row if free >= 0) for row in devices
                ]
            queue = _queue(batch, seen, columns["queue"], resources)
        else:
            rows, bars, queue = int(np.flatnonzero(mask[:rows]).max(initial=-1)) + 1, {}, []
            shown = columns[part][:_SHOWN_COLUMNS]
            notes = {name: [f"{value:g}" for value in table[name]] for name in shown}
        title = f"{float(seen['now_s']):,.0f} s: a row is one of the {part}"
        return Scene(title, legend, bars, notes, devices, queue, mask[:rows], best, chosen, last)

    @property
    def scored(self) -> bool:
        return self.scores is not None

    def score(self, row: int) -> str:
        known = self.scores is not None and np.isfinite(self.scores[row])
        return f"{self.scores[row]:.3g}" if self.scores is not None and known else ""

    def marks(self, row: int) -> str:
        return "*" * bool(self.legal[row]) + ">" * (row == self.chosen) + "<" * (row == self.last)


def _queue(
    batch: Batch, seen: dict[str, NDArray[Any]], columns: list[str], resources: list[str]
) -> list[str]:
    count, first = columns.index("count"), columns.index(f"request_{resources[0]}")
    tasks = np.vstack([seen["task"], seen["queue"][:-1]])
    waiting = round(float(seen["queue"][-1, count]) * batch.machines)
    return [f"queue: {waiting} waiting, with {', '.join(resources)}"] + [
        " ".join(f"{amount:.4f}" for amount in task[first : first + len(resources)])
        + (" (on offer)" if position == 0 else "")
        for position, task in enumerate(tasks[tasks[:, count] > 0])
    ]
