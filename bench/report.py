"""Turns the measured figures into tables and a plot."""

from pathlib import Path
from statistics import fmean

from matplotlib.figure import Figure

from bench.accuracy import MIN_SCORE
from bench.stack import table
from bench.team_accuracy import SETS


def tables(figures: dict[str, dict]) -> list[str]:
    """Return a table for each part that has been measured."""
    parts = []
    if systems := _systems(figures):
        rows = [[name, each["conversation"], each["decisions"]] for name, each in systems.items()]
        parts.append(table(("System", "LoCoMo, top 10", "Decisions, top 3"), rows))
    if team := figures.get("team-accuracy"):
        rows = [[name, *(each[kind] for kind in SETS)] for name, each in team.items()]
        parts.append(table(("System, top 3", *map(str.title, SETS)), rows))
    if ours := figures.get("accuracy"):
        headings = (
            "Ranking",
            "LoCoMo",
            "Decisions, top 3",
            "Decisions, first",
            "Linked, top 5",
            "Exact, first",
        )
        parts.append(
            table(
                headings, [[f"`{name}`", *each.values()] for name, each in ours["signals"].items()]
            )
        )
        silence = [[name, *counts] for name, counts in ours["silence"].items()]
        parts.append(table(("Questions", "Asked", f"Nothing at `min_score` {MIN_SCORE}"), silence))
    if runtimes := figures.get("runtimes"):
        headings = (
            "Runtime",
            "CPU ms a passage",
            "CPU ms a query",
            "Vector recall",
            "CPU ms a pair",
            "Reranked recall",
        )
        parts.append(table(headings, [[name, *each.values()] for name, each in runtimes.items()]))
    if "speed" in figures:
        parts.append(
            table(("Measure", "Measured", "Against", "Ratio", "Target"), _speed_rows(figures))
        )
    return parts + _peer_tables(figures)


def plot(figures: dict[str, dict], file: Path) -> None:
    accuracy = {name: each["conversation"] for name, each in _systems(figures).items()}
    team = {name: fmean(each.values()) for name, each in figures.get("team-accuracy", {}).items()}
    latency = {name: each["recall"] for name, each in figures.get("peer-speed", {}).items()}
    if "speed" in figures:
        latency = {"Teamlore": figures["speed"]["large"]["recall"]} | latency
    panels = (
        ("Team knowledge: right in the top 3", team, "{:.2f}"),
        ("LoCoMo: evidence in the top 10", accuracy, "{:.2f}"),
        ("Recall at 100,000 memories: p50 in ms", latency, "{:,.0f}"),
    )
    measured = [panel for panel in panels if panel[1]]
    figure = Figure(figsize=(4.8 * max(len(measured), 1), 2.8), layout="constrained")
    for place, (title, values, shape) in enumerate(measured, 1):
        axes = figure.add_subplot(1, len(measured), place)
        colours = ["#1f6feb" if name.startswith("Teamlore") else "#9aa4b2" for name in values]
        axes.bar_label(
            axes.barh(list(values), list(values.values()), color=colours), fmt=shape, padding=3
        )
        axes.set(title=title, xticks=[], xmargin=0.18)
        axes.invert_yaxis()
        axes.spines[["top", "right", "bottom"]].set_visible(False)
    figure.savefig(file, dpi=110)


def _systems(figures: dict[str, dict]) -> dict[str, dict]:
    return figures.get("accuracy", {}).get("systems", {}) | figures.get("peer-accuracy", {})


def _peer_tables(figures: dict[str, dict]) -> list[str]:
    parts = []
    if timed := figures.get("peer-speed"):
        rows = [
            [
                f"{name} {each['version']}",
                each["queries"],
                f"{each['recall']:,.1f} ms",
                f"{each['recall_p95']:,.1f} ms",
                each.get("exact", ""),
            ]
            for name, each in timed.items()
        ]
        parts.append(table(("Peer", "Queries", "Recall p50", "p95", "Exact top 10 found"), rows))
    if memory := figures.get("peer-memory"):
        rows = [
            [name, each["api"], each["postgres"], each["api"] + each["postgres"]]
            for name, each in memory.items()
        ]
        parts.append(table(("Hindsight at 10,000, PSS in GB", "API", "PostgreSQL", "All"), rows))
    return parts


def _speed_rows(figures: dict[str, dict]) -> list[list[str]]:
    small, large = figures["speed"]["small"], figures["speed"]["large"]

    def row(
        name: str, value: float, against: str, other: float, unit: str, target: str
    ) -> list[str]:
        return [
            name,
            f"{value:,.1f} {unit}",
            f"{against}, {other:,.1f} {unit}",
            f"{value / other:.3g}",
            target,
        ]

    peers = [
        row(
            "Recall p50",
            large["recall"],
            name,
            each["recall"],
            "ms",
            {"Graphiti": "≤ 0.1", "Hindsight": "≤ 0.33"}.get(name, "< 1"),
        )
        for name, each in figures.get("peer-speed", {}).items()
    ]
    return [
        *peers,
        row("Recall p50", large["recall"], "the floor", large["floor"], "ms", "≤ 1.4"),
        row("Recall p50", large["recall"], "at 10,000", small["recall"], "ms", "≤ 1.5"),
        row(
            "Import, a memory",
            1000 / large["import"],
            "at 10,000",
            1000 / small["import"],
            "ms",
            "≤ 1.5",
        ),
        row(
            "Import, linked", large["import"], "the bare embedder", large["embedder"], "/s", "≥ 0.6"
        ),
        row(
            "Passages of long documents",
            small["documents"],
            "the bare embedder",
            small["documents_embedder"],
            "/s",
            "≥ 0.8",
        ),
        row("Cached recall", large["cached"], "an empty request", large["empty"], "ms", "≤ 2"),
        row("Reranked recall p50", large["rerank"], "a recall", large["recall"], "ms", ""),
        row("A save", large["save"], "a recall", large["recall"], "ms", "≤ 2"),
        row(
            "Recall p95 during an import",
            large["import_p95"],
            "idle",
            large["recall_p95"],
            "ms",
            "≤ 3",
        ),
        row(
            "16 clients, no errors",
            large["many_clients"],
            "one client",
            large["one_client"],
            "/s",
            "≥ 1",
        ),
        ["Exact top 10 found, 100 memories", f"{large['exact_small']:.3f}", "", "", "≥ 0.98"],
        ["Exact top 10 found, 50,000 memories", f"{large['exact_large']:.3f}", "", "", "≥ 0.98"],
        ["Memory of all processes at 10,000", f"{small['memory']:.2f} GB", "", "", ""],
        ["The same at 100,000", f"{large['memory']:.2f} GB", "", "", "≤ 5 GB"],
    ]
