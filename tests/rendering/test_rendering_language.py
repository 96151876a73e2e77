"""Means, worlds, populations, contexts and bounds: printed as books print them, and read back."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import docalc
from docalc.language.plain import PlainReader
from docalc.reading.derivations.worked import read_worked
from docalc.rendering import draw
from docalc.rendering.blocks import Equation, Extreme, Paragraph, Picture, Style
from docalc.rendering.proofs import present_proof
from docalc.rendering.prose import listed
from docalc_rules.checker import Lemma, Step
from docalc_rules.expressions import product
from docalc_rules.rewriting import canonical, same
from docalc_rules.separation import Path
from oracles.pages import ODD_NAMES, Blocks, every_kind

CONFOUNDED = "Z -> X -> Y; Z -> Y"
TRANSPORT = f"{CONFOUNDED}; X <-> Y; S [population]; S -> Z"
CONTEXT = 'A -> X -> Y; U [latent]; U -> X [absent="A=0"]; U -> Y'
QUESTIONS = [
    (CONFOUNDED, "E[Y[X=1]] - E[Y[X=0]]"),
    (CONFOUNDED, "P(Y[X=1]=1) / P(Y[X=0]=1)"),
    (CONFOUNDED, "P(Y | do(X = g(Z)))"),
    (CONFOUNDED, "E[Y | do(X ~ P*(X | Z))]"),
    ("W1 -> Age -> Y1; W1 -> Y1", "P(Y1[Age] | Age')"),
    ("X -> M -> Y; X -> Y; C -> M; C -> Y", "E[Y[X=1, M[X=0]]] - E[Y[X=0]]"),
    ("X [binary]; X -> Y; X <-> Y", "E[Y[X=0] | X=1]", ["P(X, Y)", "P(Y | do(X))"]),
    (TRANSPORT, "E[Y | do(X), S]", ["P(Y, Z | do(X))", "P(X, Y, Z | S)"]),
    (CONTEXT, "P(Y | do(X), A=0)"),
    ('X -> Y; X -> R_Y; Y [recorded="R_Y=1"]', "P(Y)"),
]
STYLES = [{}, {"lower_case": True, "notation": "subscript", "detail": "folded", "width": 200}]


def read(text, graph):
    return PlainReader(docalc.read_graph(graph).graph.index).expression(text)


@pytest.mark.parametrize(
    ("graph", "plain", "tex"),
    [
        (CONFOUNDED, "E[Y[X=1] | Z] - 2 E[Y[X]]", r"E[Y_{X{=}1} \mid z] - 2 E[Y_{x}]"),
        (CONFOUNDED, "P(Y[X, Z[X']])", "P(y_{x, Z_{x'}})"),
        ("X -> Y1", "P(Y1[X])", "P(y_{1}^{x})"),
        ("X -> R; R_X", "P(R[X], R_X=1)", "P(r^{x}, R_{X}{=}1)"),
        (TRANSPORT, "P(Y | S_Z=1, Z) E[Y | S_Z=1]", r"P^{\ast}(y \mid z) E^{\ast}[Y]"),
        (TRANSPORT, "P*(X) P(Y | S_Z=1)", r"P^{\ast}(x) P^{S}(y)"),
        (f"{TRANSPORT}; T [population]; T -> X", "P(Y | T_X=1)", "P^{T}(y)"),
        (f"{TRANSPORT}; S -> Y", "P(Y | S_Z=1)", r"P(y \mid S_{Z}{=}1)"),
    ],
)
def test_tex_is_as_in_books(graph, plain, tex):
    shown = Blocks(Picture(docalc.read_graph(graph), hidden=True), Paragraph([read(plain, graph)]))
    assert shown.to_markdown(lower_case=True).splitlines()[0] == f"${tex}$"
    assert str(shown).splitlines()[0] == plain


@pytest.mark.parametrize("question", QUESTIONS)
def test_a_handout_has_no_plain_notation_and_no_remarks_on_the_search(question):
    result = docalc.derive(*question)
    for page in (result.to_latex(), result.to_markdown(), result.to_html().partition("<main")[2]):
        words = re.sub(r"<[^>]*>", "", page)
        assert not re.search(r"[XYM1]\[[A-Z]|S_\{?Z\}?\{?=|Guide|ID agrees", words)


def test_remarks_are_for_text_unless_the_reader_chooses():
    result = docalc.derive(CONFOUNDED, "P(Y | do(X))")
    assert "Guide" in str(result) and "Guide" in result.to_latex(handout=False)
    assert "Guide" not in result.to_text(handout=True)


@pytest.mark.parametrize("question", QUESTIONS)
@pytest.mark.parametrize("form", ["text", "latex", "markdown"])
def test_verify_proves_what_derive_prints(question, form):
    result = docalc.derive(*question)
    for style in STYLES:
        assert (
            docalc.verify(question[0], getattr(result, f"to_{form}")(**style)).verdict == "proved"
        )


@settings(max_examples=40)
@given(
    st.sampled_from([("W", "Z", "X", "Y"), *ODD_NAMES]),
    st.sampled_from(["text", "latex", "markdown"]),
    st.sampled_from(STYLES),
)
def test_every_kind_of_formula_reads_back(names, form, style):
    first, *kinds = every_kind(names)
    printed = getattr(Blocks(*(Equation(first, kind) for kind in kinds)), f"to_{form}")(**style)
    w, z, x, y = names
    graph = [(z, x), (x, y), (w, y)]
    chains = read_worked(printed, docalc.read_graph(graph)).chains
    for chain, kind in zip(chains, kinds, strict=True):
        assert same(canonical(chain.lines[0].formula, {}), canonical(kind, {}))


def test_the_last_line_is_the_lemmas_own_right_side():
    premises = docalc.read_graph(CONFOUNDED).premises()
    joint, first, second = (read(text, CONFOUNDED) for text in ("P(X, Z)", "P(Z)", "P(X | Z)"))
    step, stated = Step("chain rule", joint, product([first, second])), product([second, first])
    [chain] = present_proof(premises, (Lemma(joint, (step,), stated),), Style())
    assert chain.lines[-1].formula == stated


def test_a_step_in_a_context_names_and_fades_the_absent_edge():
    result = docalc.derive(CONTEXT, "P(Y | do(X), A=0)")
    assert "[rule 2: Y _||_ X | A in G cut out of X without U -> X]" in str(result)
    page = result.to_html()
    assert page.count('<g data-m="c">') == 2 and page.count(">A=0</text>") == 2


def test_a_picture_says_where_a_node_is_recorded():
    image = draw(docalc.read_graph('X -> Y; X -> R; Y [recorded="R=1"]'))
    assert ">seen if R=1</text>" in image and image.count('rx="2"') == 1


def test_a_path_across_worlds_has_subscripts():
    path = Paragraph([Path(("Y[X=1]", "Z", "X"), ("<-", "->"))])
    shown = Blocks(Picture(docalc.read_graph(CONFOUNDED)), path)
    assert shown.to_markdown() == r"$Y_{X{=}1} \leftarrow Z \rightarrow X$"


def test_deeply_nested_ratios_are_printed():
    plain = "1 / (sum_{X} " * 40 + "P(X)" + ")" * 40
    shown = Blocks(Paragraph([read(plain, CONFOUNDED)]))
    assert str(shown) == plain
    assert shown.to_latex().count(r"\sum") == shown.to_html().count("∑") == 40


def test_a_bound_has_a_row_for_each_option():
    query, *options = (read(text, CONFOUNDED) for text in ("P(Y[X])", "P(X, Y)", "P(Y) - 1"))
    bounds = Blocks(
        Equation(query, Extreme("max", options), ">="),
        Equation(query, Extreme("min", options[:1]), "<="),
    )
    assert [" ".join(row.split()) for row in str(bounds).splitlines() if row] == [
        "P(Y[X])",
        ">= max{P(X, Y),",
        "P(Y) - 1}",
        "P(Y[X]) <= P(X, Y)",
    ]
    assert r"&\geq \max\Bigl\lbrace P(X, Y), \\" in bounds.to_latex()


def test_signs_of_docalcs_own_are_explained_only_where_they_are_shown():
    transported = docalc.derive(TRANSPORT, "P*(Y | do(X))", ["P(Y | do(X), Z)", "P*(Z)"])
    assert str(transported).endswith("Here S_Z marks where the population S differs.")
    weighted = docalc.verify(CONFOUNDED, "E[Y(1)] = E[I(X=1) Y / P(X=1 | Z)]")
    assert weighted.to_latex().count("A mean with a semicolon") == 1
    assert "semicolon" not in str(docalc.derive(CONFOUNDED, "E[Y[X=1]]"))


def test_a_long_list_of_terms_is_broken_between_them():
    terms = [read(f"P(Y | do(X), Z={value})", CONFOUNDED) for value in range(12)]
    rows = str(Blocks(Paragraph(["The data are ", *listed(terms), "."]))).splitlines()
    assert rows[0].startswith("The data are P(")
    assert max(map(len, rows)) <= 100


def test_an_option_that_goes_on_is_told_from_the_next_option():
    long = read(" - ".join(f"P(X={value}, Y=1 | Z=0)" for value in range(9)), CONFOUNDED)
    short = read("- P(X=0)", CONFOUNDED)
    shown = Blocks(Equation(read("P(Y=1)", CONFOUNDED), Extreme("max", [long, short]), ">="))
    *_, going_on, option = str(shown).splitlines()
    assert going_on.index("-") > option.index("-")
    *_, going_on, option, _ = shown.to_latex().splitlines()
    assert (going_on.count("qquad"), option.count("qquad")) == (2, 1)
