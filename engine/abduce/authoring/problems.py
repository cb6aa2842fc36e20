"""What `abduce check` finds."""

from __future__ import annotations

from typing import NamedTuple

from abduce.errors import Error, Span


class Problem(NamedTuple):
    """An error keeps the knowledge base from being used. A warning has a `code` that names it."""

    code: str
    message: str
    span: Span
    hint: str | None = None

    @property
    def severity(self) -> str:
        return "error" if self.code == "error" else "warning"

    @property
    def replacement(self) -> str | None:
        """What to write in place of the span, if the hint names one word for another."""
        opening, _, rest = (self.hint or "").partition("`")
        word = self.span.text.strip("'").isidentifier()
        return rest.removesuffix("`?") if word and opening == "did you mean " else None

    def __str__(self) -> str:
        label = "error" if self.code == "error" else f"warning[{self.code}]"
        return f"{label}: {Error(self.message, self.span, self.hint)}"
