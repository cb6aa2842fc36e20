"""Learning a knowledge base's numbers from events, and scoring it against labels."""

from abduce.learning.fitting import Fit, fit
from abduce.learning.scoring import Score, score

__all__ = ["Fit", "Score", "fit", "score"]
