"""Whatever is typed, a reader gives a well-formed result or an InputError, and drops nothing."""

import re
from contextlib import suppress
from itertools import product

import pytest
from hypothesis import given, settings

from docalc import InputError
from docalc.language.plain import PlainReader
from docalc.reading.derivations.worked import read_worked
from docalc.reading.formulas.whole import read_formula, read_names
from docalc.reading.graphs.reader import read_graph
from docalc.reading.problems import read_assumptions, read_data
from docalc_rules.forms import Forms
from docalc_rules.rewriting import canonical
from oracles.discrete import seeds

GRAPH = read_graph(
    'X [binary, exposure]; M [recorded="R=1"]; R; Z -> X -> M -> Y; X -> Y; W1 -> Y; Z <-> Y'
)
CLAIMS = [
    "P(Y | do(X)) = P(Y | X)",
    "P(Y | do(X)) = sum_{Z} P(Y | X, Z) P(Z)",
    "E[Y[X=1]] - E[Y[X=0]] <= sum_{Z} (E[Y | X=1, Z] - E[Y | X=0, Z]) P(Z) / 2",
    r"P_x(y) = \sum_z P(z \mid x) \sum_{x'} \frac{P(y, x', z)}{P(z | x')}",
    r"$\mathbb{E}[Y(1) - Y(0) \mid X=1] = E\left[E[Y | X=1, Z] \right]$",
    r"E[Y^x] = E[I(X=x) Y / P(X=x | Z)]",
    "P(y | do(x))\n  = sum_z P(y | do(x), z) P(z)\n  = P(y | x)",
    r"\begin{align} p(y|\hat x) &= \int p(y|x,z) p(z) dz \\ &= p(y, w_1) \end{align}",
    "NDE = E[Y_{1, M_0}] - E[Y_0] = P(y)",
    "P(Y | do(X = g(Z))) = sum_{X, Z} [X = g(Z)] P(Y | X, Z) P(Z)",
    "Y_x ⊥ X | Z",
]
SCRAPS = [
    *CLAIMS,
    r"P(X_{Z=1} > X_{Z=0} | \tilde m) \sum_{k=0}^{2} P(Y=k) \sum_i P(z_i)",
    r"P(y) = E_Z E[Y | x, Z] + P_m(y, x) E_{z \sim P(z|x)}[P(y|z)]",
    r"P(Y | do(X ~ q(Z), M + 1)) q(x | z) P^*(y) P_m(y | x) p(m*, r) X[Z=1] >= X[Z=0] = 0",
    r"[rule 2: (Y _||_ X | Z)_{G_{\underline X}} in G cut into X] \overset{R2}{=} \tag{1} && # by",
    "\nLet S1 = {Z, X}.\n- So, since $$ \\text{not} (1) ≠ \\newcommand{\\a}{P(y)} \\a \\\\ \n\n",
]
SPLICED = [
    "P(M)",
    "P(m | z)",
    "E[Z]",
    "2",
    "0.5",
    "+",
    "-",
    "*",
    "/",
    "^",
    "<",
    "≈",
    "(1-p)",
    "(1 - 3)",
]


def pieces(text):
    return re.findall(
        r"\\(?:begin|end|mathbb)\{\w+\}|\\left.|\\right.|\\?\w+|\\\\|<=|.", text, re.DOTALL
    )


def read(text):
    work = read_worked(text, GRAPH)
    chains = [(c.left, [(line.relation, line.formula) for line in c.lines]) for c in work.chains]
    return chains, [claim.independence for claim in work.independences], work.skipped


def says_nothing(before, spliced, after):
    """A * between two factors, a bullet, or the ^ of x^' and Y^(1) leaves a formula as it was."""
    if spliced == "^":
        return after.startswith(("'", "(0)", "(1)"))
    opens_line = not before.rpartition("\n")[2].strip()
    is_bullet = opens_line and (spliced in "*+" or (spliced == "-" and after.lstrip()[0] in "=$Y"))
    is_product = re.search(r"[\w)\]}]\s*$", before) and re.match(r"\s*[\w\\([]", after)
    return is_bullet or (spliced == "*" and is_product)


@pytest.mark.parametrize("claim", CLAIMS)
def test_what_is_spliced_into_a_claim_changes_it_or_is_refused(claim):
    meant, parts, unnoticed = read(claim), pieces(claim), []
    for at, spliced in product(range(len(parts) + 1), SPLICED):
        before, after = "".join(parts[:at]), "".join(parts[at:])
        with suppress(InputError):
            if read(text := f"{before} {spliced} {after}") == meant:
                unnoticed += [] if says_nothing(before, spliced, after) else [text]
    assert not unnoticed, "\n".join(unnoticed)


def mutated(draw, text):
    parts = pieces(text)
    for _ in range(draw.randint(0, 3)):
        at = draw.randint(0, len(parts))
        donor = [*pieces(draw.choice(SCRAPS)), chr(draw.randrange(0x3000)), "\ud800"]
        start = draw.randrange(len(donor))
        parts[at : at + draw.choice([0, 0, 1, 2, 99])] = donor[
            start : start + draw.choice([0, 1, 1, 3, 12])
        ]
    return "".join(parts)


def assert_sound(formula):
    Forms(GRAPH.premises()).check(formula)
    echoed = PlainReader(GRAPH.graph.index).expression(str(formula))
    assert str(canonical(echoed, {})) == str(canonical(formula, {}))


def fuzz(draw):
    text = mutated(draw, "\n".join(draw.sample(SCRAPS, draw.choice([1, 1, 1, 2]))))
    with suppress(InputError):
        for chain in read_worked(text, GRAPH).chains:
            for formula in (chain.left, *(line.formula for line in chain.lines)):
                assert_sound(formula)
    part = draw.choice(re.split(r" = |(?<=[)\]]) (?=[A-Zp\\])", text))
    for reader in (read_data, read_names, read_assumptions):
        with suppress(InputError):
            reader(GRAPH, part)
    with suppress(InputError):
        assert_sound(read_formula(part, GRAPH))


@settings(max_examples=40)
@given(seeds)
def test_mutated_input(draw):
    for _ in range(40):
        fuzz(draw)


@pytest.mark.parametrize("claim", CLAIMS)
def test_empty_quotes_anywhere_are_read_or_refused(claim):
    meant, parts = read(claim), pieces(claim)
    for at in range(len(parts) + 1):
        with suppress(InputError):
            chains, *_ = read("".join([*parts[:at], '""', *parts[at:]]))
            assert len(chains) <= len(meant[0])


@pytest.mark.parametrize("text", ["P(Y || M^X=1)", r"P(Y | \hat{M}_{X}')", "P(Y | hat(M_X=1))"])
def test_no_spelling_of_an_action_has_both_a_world_and_a_value(text):
    with pytest.raises(InputError, match="but not both"):
        read_formula(text, GRAPH)
