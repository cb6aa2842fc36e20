"""Actions from raw positions.

Frames become touches of the ball (`touches`), and `propositions` about them combine into actions
`on_ball` and `off_ball`. The `tracker` puts those in order and into possessions.
"""

from abduce.soccer.tracking.tracker import Tracker

__all__ = ["Tracker"]
