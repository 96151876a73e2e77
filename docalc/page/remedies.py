"""What the page adds to an answer that has no formula: bounds, and repairs."""

from __future__ import annotations

from dataclasses import replace

from docalc.commands.bounding.bound import bound
from docalc.commands.repair import repair
from docalc.errors import InputError
from docalc.language.marks import BINARY
from docalc.page.form import Form, button
from docalc.rendering.blocks import Block, Heading, Paragraph, Picture
from docalc_rules.rewriting import free
from docalc_rules.symbols import Symbol
from docalc_search.algebra import renamed


def bounds(form: Form) -> list[Block]:
    """The bounds on the query. Raises InputError if, as it stands, it has none."""
    problem = form.problem()
    found = bound(problem.diagram, str(problem.query), form.data_terms, assume=form.assumptions)
    return [Heading("Bounds"), *found.present(form.style)]


def repairs(form: Form) -> list[Block]:
    """The repairs of the query. Raises InputError if `repair` does not take it."""
    problem = form.problem()
    found = repair(problem.diagram, str(problem.query), form.data_terms)
    return [Heading("Repairs"), Picture(problem.diagram, hidden=True), *found.present_repairs()]


def bounds_html(form: Form) -> str:
    """The bounds or, where the question leaves values open, a button that settles them."""
    try:
        return form.html(bounds(form))
    except InputError as error:
        offer = _offer_values(form)
        said = "Bounds are on one number, and need all the values of each variable."
        why = Paragraph([said if offer else _none("There are none", error)])
        return form.html([Heading("Bounds"), why]) + offer


def repairs_html(form: Form) -> str:
    try:
        return form.html(repairs(form))
    except InputError as error:
        return form.html([Heading("Repairs"), Paragraph([_none("None were sought", error)])])


def _none(opening: str, error: InputError) -> str:
    return f"{opening}: {str(error).partition(': ')[2]}"


def _offer_values(form: Form) -> str:
    """The button, if any value is open. It puts Y at its last value, and Y' at its first."""
    problem = form.problem()
    diagram = problem.diagram
    values = {**dict.fromkeys(diagram.observed, BINARY), **diagram.values}
    fixed = {
        symbol: Symbol(
            symbol.name, value=values.get(symbol.name, BINARY)[0 if symbol.primes else -1]
        )
        for symbol in free(problem.query)
        if not symbol.value
    }
    if not fixed and values == diagram.values:
        return ""
    query = renamed(problem.query, fixed)
    changes = {"graph": str(replace(diagram, values=values)), "query": str(query)}
    label = "Bound " + form.writer([Picture(diagram), Paragraph([query])]).prose([query])
    if values != diagram.values:
        label += ", with binary variables"
    return f'<div class="row">{button(label, changes)}</div>'
