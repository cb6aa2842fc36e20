"""The recogniser that users hold."""

from abduce.recognition.recogniser import Recogniser


class Recognizer(Recogniser):
    """Takes events in time order, and says at any moment which tactics they suggest."""
