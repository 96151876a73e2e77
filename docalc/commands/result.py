"""What every result can do."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

from docalc_rules.separation import Separation

if TYPE_CHECKING:
    from docalc.rendering.blocks import Block, Style


class Result(ABC):
    """An answer: a verdict, its JSON, and one presentation that every format draws."""

    verdict: str

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """The fields of the JSON form."""

    @abstractmethod
    def present(self, style: Style) -> list[Block]:
        """What to show a reader."""

    def to_json(self) -> str:
        import json

        return json.dumps(self.to_dict(), indent=2, ensure_ascii=False)

    def to_text(self, **style: Any) -> str:
        return self._render("text", style)

    def to_latex(self, **style: Any) -> str:
        return self._render("latex", style)

    def to_markdown(self, **style: Any) -> str:
        return self._render("markdown", style)

    def to_html(self, **style: Any) -> str:
        return self._render("html", style)

    def _render(self, form: str, style: dict[str, Any]) -> str:
        from docalc.rendering.formats import render, style_for

        chosen = style_for(form, **style)
        return render(self.present(chosen), form, chosen)

    def _repr_html_(self) -> str:
        return self.to_html(standalone=False)

    def __str__(self) -> str:
        return self.to_text()

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.verdict}>"


def separation_fields(claim: Separation) -> dict[str, list[str]]:
    return {role: sorted(nodes) for role, nodes in claim._asdict().items()}


def condition_json(needs: object) -> object:
    """A step's side condition in JSON: a d-separation by its sets, and any other as text."""
    return separation_fields(needs) if isinstance(needs, Separation) else str(needs)
