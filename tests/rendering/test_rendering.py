"""Text, LaTeX and Markdown: what they say, and that docalc reads them back."""

import re
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import docalc
from docalc.language.catalogue import entries
from docalc.language.tex_escapes import escape, unescape
from docalc.reading.derivations.worked import read_worked
from docalc.reading.graphs.reader import read_graph
from docalc.rendering.blocks import Chain, Equation, Paragraph, Style
from docalc.rendering.formats import style_for
from docalc.rendering.proofs import present_proof
from docalc_rules.checker import Lemma, Step, apply
from docalc_rules.expressions import Term, product
from docalc_rules.premises import Premises
from docalc_rules.rewriting import same
from docalc_rules.symbols import Symbol
from oracles.discrete import Enumeration, random_admg, random_roles, seeds, spell
from oracles.pages import (
    FRONT_DOOR,
    NAPKIN,
    ODD_NAMES,
    Blocks,
    every_block,
    every_kind,
    long_proof,
    napkin_named,
    program,
)

READABLE = ("text", "latex", "markdown")
STYLES = [
    {},
    {"lower_case": True, "notation": "hat", "standalone": True},
    {"notation": "subscript", "detail": "folded", "width": 120},
    {"detail": "full", "width": 40},
]


def shown_chains(result, style):
    for block in result.present(Style(**style)):
        if isinstance(block, Chain):
            yield [block.left, *(line.formula for line in block.lines)]
        elif isinstance(block, Equation):
            yield [block.left, block.right]


def assert_reads_back(graph, result, form, style):
    chains = read_worked(getattr(result, f"to_{form}")(**style), read_graph(graph)).chains
    read = [[chain.left, *(line.formula for line in chain.lines)] for chain in chains]
    for ours, theirs in zip(shown_chains(result, style), read, strict=True):
        for one, other in zip(ours, theirs, strict=True):
            assert same(one, other), f"{one} was read as {other}"


def test_text_gives_each_step_its_rule_and_its_independence():
    text = str(docalc.derive("Z -> X -> Y; Z -> Y", "P(Y | do(X))"))
    steps = [" ".join(line.split()) for line in text.splitlines() if line.startswith("  = ")]
    assert sorted(step[step.index("[") :] for step in steps) == [
        "[rule 2: Y _||_ X | Z in G cut out of X]",
        "[rule 3: Z _||_ X in G cut into X]",
        "[total probability]",
    ]
    assert steps[-1].startswith("= sum_{Z} P(Y | X, Z) P(Z) [")
    assert text.isascii()


@pytest.mark.parametrize(
    ("form", "style", "expected"),
    [
        ("text", {"notation": "subscript"}, "P_{X}(Y | Z)"),
        ("text", {"notation": "hat", "lower_case": True}, "P(y | hat(x), z)"),
        ("latex", {}, r"(Y \perp Z \mid X) \text{ in } G_{\overline{X}\underline{Z}}"),
        ("latex", {"notation": "hat", "lower_case": True}, r"P(y \mid \hat{x}, z)"),
        ("markdown", {}, r"\sum_{X'} P(Y \mid X', Z) P(X')"),
    ],
)
def test_notations(form, style, expected):
    assert expected in getattr(docalc.derive(*FRONT_DOOR), f"to_{form}")(**style)


def test_lower_case_never_makes_two_nodes_alike():
    text = docalc.derive("x -> X -> Y; x -> Y", "P(Y | do(X))").to_text(lower_case=True)
    assert "P(y | do(X)) = sum_{x} P(y | X, x) P(x)" in text


@pytest.mark.parametrize(
    "style", [{"detail": "all"}, {"notation": "bar"}, {"colour": 1}, {"width": 3}, {"width": "a"}]
)
def test_a_bad_option_is_named(style):
    with pytest.raises(docalc.InputError, match=next(iter(style))):
        Blocks().to_text(**style)


def test_a_bad_format_is_named():
    with pytest.raises(docalc.InputError, match="no format 'pdf'"):
        style_for("pdf")


def test_text_loads_no_other_format():
    code = f"import docalc, sys; str(docalc.derive(*{FRONT_DOOR})); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "docalc.rendering.text" in loaded
    assert not {"docalc.rendering.tex", "docalc.rendering.drawing"} & set(loaded)


