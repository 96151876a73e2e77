"""What a reader sees of a model: its tables, and the values that expressions have in it."""

from __future__ import annotations

from collections.abc import Container, Iterable, Sequence
from fractions import Fraction

from docalc.models.discrete import FalsifyingModel, Model, Node, States, roughly, rows_of
from docalc.rendering import prose
from docalc.rendering.blocks import Block, Inline, Paragraph, Table
from docalc_rules.expressions import Expression, Term, terms
from docalc_rules.graph import Graph
from docalc_rules.symbols import Symbol, has_worlds

_COUPLING = (
    " Each node draws one number between 0 and 1, the same in every world, and takes the first "
    "state at which the running total of its row exceeds that number."
)
_MOST_ROWS = 400
_LONGEST = 10**24  # A fraction with a larger denominator tells a reader less than its decimals.


def present_example(
    example: FalsifyingModel, graph: Graph, sides: Iterable[Expression]
) -> list[Block]:
    """The model that refutes a claim about `graph`, with the values of the claim's `sides`."""
    model = example.model
    left, right = told_apart(example.left, example.right)
    parts: list[Inline] = ["In the model below", *at_states(example.at)]
    parts.append(f", the left side is {left} and the right side is {right}.")
    parts.append(legend(model, graph.index, sides))
    if any(len(node.states) == 1 for node in model.nodes):
        parts.append(" Variables with no table are constants.")
    varying = [node for node in model.nodes if len(node.states) > 1]
    tables = [table_of([node], model.states()) for node in varying]
    return [Paragraph(parts), *if_readable(tables), *policy_tables(model)]


def at_states(at: Sequence[Symbol]) -> list[Inline]:
    return [", at ", *prose.listed(at, ", ")] if at else []


def told_apart(one: Fraction, other: Fraction) -> tuple[str, str]:
    """Two different values: as fractions if they are short, or else with enough decimals."""
    if max(one.denominator, other.denominator) < _LONGEST:
        return str(one), str(other)
    return (
        f"about {roughly(one)}",
        f"{'more' if one < other else 'less'} by {roughly(abs(other - one), 3)}",
    )


def legend(model: Model, observed: Container[str], about: Iterable[Expression]) -> str:
    """What the nodes that the graph lacks stand for, and how the worlds are tied together."""
    hidden = [node.name for node in model.nodes if node.name not in observed]
    text = ""
    if hidden:
        causes = "are latent causes" if hidden[1:] else "is a latent cause"
        text = f" Here {', '.join(hidden)} {causes}."
    if any(_spans_worlds(term) for expression in about for term in terms(expression)):
        text += _COUPLING
    return text


def _spans_worlds(term: Term) -> bool:
    worlds = {event.world for event in term.symbols}
    return len(worlds) > 1 or any(map(has_worlds, worlds))


def if_readable(tables: Sequence[Table]) -> list[Block]:
    """The tables, unless they are too long for anyone to read."""
    rows = sum(len(table.rows) for table in tables)
    if rows > _MOST_ROWS:
        return [Paragraph([f"The tables have {rows:,} rows. They are in the JSON."])]
    return [*tables]


def table_of(versions: Sequence[Node], states: States) -> Table:
    """One node's table, or its tables in two models side by side. Of two states, one will do."""
    node = versions[0]
    shown = slice(1 if len(node.states) == 2 else 0, None)
    titles = [f"P({node.name}={label})" for label in node.states[shown]]
    if len(versions) > 1:
        titles = [f"{title} in model {k}" for k in range(1, len(versions) + 1) for title in titles]
    rows = [
        [*causes.values(), *(str(chance) for row in chances for chance in row[shown])]
        for causes, *chances in zip(
            rows_of(node, states), *(v.chances() for v in versions), strict=True
        )
    ]
    return Table([*node.parents, *titles], rows)


def policy_tables(model: Model) -> list[Block]:
    tables: list[Block] = []
    for policy in model.policies:
        titles = [f"Chance of {label} under {policy.name}" for label in policy.states]
        pairs = zip(rows_of(policy, model.states()), policy.chances(), strict=True)
        rows = [[*inputs.values(), *map(str, chances)] for inputs, chances in pairs]
        tables.append(Table([*policy.parents, *titles], rows))
    return tables
