"""Proofs and tactics in Graphviz's DOT language."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from itertools import count, pairwise
from pathlib import PurePath
from typing import NamedTuple

from abduce.authoring.tactics import called
from abduce.errors import Error, plural, suggest
from abduce.knowledge_base import KnowledgeBase
from abduce.language.formulas import duration
from abduce.language.syntax import Definition, Either, Group, Library, Repeat, Step, Without
from abduce.logic.proofs import Proof
from abduce.logic.theory import reachable
from abduce.terms import Atom, Struct, matches, name_of, text

_BLUE, _AMBER, _GREEN, _RED, _GREY = "#dbe9f6", "#fde9b8", "#d5ecd0", "#f8d7d4", "#f1f1f1"
_STATUS = {"derived": _BLUE, "assumed": _AMBER, "observed": _GREEN, "fact": _GREY}
_FONT = {"fontname": "Helvetica", "fontsize": "11"}


def _quoted(label: str) -> str:
    """Graphviz reads escapes and entities in a label; an author's text must stay text."""
    visible = re.sub(r"[\x00-\x09\x0b-\x1f\x7f]", "?", label)
    lines = [part for line in visible.split("\n") for part in textwrap.wrap(line[:2000], 48)]
    escaped = (re.sub(r'([\\"])', r"\\\1", line).replace("&", "&amp;") for line in lines)
    return '"' + "\\n".join(escaped) + '"'


class _Graph:
    def __init__(self, **settings: str) -> None:
        self._lines: list[str] = []
        self._numbers, self._depth = count(1), 1
        self._say("graph", **_FONT, **settings, nodesep="0.3", ranksep="0.35")
        self._say("node", **_FONT, shape="box", style="rounded,filled", color="#777777")
        self._say("edge", **_FONT | {"fontsize": "9"}, color="#555555", arrowsize="0.7")

    def _say(self, subject: str, **settings: str) -> None:
        listed = ", ".join(f"{name}={_quoted(value)}" for name, value in settings.items())
        self._lines.append("  " * self._depth + subject + f" [{listed}]" * bool(listed) + ";")

    def node(self, *lines: str, **settings: str) -> str:
        self._say(name := f"n{next(self._numbers)}", label="\n".join(lines), **settings)
        return name

    def point(self) -> str:
        return self.node(shape="point", width="0.08", fillcolor="#555555")

    def edge(self, start: str, end: str, **settings: str) -> None:
        self._say(f"{start} -> {end}", **settings)

    @contextmanager
    def frame(self, *lines: str, style: str = "rounded,dashed") -> Iterator[None]:
        self._lines.append("  " * self._depth + f"subgraph cluster_{next(self._numbers)} {{")
        self._depth += 1
        self._say("graph", label="\n".join(lines), style=style, color="#999999", labeljust="l")
        yield
        self._depth -= 1
        self._lines.append("  " * self._depth + "}")

    def __str__(self) -> str:
        return "\n".join(["digraph {", *self._lines, "}\n"])


def proof_diagram(proofs: Sequence[Proof]) -> str:
    """An explanation's proof, with arrows from premises up to what they give."""
    graph = _Graph(ordering="out")
    steps = reachable(proofs, lambda proof: proof.premises)
    nodes = {}
    for step in steps:
        place = f", {PurePath(step.file).name}:{step.line}" if step.file else ""
        style = {"fillcolor": _STATUS[step.status], "tooltip": step.rule or step.status}
        nodes[step] = graph.node(step.atom, step.status + place, **style)
    for step in steps:
        for premise in step.premises:
            graph.edge(nodes[step], nodes[premise], dir="back")
    return str(graph)


def tactic_diagram(kb: KnowledgeBase, name: str) -> str:
    """Each definition of a tactic or a phase as a flow chart, and beside it those that it uses."""
    library = kb.library
    if name not in library.definitions:
        raise Error(f"`{name}` is not a tactic or a phase", hint=suggest(name, library.definitions))

    def used(caller: str) -> list[str]:
        return [callee for callee in called(library, caller) if callee in library.definitions]

    chart = _Chart(library)
    for each in dict.fromkeys([name, *reversed(reachable([name], used))]):
        for way in library.definitions[each]:
            chart.definition(way)
    return str(chart.graph)


class _Flow(NamedTuple):
    """Where the arrows into a part end, and where those out of it start."""

    first: str
    last: str


