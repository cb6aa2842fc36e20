"""The picture of what policies earn."""

from __future__ import annotations

import math
from collections.abc import Mapping
from itertools import cycle
from os import PathLike
from pathlib import Path

import numpy as np

from abduce import files
from abduce.decide.simulation import Simulation
from abduce.errors import Error, needs

FORMATS = ("png", "svg", "pdf")
_MOST_POINTS = 2000


def check_plot(path: str | PathLike[str]) -> str:
    """The picture's format. It is worth knowing before a long simulation that it can be drawn."""
    with needs("plot"):
        import matplotlib  # noqa: F401
    if (kind := Path(path).suffix.lower()[1:]) not in FORMATS:
        raise Error(f"cannot draw {path}", hint="end its name in .png, .svg or .pdf")
    return kind


def plot_rewards(
    simulations: Mapping[str, Simulation], path: str | PathLike[str], title: str = ""
) -> None:
    """Draw the mean reward gained over time, with a band of two standard errors."""
    kind = check_plot(path)
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 4.5), dpi=150, layout="constrained")
    axes = figure.subplots()
    for (name, simulation), dashes in zip(simulations.items(), cycle([":", "-.", "--", "-"])):
        runs, steps = simulation.rewards.shape
        shown = np.unique(np.linspace(0, steps, _MOST_POINTS).round().astype(int))
        gained = np.pad(simulation.rewards.cumsum(1), ((0, 0), (1, 0)))[:, shown]
        mean, band = gained.mean(0), 2 * gained.std(0, ddof=1) / math.sqrt(runs)
        (line,) = axes.plot(shown, mean, dashes, label=name)
        axes.fill_between(shown, mean - band, mean + band, color=line.get_color(), alpha=0.2, lw=0)
    axes.set_title(title, parse_math=False)
    axes.set(xlabel="actions taken", ylabel="reward gained (mean ± 2 standard errors)")
    axes.margins(x=0)
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    for label in axes.legend(frameon=False).get_texts():
        label.set_parse_math(False)
    with files.written(path) as draft:
        figure.savefig(draft, format=kind)
