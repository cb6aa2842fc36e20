"""A hypothesis on a pitch, as SVG. The team attacks to the right.

Colour and dashes give a step's status, so that print in grey keeps it; its shape gives the action.
Pictures have no style sheet and no ids, so any number of them can share a page.
"""

from __future__ import annotations

import html
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from abduce.soccer.pitch_layout import CORNER, Point, Story, Stroke, strokes

SIZE = Point(480, 320)  # pixels
MARGIN = 3  # metres of grass round the lines
CLOSEST = 66  # metres across: enough to keep some markings in view
DISC = 10  # a player's radius

INK, GRASS, CHALK = "#16283c", "#e3efe1", "#a3c1a2"
COLOURS = {"observed": INK, "assumed": "#c2500a", "expected": "#7a3fd0"}
DASHES = {"observed": "none", "assumed": "7 5", "expected": "0.1 5.5"}
FONT = 'font-family="system-ui,Segoe UI,Helvetica,Arial,sans-serif"'

MARKINGS = (
    f'<g fill="none" stroke="{CHALK}" stroke-width=".3"><path d="M0 0h105v68H0zM52.5 0v68'
    "M0 13.84h16.5v40.32H0M105 13.84H88.5v40.32H105M0 24.84h5.5v18.32H0M105 24.84h-5.5v18.32h5.5"
    "M0 30.34h-1.8v7.32H0M105 30.34h1.8v7.32H105M16.5 26.69a9.15 9.15 0 0 1 0 14.62"
    'M88.5 26.69a9.15 9.15 0 0 0 0 14.62M10.8 34h.4M93.8 34h.4"/>'
    '<circle cx="52.5" cy="34" r="9.15"/></g>'
)

_NOT_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
_AROUND = [1j ** (eighth / 2) for eighth in (2, 6, 0, 4, 1, 3, 5, 7)]


def picture(story: Story) -> str | None:
    """With a heading and a key. None if its events have no positions."""
    if not (placed := strokes(story)):
        return None
    people = ", ".join(story.names.get(arg or "", arg or "?") for arg in story.args)
    title = f"{in_words(story.tactic)}: {people}" if people else in_words(story.tactic)
    width, height = SIZE.real, SIZE.imag + 64
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width:g} {height:g}" '
        f'width="{width * 1.25:g}" height="{height * 1.25:g}" '
        f'role="img" {FONT} font-size="12" fill="{INK}">'
        f'<title>{escaped(title)}</title><rect width="100%" height="100%" fill="#fff"/>'
        f'<text x="10" y="22" font-size="14" font-weight="600">{escaped(_short(title, 48))}</text>'
        f'<text x="{width - 10:g}" y="22" text-anchor="end">belief {story.belief:.2f}</text>'
        f'<svg y="34" width="{width:g}" height="{SIZE.imag:g}">{scene(placed, story.names)}</svg>'
        f'<g transform="translate(10 {height - 25:g})">{key()}</g></svg>'
    )


def in_words(name: str) -> str:
    words = name.replace("_", " ")
    return words[:1].upper() + words[1:]


def legal(text: object) -> str:
    """XML has no way to write some characters."""
    return _NOT_XML.sub("\ufffd", str(text))


def escaped(text: object) -> str:
    return html.escape(legal(text))


def key() -> str:
    """460 by 20 pixels."""
    entries = (
        f'<g {_pen(status)}><path d="M{110 * n + 2} 10h26"/></g>'
        f'<text x="{110 * n + 35}" y="14">{status}</text>'
        for n, status in enumerate(COLOURS)
    )
    return "".join(entries) + '<text x="460" y="14" text-anchor="end">attacking →</text>'


