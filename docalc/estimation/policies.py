"""The user's rules for the policies in a query, as chances of each action."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from numbers import Real

from docalc.errors import InputError
from docalc.language.samples import PolicyFunction, Variable, label_of, rule_name
from docalc_rules.expressions import Policy
from docalc_rules.symbols import Symbol

Chances = Mapping[int, float | Fraction]
_ROUNDING = 1e-6


class Policies:
    """Calls each rule once for each combination of its inputs, and checks what it returns."""

    def __init__(
        self, rules: Mapping[tuple[str, str], PolicyFunction], variables: Mapping[str, Variable]
    ) -> None:
        self._rules, self._variables = rules, variables
        self._found: dict[tuple[tuple[str, str], tuple[int, ...]], Chances] = {}

    def chance(self, policy: Policy, codes: Sequence[int]) -> float | Fraction:
        """`codes` are the target's and then the inputs'."""
        key = rule_name(policy), tuple(codes[1:])
        if key not in self._found:
            self._found[key] = self._chances(policy, codes[1:])
        return self._found[key].get(codes[0], 0)

    def _chances(self, policy: Policy, codes: Sequence[int]) -> Chances:
        inputs = [self._variables[symbol.name] for symbol in policy.inputs]
        values = [variable.values[code] for variable, code in zip(inputs, codes, strict=True)]
        picked = self._rules[rule_name(policy)](values)
        target = self._variables[policy.target.name]
        seeing = ", ".join(
            str(Symbol(variable.name, 0, label_of(value)))
            for variable, value in zip(inputs, values, strict=True)
        )
        place = f"policy: {policy.function}" + (f", at {seeing}," if seeing else "")
        if not isinstance(picked, Mapping):
            if policy.stochastic and isinstance(picked, float) and not picked.is_integer():
                raise InputError(
                    f"{place} gives {picked}. Return the chance of each action, as in "
                    f"{{0: {1 - picked:g}, 1: {picked:g}}}."
                )
            picked = {picked: 1}
        chances = picked.values()
        if not all(isinstance(p, Real) and not p < 0 for p in chances) or not (
            abs(sum(chances) - 1) <= _ROUNDING
        ):
            raise InputError(f"{place} gives {picked}, which are no chances that add up to 1.")
        found: dict[int, float | Fraction] = {}
        for action, chance in picked.items():
            if (code := target.find(action)) is not None:
                found[code] = found.get(code, 0) + chance
            elif chance:
                raise InputError(
                    f"{place} picks {action!r}, but no row has that value of {target.name!r}. "
                    f"The values are {target.listing()}."
                )
        if len([p for p in found.values() if p]) > 1 and not policy.stochastic:
            raise InputError(
                f"{place} picks at random. Write that as do({policy.target.name} ~ P*(...))."
            )
        return found
