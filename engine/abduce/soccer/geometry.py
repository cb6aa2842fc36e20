"""The pitch that every soccer event is on, in metres.

The acting team attacks towards x = 105, and its right touchline is at y = 0. As one number, a place
is `x + y * 1j`.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from abduce.errors import Error

LENGTH, WIDTH = 105, 68
BOX_DEPTH, BOX_WIDTH = 16.5, 40.32
CENTRE = complex(LENGTH / 2, WIDTH / 2)
GOAL = complex(LENGTH, WIDTH / 2)
POST, BAR = 3.66, 2.44  # from the middle of the goal, and above the ground
MARGIN = 4  # beyond the lines, where players still go


def beyond(place: complex) -> float:
    """How far a place is outside the pitch; negative inside it."""
    return max(abs(place.real - LENGTH / 2) - LENGTH / 2, abs(place.imag - WIDTH / 2) - WIDTH / 2)


class Scale(NamedTuple):
    """From a source's coordinates to the pitch's. It takes NumPy arrays too."""

    length: float = LENGTH
    width: float = WIDTH  # negative where y grows towards the right touchline
    left: float = 0.0  # the coordinates of the corner at (0, 0)
    bottom: float = 0.0

    @classmethod
    def of(cls, pitch: Sequence[float] | None, centred: bool) -> Scale:
        try:
            length, width = map(float, (LENGTH, WIDTH) if pitch is None else pitch)
        except (TypeError, ValueError):
            length = width = 0
        if not (0 < length < math.inf and 0 < width < math.inf):
            raise Error(f"`pitch` is a length and a width above 0, not {pitch!r:.60}")
        return cls(length, width, -length / 2 * centred, -width / 2 * centred)

    def place(self, x: Any, y: Any) -> Any:
        return (x - self.left) * (LENGTH / self.length) + (y - self.bottom) * (
            WIDTH / self.width * 1j
        )


def scale_for(
    name: str, xs: Sequence[float], ys: Sequence[float], pitch: Sequence[float] | None, crowd: bool
) -> Scale:
    """The scale of a file with these coordinates, whose origin is a corner or the centre.

    They are refused unless they fit the pitch: in another unit they would give wrong actions or
    none, and look like a dull match. A `crowd` is enough positions to cover much of the pitch.
    """
    scale = Scale.of(pitch, centred=False)
    if not xs:
        return scale
    (x0, x1), (y0, y1) = _bulk(xs), _bulk(ys)
    scale = Scale.of(pitch, centred=x0 < -scale.length / 10 or y0 < -scale.width / 10)
    low, high = scale.place(x0, y0), scale.place(x1, y1)
    extent = high - low
    tiny = abs(high - scale.place(0, 0)) < 1.6 and abs(extent) > 0
    small = pitch is None and extent.real < 35 and extent.imag < 25  # as in RoboCup 3D
    cramped = small and (crowd or scale.left < 0)
    if max(beyond(low), beyond(high)) > MARGIN or tiny or cramped:
        size = "metres on a 105 × 68 pitch" if pitch is None else "on a pitch of the size given"
        raise Error(
            f"the positions in {name} are not {size}: x runs from {x0:g} to {x1:g}, "
            f"and y from {y0:g} to {y1:g}",
            hint="give the pitch's size in the file's units, as in `abduce events FILE --pitch "
            "120x80`, or `read_events(FILE, pitch=(120, 80))`",
        )
    return scale


def _bulk(values: Sequence[float]) -> tuple[float, float]:
    """The range without its outer fiftieths: trackers have their wild moments."""
    ordered, outer = sorted(values), len(values) // 50
    return ordered[outer], ordered[-1 - outer]
