"""A proof log, strictly read, and what a checker makes of it. Nothing here believes the log."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from copy import copy
from types import MappingProxyType
from typing import Any, NamedTuple, TypeVar

import msgspec

from docalc import limits
from docalc.errors import InputError
from docalc.language.declarations import read_plain_diagram
from docalc.language.plain import Claim, PlainReader
from docalc.language.work import WrittenIndependence
from docalc.proof_log.writing import FORMAT, VERSION
from docalc_rules.checker import Proof, ProofError
from docalc_rules.expressions import Expression, PolicyEffect, Term, subexpressions
from docalc_rules.forms import Forms
from docalc_rules.graph import CycleError
from docalc_rules.policies import planned_graph
from docalc_rules.premises import Assumption, StepError
from docalc_rules.symbols import Symbol

T = TypeVar("T")
_MEND = "Give a file that docalc wrote with --format json."


class Confirmed(NamedTuple):
    """What a checker found to be so. `reason` says what it checked.

    `proof` is what the kernel replayed. `shown` holds any further fields that the reader should
    see, such as the tables that a result is about.
    """

    reason: str
    claims: tuple[Claim | WrittenIndependence, ...] = ()
    proof: Proof = ()
    shown: Mapping[str, Any] = MappingProxyType({})


class Fields:
    """The JSON of a log of any version. A field is decoded only when it is asked for."""

    def __init__(self, text: str) -> None:
        if not isinstance(text, str):
            raise InputError(f"proof log: expected text, not {type(text).__name__}.")
        if len(text) > limits.LOG_BYTES:
            raise InputError(f"proof log: more than {limits.LOG_BYTES:,} characters.")
        self._raw = _decoded(text.removeprefix("\ufeff"), dict[str, msgspec.Raw], "")
        if not self.has("format"):
            raise InputError(
                "proof log: this JSON is no proof log. derive, verify and bound write one with "
                "--format json, unless --withhold keeps the steps out."
            )
        if self.field("format", str) != FORMAT:
            raise InputError(f"proof log: the format is not {FORMAT!r}. {_MEND}")

    def updated(self, changes: Mapping[str, object]) -> Fields:
        fields = copy(self)
        fields._raw = self._raw | {
            k: msgspec.Raw(msgspec.json.encode(v)) for k, v in changes.items()
        }
        return fields

    @property
    def version(self) -> int:
        return self.field("version", int)

    def has(self, name: str) -> bool:
        return name in self._raw and self._raw[name] != msgspec.Raw(b"null")

    def field(self, name: str, kind: type[T]) -> T:
        """The field as a value of `kind`, a type that msgspec knows. It must be there."""
        if not self.has(name):
            raise InputError(f"proof log: the field `{name}` is missing. {_MEND}")
        return _decoded(self._raw[name], kind, f"in `{name}`: ")

    def items(self, name: str, kind: type[T]) -> list[T]:
        """A list of values of `kind`, which is empty if the field is left out."""
        return self.field(name, list[kind]) if self.has(name) else []  # type: ignore[valid-type]


class Log:
    """The question of a log, with all its premises. Checkers ask for the evidence by field."""

    def __init__(self, fields: Fields) -> None:
        if fields.version != VERSION:
            raise InputError(
                f"proof log: this docalc reads versions up to {VERSION}, not {fields.version}. "
                "Use a release that is at least as new as the log."
            )
        self.has, self.field, self.items = fields.has, fields.field, fields.items
        self.verdict = self.field("verdict", str)
        self.diagram = _premise("graph", read_plain_diagram, self.field("graph", str))
        self._reader = PlainReader(self.diagram.graph.index)
        self._forms = Forms(self.diagram.premises())
        self._expressions: dict[str, Expression] = {}

        assumed = tuple(_premise("assume", self._assumption, t) for t in self.items("assume", str))
        self.premises = self.diagram.premises(assumed)
        self.data = tuple(_premise("data", self._source, t) for t in self.field("data", list[str]))
        self.query = self._optional("query", self._formula)
        self.claim = self._optional("claim", self._claim)
        if (self.query is None) == (self.claim is None):
            raise InputError(f"proof log: it needs either a query or a claim. {_MEND}")

    def asked(self) -> Expression:
        if self.query is None:
            raise ProofError(f"the verdict {self.verdict!r} needs a query")
        return self.query

    def expression(self, text: str, place: str) -> Expression:
        """A formula of the evidence. One that cannot be read is a flaw in the proof."""
        if (found := self._expressions.get(text)) is None:
            try:
                found = self._expressions[text] = self._reader.expression(text)
            except InputError as error:
                raise ProofError(f"{place}: {error}") from None
        return found

    def _optional(self, name: str, read: Callable[[str], T]) -> T | None:
        return _premise(name, read, self.field(name, str)) if self.has(name) else None

    def _formula(self, text: str) -> Expression:
        return self._well_formed(self._reader.expression(text))

    def _well_formed(self, formula: Expression) -> Expression:
        self._forms.check(formula)
        try:
            for part in subexpressions(formula):
                if isinstance(part, PolicyEffect):
                    planned_graph(self.diagram.graph, part)
        except CycleError as error:
            raise InputError(f"the policies close the cycle {error}") from None
        return formula

    def _source(self, text: str) -> Term:
        term = self._formula(text)
        if not (isinstance(term, Term) and term.is_ordinary):
            raise InputError(f"{term} is not a distribution that data can give.")
        return term

    def _claim(self, text: str) -> Claim | WrittenIndependence:
        claim = self._reader.claim(text)
        if isinstance(claim, WrittenIndependence):
            self._forms.check(Term(claim.left | claim.right | claim.given))
        else:
            self._well_formed(claim.left)
            self._well_formed(claim.right)
        return claim

    def _assumption(self, text: str) -> Assumption:
        assumption = self._reader.assumption(text)
        left, right = assumption.left, assumption.right
        self._forms.check(Term(frozenset([left, right])))
        own_constant = right == Symbol(left.name, value=right.value)
        if left.value or left.primes or right.primes or (right.value and not own_constant):
            raise InputError(f"{assumption} must compare a variable with another or a value.")
        return assumption


def _premise(name: str, read: Callable[[str], T], text: str) -> T:
    """A question that cannot be read leaves nothing to give a verdict on."""
    try:
        return read(text)
    except (InputError, StepError) as error:
        raise InputError(f"proof log: in `{name}`: {str(error).rstrip('.')}.") from None


def _decoded(text: str | msgspec.Raw, kind: type[T], place: str) -> T:
    try:
        return msgspec.json.decode(text, type=kind)
    except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
        raise InputError(f"proof log: {place}{error}. {_MEND}") from None
