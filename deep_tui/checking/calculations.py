"""A calculation may bring in no figure of its own: each must stand in the evidence that it cites."""

import ast
import math
from collections.abc import Mapping

from deep_tui.checking.figures import find_figures, plain
from deep_tui.errors import SourceError
from deep_tui.session.records import Evidence, Record

_CONSTANTS = {*range(13), 0.5, 24, 52, 60, 365, 365.25, 1024, 3600, 8760, *(10.0**power for power in range(-9, 16))}


class Input(Record):
    name: str
    value: float
    evidence_id: str


class Calculation(Record):
    what: str
    unit: str
    inputs: list[Input]
    code: str

    @property
    def program(self) -> str:
        return "\n".join([*(f"{each.name} = {each.value:.15g}" for each in self.inputs), self.code])

    def check(self, evidence: Mapping[str, Evidence]) -> None:
        """Raises a SourceError that tells the model what to mend."""
        try:
            nodes = list(ast.walk(ast.parse(self.code)))
        except (SyntaxError, ValueError, RecursionError) as error:
            raise SourceError(f"Refused: the code is not Python ({error}).") from None
        if not self.inputs or not self.what:
            raise SourceError("Refused: it must say what it works out, and take its inputs from the quotes.")
        used = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}
        cited: list[float] = []
        for each in self.inputs:
            quoted = evidence.get(each.evidence_id)
            if not quoted or not _among(each.value, _values(quoted.quote)):
                raise SourceError(f"Refused: {each.name} = {each.value:.15g} is not in the quote given for it.")
            if each.name not in used:
                raise SourceError(f"Refused: the code does not use {each.name}.")
            cited += _values("\n".join([quoted.quote, quoted.table_header, *quoted.headings]))
        literals = [str(node.value) for node in nodes if isinstance(node, ast.Constant)]
        for text, known in ((" ; ".join(literals), [*cited, *_CONSTANTS]), (f"{self.what} ; {self.unit}", cited)):
            for figure in find_figures(plain(text)):
                if figure.digits and not _among(figure.value, known):
                    raise SourceError(f"Refused: the figure {figure.text} is in none of the quotes that it cites.")


def _values(text: str) -> list[float]:
    """ "3.2 million" may be taken as 3.2 or as 3200000."""
    return [value for figure in find_figures(plain(text)) for value in (figure.value, figure.value / figure.scale)]


def _among(value: float, known: list[float]) -> bool:
    return any(math.isclose(value, other) for other in known)
