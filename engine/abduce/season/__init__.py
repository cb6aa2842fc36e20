"""Many matches at once: scanning them, and tables, clips and a report of what was found."""

from abduce.season.occurrences import Match, Occurrence
from abduce.season.results import Season
from abduce.season.scanning import scan
from abduce.season.tables import Table

__all__ = ["Match", "Occurrence", "Season", "Table", "scan"]
