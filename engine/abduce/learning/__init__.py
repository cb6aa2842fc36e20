"""Learning a knowledge base's numbers from events, and scoring it against labels."""

from abduce.learning.fitting import Fit, fit

__all__ = ["Fit", "fit"]