def test_back_door_folds_into_one_line_that_keeps_its_steps():
    result = docalc.derive("Z -> X -> Y; Z -> Y", "P(Y | do(X))")
    [chain] = present_proof(result.problem.premises, result.proof, Style(detail="folded"))
    [line] = chain.lines
    assert (line.reason, line.formula) == ("back-door adjustment", result.estimand)
    assert [single.step for single in line.folded] == list(result.proof[-1].steps)


def test_only_a_c_factor_is_said_to_be_factorised():
    graph = read_graph("X -> A -> B; C -> B").graph
    for outcome, reason in (("ABC", "c-component factorisation"), ("AB", "chain rule and rule 2")):
        x, a, rest = Symbol("X"), frozenset([Symbol("A")]), frozenset(map(Symbol, outcome[1:]))
        whole, first = Term(a | rest, frozenset([x])), Term(a, frozenset([x]))
        split = product([Term(rest, whole.do, a), first])
        steps = Step("chain rule", whole, split), Step("rule 2", first, Term(a, given=whole.do))
        lemma = Lemma(whole, steps, apply(steps[1], split))
        [chain] = present_proof(Premises(graph), (lemma,), Style(detail="folded"))
        assert [(line.reason, line.formula) for line in chain.lines] == [(reason, lemma.right)]


def test_runs_of_algebra_and_of_rules_fold_and_substitute_names_its_lemma():
    diagram = read_graph("X -> Y; Z")
    [chain] = read_worked(
        "P(Y | do(X), Z) P(X) = P(Y | do(X)) P(X) = P(Y | X) P(X) = P(X, Y) = P(X | Y) P(Y)",
        diagram,
    ).chains
    left, (_, seen, joint, right) = chain.left, (line.formula for line in chain.lines)
    first, second, third = left.factors[0], chain.lines[0].formula.factors[0], seen.factors[0]
    steps = (Step("rule 1", first, second), Step("rule 2", second, third))
    steps += (Step("algebra", seen, joint), Step("algebra", joint, right))
    proof = Lemma(left, steps, right), Lemma(right, (Step("substitute", right, left),), left)
    chains = present_proof(diagram.premises(), proof, Style(detail="folded"))
    assert [(c.title, [line.reason for line in c.lines]) for c in chains] == [
        ("Lemma 1", ["rules 1, 2", "algebra"]),
        ("Main derivation", ["substitute Lemma 1"]),
    ]


@settings(max_examples=25)
@given(seeds)
def test_every_line_shown_is_true_and_reads_back(draw):
    admg = random_admg(draw, 6)
    result = docalc.derive(str(admg), spell(*random_roles(draw, admg.names, (1, 3, 1, 3))))
    if result.verdict != "identifiable":
        return
    model = Enumeration(admg)
    for first, *rest in shown_chains(result, {"detail": "folded"}):
        assert all(model.equates(first, formula, points=1) for formula in rest)
    assert_reads_back(str(admg), result, draw.choice(READABLE), draw.choice(STYLES))


@pytest.mark.parametrize("form", READABLE)
@pytest.mark.parametrize("names", ODD_NAMES)
def test_odd_names_read_back(form, names):
    graph, query = napkin_named(names)
    result = docalc.derive(graph, query)
    for style in STYLES:
        assert_reads_back(graph, result, form, style)


@pytest.mark.parametrize("form", READABLE)
def test_fixed_values_read_back(form):
    result = docalc.derive(NAPKIN[0], 'P(Y=-1.5 | do(X="very high"))')
    for style in STYLES:
        assert_reads_back(NAPKIN[0], result, form, style)


@pytest.mark.parametrize(("form", "style"), [*zip([*READABLE, "text"], STYLES, strict=True)])
def test_verify_accepts_a_long_proof(form, style):
    graph, result = long_proof(30)
    assert_reads_back(graph, result, form, style)
    assert docalc.verify(graph, getattr(result, f"to_{form}")(**style)).verdict == "proved"


def test_a_hundred_nodes_stay_readable():
    graph, result = long_proof(100)
    text, full = str(result), result.to_text(detail="full")
    assert max(map(len, text.splitlines())) <= 110
    assert "Let S1 = {" in text
    assert text.count("\n  = ") < 0.8 * full.count("\n  = ")
    assert full.count("[rule ") == sum(
        step.rule.startswith("rule ") for lemma in result.proof for step in lemma.steps
    )
    assert_reads_back(graph, result, "text", {})