def scene(placed: Sequence[Stroke], names: Mapping[str, str], markings: str = MARKINGS) -> str:
    """The part of the pitch where it happens, filling SIZE."""
    view = _View.around([p for s in placed for p in (s.start, s.end) if p is not None])
    discs = _discs(placed, view)
    crowd = _Crowd([(disc.at, DISC) for disc in discs])
    lines = [(stroke, _line(stroke, view, discs)) for stroke in placed]
    trails = list(_trails(discs))
    for points in (*(points for _, points in lines), *trails):
        crowd.taken += [(point, 2) for point in points]
    corner = view.pixel(Point(0, CORNER.imag))
    parts = [
        f'<rect width="{SIZE.real:g}" height="{SIZE.imag:g}" fill="{GRASS}"/>',
        f'<g transform="translate({_xy(corner)})scale({view.scale:.3f})">{markings}</g>',
        *(f'<path d="M{_xy(t[0])} {_xy(t[-1])}" stroke="{INK}" opacity=".25"/>' for t in trails),
        *(_arrow(stroke, points) for stroke, points in lines if len(points) > 1),
        '<g text-anchor="middle" font-size="12" font-weight="600">',
        *(_disc(disc, names) for disc in discs),
    ]
    for stroke, points in lines:
        middle = points[len(points) // 2]
        at = crowd.place(middle, 7 * len(str(stroke.number)), 5 if len(points) > 1 else DISC + 1)
        parts.append(_text(at, str(stroke.number), COLOURS[stroke.status]))
    firsts = {disc.player: disc.at for disc in reversed(discs) if disc.player}
    for player, point in firsts.items():
        if len(name := _short(names.get(player, player), 22)) > 2:
            parts.append(_text(crowd.place(point, 7.2 * len(name), DISC + 3), name, INK))
    return "".join(parts) + "</g>"


@dataclass(frozen=True, slots=True)
class _View:
    centre: Point
    scale: float  # pixels to the metre

    @staticmethod
    def around(points: Sequence[Point]) -> _View:
        xs, ys = [p.real for p in points], [p.imag for p in points]
        needed = max(max(xs) - min(xs) + 20, (max(ys) - min(ys) + 12) * SIZE.real / SIZE.imag)
        scale = SIZE.real / min(max(needed, CLOSEST), CORNER.real + 2 * MARGIN)

        def middle(values: list[float], pixels: float, side: float) -> float:
            slack = max(0, side / 2 + MARGIN - pixels / scale / 2)
            return min(max((min(values) + max(values)) / 2, side / 2 - slack), side / 2 + slack)

        centre = Point(middle(xs, SIZE.real, CORNER.real), middle(ys, SIZE.imag, CORNER.imag))
        return _View(centre, scale)

    def pixel(self, point: Point) -> Point:
        """The right touchline, y = 0, is at the bottom."""
        return SIZE / 2 + (point - self.centre).conjugate() * self.scale


@dataclass(frozen=True, slots=True)
class _Disc:
    player: str | None
    at: Point
    stroke: Stroke  # the step that puts the player there
    ran_here: bool


def _discs(placed: Sequence[Stroke], view: _View) -> list[_Disc]:
    """One for each place that a player is in. Places a stride apart are one."""
    discs: list[_Disc] = []
    for stroke in placed:
        for n, (player, point) in enumerate(stroke.places()):
            disc = _Disc(player, view.pixel(point), stroke, bool(n) and stroke.moves_player)
            near = _disc_near(discs, player, disc.at)
            if near is None:
                discs.append(disc)
            elif near.stroke.status != "observed" == stroke.status:
                discs[discs.index(near)] = _Disc(player, near.at, stroke, near.ran_here)
    return discs


def _disc_near(discs: Sequence[_Disc], player: str | None, at: Point) -> _Disc | None:
    return next((d for d in discs if d.player == player and abs(d.at - at) < 2 * DISC), None)


def _trails(discs: Sequence[_Disc]) -> Iterator[list[Point]]:
    """How players got from one place to the next, where no step says."""
    for player in dict.fromkeys(disc.player for disc in discs if disc.player):
        for left, reached in pairwise(disc for disc in discs if disc.player == player):
            if not reached.ran_here:
                yield [left.at + (reached.at - left.at) * n / 8 for n in range(9)]


def _line(stroke: Stroke, view: _View, discs: Sequence[_Disc]) -> list[Point]:
    """Points from rim to rim. It bends to its left, so that a return does not hide a pass."""
    ends = [
        (disc.at if (disc := _disc_near(discs, who, view.pixel(point))) else view.pixel(point))
        for who, point in ((stroke.player, stroke.start), (stroke.finisher, stroke.end))
        if point is not None
    ]
    start, end = ends[0], ends[-1]
    length = abs(end - start)
    first, last = DISC + 1, length - (DISC + 2) * stroke.travels
    if last - first < 4:
        return [start]
    along = (end - start) / length
    bend = {"run": 0.16, "shot": 0, "carry": 0}.get(stroke.action, 0.05) * min(length, 160)
    count = math.ceil((last - first) / (2 if stroke.action == "carry" else 12))
    points = []
    for n in range(count + 1):
        gone = first + (last - first) * n / count
        aside = 4 * bend * gone / length * (1 - gone / length)
        if stroke.action == "carry" and last - gone > 12:
            aside = 2.5 * math.sin((gone - first) / 2)
        points.append(start + along * Point(gone, -aside))
    return points


def _pen(status: str, width: float = 2.2) -> str:
    return (
        f'fill="none" stroke="{COLOURS[status]}" stroke-width="{width:g}" '
        f'stroke-linecap="round" stroke-dasharray="{DASHES[status]}"'
    )


def _arrow(stroke: Stroke, points: Sequence[Point]) -> str:
    tip, heading = points[-1], points[-1] - points[-2]
    heading /= abs(heading)
    shaft = [point for point in points if abs(tip - point) > 7] + [tip - 7 * heading]
    head = (tip, tip - heading * Point(10, 4.5), tip - heading * Point(10, -4.5))
    width = {"shot": 4, "run": 1.5}.get(stroke.action, 2.2)
    return (
        f'<g class="{stroke.status}"><path d="M{_xy(*shaft)}" {_pen(stroke.status, width)}/>'
        f'<path d="M{_xy(*head)}z" fill="{COLOURS[stroke.status]}"/></g>'
    )


def _disc(disc: _Disc, names: Mapping[str, str]) -> str:
    """Solid where a player was seen, and hollow where not. An opponent is square."""
    name = names.get(disc.player or "", disc.player or "?")
    words = name.split() or ["?"]
    initials = words[0][0] + words[-1][0] if len(words) > 1 else name[: 1 + name.isdigit()]
    colour = COLOURS[disc.stroke.status]
    fill, ink = (colour, "#fff") if disc.stroke.status == "observed" else ("#fff", colour)
    return (
        f'<g transform="translate({_xy(disc.at)})"><title>{escaped(name)}</title>'
        f'<rect x="{-DISC}" y="{-DISC}" width="{2 * DISC}" height="{2 * DISC}" '
        f'rx="{2 if disc.stroke.opponent else DISC}" fill="{fill}" stroke="{colour}"/>'
        f'<text y="3.3" font-size="9" fill="{ink}">{escaped(initials)}</text></g>'
    )


@dataclass(slots=True)
class _Crowd:
    """What has been drawn, as circles, so that words can keep clear of it."""

    taken: list[tuple[Point, float]]

    def place(self, anchor: Point, width: float, gap: float) -> Point:
        """The middle of a line of text, on the side of the anchor with most room."""
        half = Point(width / 2, 7)
        near = [(p, r) for p, r in self.taken if abs(p - anchor) < width + gap + 2 * DISC]

        def spot(side: Point) -> Point:
            at = anchor + side * gap + Point(*map(_pushed, _pair(side), _pair(half)))
            return Point(*map(_kept_in, _pair(at), _pair(half), _pair(SIZE)))

        def overlap(at: Point) -> float:
            return sum(
                r
                for p, r in near
                if abs(p.imag - at.imag) < half.imag + r and abs(p.real - at.real) < half.real + r
            )

        best = min(map(spot, _AROUND), key=overlap)
        self.taken += [(best + x, 7) for x in range(5 - int(half.real), int(half.real) + 3, 10)]
        return best


def _pair(point: Point) -> tuple[float, float]:
    return point.real, point.imag


def _pushed(direction: float, distance: float) -> float:
    return round(direction) * distance


def _kept_in(middle: float, half: float, whole: float) -> float:
    return min(max(middle, half + 2), whole - half - 2)


def _text(at: Point, words: str, colour: str) -> str:
    return f'<text x="{at.real:.0f}" y="{at.imag + 4:.0f}" fill="{colour}">{escaped(words)}</text>'


def _short(text: str, most: int) -> str:
    return text if len(text) <= most else text[:most].rsplit(" ", 1)[0].rstrip(",") + "…"


def _xy(*points: Point) -> str:
    return " ".join(f"{point.real:.1f},{point.imag:.1f}" for point in points)