class _Chart:
    def __init__(self, library: Library) -> None:
        self._library, self.graph = library, _Graph()

    def definition(self, way: Definition) -> None:
        ways = self._library.definitions[name_of(way.head)]
        notes = [f"{typed.variable.name}: {typed.type}" for typed in way.types]
        notes += [f"{', '.join(map(text, way.roles))} differ"] * (len(way.roles) > 1)
        notes += [f"prior {way.prior}"] * (way.prior is not None)
        notes += [_share(way.body, [other.body for other in ways])] * (len(ways) > 1)
        notes += ["overlapping"] * way.overlapping
        notes += [f"spans {plural(way.spans, 'episode')}"] * (way.spans > 1)
        if way.mirror:
            notes.append(f"mirrors {', '.join(way.mirror.fields)} about {way.mirror.about:g}")
        with self.graph.frame(f"{way.kind} {text(way.head)}", "; ".join(notes), style="rounded"):
            last = self._group(way.body).last
            for block in self._library.blocks if way is ways[0] else ():
                atoms = (v.state.atom for entry in block.entries for v in entry.values if v.state)
                if name_of(way.head) in map(name_of, atoms):
                    answer = self.graph.node(
                        f"{block.kind} {text(block.head)}", shape="hexagon", fillcolor=_GREY
                    )
                    self.graph.edge(last, answer, style="dotted")

    def _group(self, group: Group) -> _Flow:
        graph = self.graph
        flows = self._in_order(group) if group.before is None else self._any_order(group)
        if group.conditions:
            written = (c.span.text.removesuffix(".") for c in group.conditions)
            note = graph.node(*written, shape="note", style="filled", fillcolor=_AMBER)
            flows.append(_Flow(note, note))
        if group.effects:
            results = [
                f"{f'{chance:g}::' * (chance < 1)}{state}{self._worth(state.atom) * state.holds}"
                for state, chance, _ in group.effects
            ]
            result = graph.node(*results, shape="ellipse", fillcolor=_GREEN)
            flows.append(_Flow(result, result))
        if not flows:
            flows.append(_Flow(point := graph.point(), point))
        for earlier, later in pairwise(flows):
            graph.edge(earlier.last, later.first)
        return _Flow(flows[0].first, flows[-1].last)

    def _worth(self, state: Atom) -> str:
        utilities = self._library.program.utilities
        return next((f" (utility {u.value:g})" for u in utilities if matches(u.atom, state)), "")

    def _in_order(self, group: Group) -> list[_Flow]:
        """A step `during` another stands beside it."""
        flows = [self._step(step) for step in group.steps]
        starts = {
            label: flow.first
            for step, flow in zip(group.steps, flows, strict=True)
            for label in step.labels
        }
        line = []
        for step, flow in zip(group.steps, flows, strict=True):
            if step.during in starts:
                self.graph.edge(
                    starts[step.during], flow.first, style="dotted", dir="none", minlen="0"
                )
            else:
                line.append(flow)
        return line

    def _any_order(self, group: Group) -> list[_Flow]:
        graph, pairs = self.graph, group.before or ()
        with graph.frame("any order"):
            whole = _Flow(graph.point(), graph.point())
            flows = [self._step(step) for step in group.steps]
        for earlier, later in pairs:
            graph.edge(flows[earlier].last, flows[later].first)
        for n, flow in enumerate(flows):
            if all(n != later for _, later in pairs):
                graph.edge(whole.first, flow.first)
            if all(n != earlier for earlier, _ in pairs):
                graph.edge(flow.last, whole.last, dir="none")
        return [whole]

    def _step(self, step: Step, absent: str | None = None) -> _Flow:
        """`absent` is set inside a `without`, to its time limit if it has one."""
        graph = self.graph
        marks = [f"{label}:" for label in step.labels] + ["without"] * (absent is not None)
        marks += ["next"] * step.next + ["opponent"] * step.opponent
        marks += {True: [], False: ["failed"], None: ["attempt"]}[step.success]
        limits = [window.span.text for window in step.windows]
        limits += [f"during {step.during}"] * bool(step.during) + [absent or ""]
        match step.content:
            case Without(inner, seconds):
                shown = replace(
                    inner, labels=step.labels + inner.labels, windows=step.windows + inner.windows
                )
                return self._step(shown, f"for {duration(seconds)}" if seconds else "")
            case str() | Struct() as call:
                fill = _RED if absent is not None else _GREY if step.opponent else _BLUE
                borders = "2" if name_of(call) in self._library.definitions else "1"
                node = graph.node(
                    " ".join([*marks, text(call)]), *limits, fillcolor=fill, peripheries=borders
                )
                return _Flow(node, node)
            case Repeat(inner, least, most, optional):
                rounds = f"repeat {least}" + f"..{most or ''}" * (least != most)
                with graph.frame(" ".join([*marks, "optional" if optional else rounds]), *limits):
                    return self._step(inner)
        title = " ".join([*marks, *["either"] * isinstance(step.content, Either)])
        with graph.frame(title, *limits) if title or any(limits) else nullcontext():
            if isinstance(step.content, Either):
                return self._either(step.content)
            return self._group(step.content)

    def _either(self, either: Either) -> _Flow:
        whole = _Flow(self.graph.point(), self.graph.point())
        for group in either.groups:
            flow = self._group(group)
            self.graph.edge(whole.first, flow.first, label=" " + _share(group, either.groups))
            self.graph.edge(flow.last, whole.last, dir="none")
        return whole


def _share(group: Group, rivals: Sequence[Group]) -> str:
    return f"{group.weight / sum(rival.weight for rival in rivals):.0%}"