def test_a_name_for_a_set_is_no_node_and_may_use_other_names():
    small = frozenset(Symbol(f"s_{i}") for i in range(1, 12))
    large = small | {Symbol(f"V{i}", 1) for i in range(8)}
    assert str(Blocks(Equation(Term(small), Term(large)))).splitlines() == [
        "Let T1 = {s_1, s_2, s_3, s_4, s_5, s_6, s_7, s_8, s_9, s_10, s_11}.",
        "Let T2 = {T1, V0', V1', V2', V3', V4', V5', V6', V7'}.",
        "",
        "  P(T1) = P(T2)",
    ]


def test_text_spells_every_kind_of_formula_in_the_plain_notation():
    result = every_block()
    for formula in every_kind():
        assert f"= {formula}\n".replace("E[Y | Y]", "Y") in str(result)
    assert "[rule 2: Y _||_ X in G cut out of X without Z -> X]" in str(result)
    assert "Wrong. See Z. The independence fails: the path X <-> Y is open." in str(result)


@given(st.text() | st.text("\\{}[]U+4E2D%$^ textbackslash"))
def test_tex_escapes_can_be_undone(text):
    assert unescape(escape(text)) == text


@pytest.mark.parametrize("names", ODD_NAMES)
def test_markdown_lets_no_name_become_markup(names):
    from markdown_it import MarkdownIt

    page = MarkdownIt("commonmark").enable("table").render(every_block(names).to_markdown())
    tags = set(re.findall(r"</?(\w+)", page))
    assert tags <= {"h3", "p", "pre", "code", "strong", "table", "thead", "tbody", "tr", "th", "td"}
    assert page.count("<td>") == 4


def test_markdown_shows_a_policy_as_code_if_its_name_needs_an_escape():
    page = docalc.derive("X <- C -> Y <- X", "P(Y | do(X=my_rule(C)))").to_markdown()
    assert "[X = my_rule(C)]" in page and "$" not in page


def test_markdown_mathematics_has_nothing_that_github_would_unescape():
    page = long_proof(30)[1].to_markdown()
    assert "$$" in page and not re.search(
        r"\\[^a-zA-Z]|\*|\W_\S",
        " ".join(re.findall(r"\$+([^$]+)\$+", page.replace("\\\\\n", "\n"))),
    )


def pdflatex(source, folder):
    (folder / "page.tex").write_text(source, encoding="utf-8")
    command = [program("pdflatex"), "-interaction=batchmode", "-no-shell-escape", "page.tex"]
    subprocess.run(command, cwd=folder, capture_output=True, check=False)
    log = (folder / "page.log").read_text(encoding="latin-1")
    assert re.findall(r"^(?:!|Overfull|Missing character).*\n.*", log, re.MULTILINE) == []
    assert (folder / "page.pdf").exists()


def samples():
    long_names = [f"A rather long name for variable {i}" for i in range(4)]
    yield from (docalc.derive(*napkin_named(names)) for names in [*ODD_NAMES, long_names])
    yield from map(every_block, [*ODD_NAMES, long_names])
    yield Blocks(Paragraph([" ".join(map(chr, range(0x2400 // 8)))]))
    yield long_proof(30)[1]


def test_every_catalogue_derivation_compiles_with_amsmath_alone(tmp_path):
    cases = [
        docalc.derive(case.graph, case.query, case.data or None) for case in entries().values()
    ]
    body = "\n\n".join(result.to_latex() for result in [*cases, *samples()])
    opening = "\\documentclass{article}\\usepackage{amsmath}\\begin{document}\n"
    pdflatex(opening + body + "\n\\end{document}", tmp_path)


def test_standalone_documents_compile_with_their_diagrams(tmp_path):
    documents = [result.to_latex(standalone=True, notation="hat") for result in samples()]
    assert all("\\begin{tikzpicture}" in document for document in documents[:3])
    preamble = documents[0].partition("\\begin{document}")[0]
    bodies = (re.split(r"\\(?:begin|end)\{document\}", document)[1] for document in documents)
    pdflatex(f"{preamble}\\begin{{document}}{''.join(bodies)}\\end{{document}}", tmp_path)
