"""Next steps against networkx, hints that reach the data, finished derivations, and sheets."""

import itertools
import json
import re

import pytest
from hypothesis import given, settings

import docalc
from docalc.cli import main
from docalc.commands.derive import solve
from docalc.reading.formulas.whole import read_formula
from docalc.reading.problems import read_problem
from docalc.teaching.candidates import candidates
from docalc.teaching.ways import Tutor
from docalc_rules.checker import Lemma, check_identification
from oracles import questions
from oracles.discrete import random_admg, random_roles, seeds, spell
from oracles.rules import pearl_allows
from oracles.units import Units

FRONT_DOOR, QUERY = "X -> Z -> Y; X <-> Y", "P(Y | do(X))"
SPLIT = "sum_{Z} P(Y | do(X), Z) P(Z | do(X))"


def names(symbols):
    return sorted(symbol.name for symbol in symbols)


@settings(max_examples=40)
@given(seeds)
def test_the_three_rules_are_all_listed_and_legal_just_where_pearl_allows_them(draw):
    admg = random_admg(draw, 4)
    y, x, w = random_roles(draw, admg.names)
    problem = read_problem(str(admg), spell(y, x, w))
    listed = [c for c in candidates(problem, problem.query) if c.step.rule.startswith("rule")]
    absent = len(admg.names) - len(y + x + w)
    assert len(listed) == 2 * sum(2**size - 1 for size in (len(x), len(w), absent))
    for candidate in listed:
        one, other = candidate.step.before, candidate.step.after
        z = (one.do ^ other.do) | (one.given ^ other.given)
        roles = y, names(one.do - z), names(z), names(one.given - z)
        assert candidate.legal == pearl_allows(admg.dag(), candidate.step.rule, *roles)
        assert candidate.needs is not None


@settings(max_examples=25)
@given(seeds)
def test_every_legal_step_keeps_the_value(draw):
    admg = random_admg(draw, 3, 0.6, 0.2)
    kind = draw.choice(
        [questions.random_mediation, questions.random_contrast, questions.random_plan]
    )
    problem, units = read_problem(str(admg), kind(draw, admg.names)), Units(admg, total=True)
    line = problem.query
    for _ in range(2):
        legal = [c for c in candidates(problem, line) if c.legal]
        assert all(units.equates(line, candidate.line, 2) for candidate in legal)
        line = draw.choice(legal).line if legal else line


def follow_hints(problem):
    guide, line, taken = Tutor(problem, solve), problem.query, []
    while hint := guide.hint(line):
        taken.append(hint.step)
        line = hint.line
        assert len(taken) < 40
    check_identification(
        problem.premises, problem.query, problem.data, (Lemma(problem.query, tuple(taken), line),)
    )
    return len(taken)


@settings(max_examples=40)
@given(seeds)
def test_hints_reach_the_data_in_the_fewest_steps(draw):
    admg = random_admg(draw, 5, 0.5, 0.25)
    answer = docalc.derive(str(admg), spell(admg.names[-1:], admg.names[1:2]))
    if answer.shortest and len(answer.proof) == 1:
        assert follow_hints(answer.problem) == answer.steps


@pytest.mark.parametrize(
    ("graph", "query"),
    [
        ("W -> Z -> X -> Y; W <-> X; W <-> Y", QUERY),
        ("Z -> X -> Y; Z -> Y", "E[Y[X=1]] - E[Y[X=0]]"),
        ("X -> M -> Y; X -> Y", "E[Y[X=1, M[X=0]]]"),
        ("C -> X -> Y; C -> Y", "P(Y | do(X=g(C)))"),
        ("S [selected]; X -> Y; X -> S", QUERY),
        ('Y [recorded="R=1"]; X -> Y; X -> R', "P(Y)"),
        ('U [latent]; A -> X -> Y; U -> X [absent="A=0"]; U -> Y', QUERY),
    ],
)
def test_hints_reach_the_data_in_the_whole_language(graph, query):
    assert follow_hints(read_problem(graph, query)) > 0


def test_steps_mark_the_shortest_ways_and_name_the_open_paths():
    found = docalc.steps(FRONT_DOOR, f"{QUERY} = {SPLIT}", forbidden=True)
    assert (found.distance, found.finished) == (6, False)
    assert [str(c.step.after) for c in found.shortest] == ["P(Y | do(X, Z))", "P(Z | X)"]
    fields = {step["after"]: step for step in found.to_dict()["steps"]}
    needs = {"y": ["Y"], "z": ["X"], "given": ["Z"], "cut_into": [], "cut_out_of": ["X"]}
    assert fields["P(Y | X, Z)"]["needs"] == needs
    assert fields["P(Y | X, Z)"]["open_path"] == "X <-> Y"
    assert (fields[QUERY]["rule"], fields[QUERY]["shortest"]) == ("total probability", False)
    assert all(c.legal for c in docalc.steps(FRONT_DOOR, SPLIT).candidates)


def test_a_hint_reveals_one_step_and_no_more():
    found = docalc.steps(FRONT_DOOR, QUERY, hint=True)
    assert [step["line"] for step in found.to_dict()["steps"]] == [SPLIT]
    assert "distance" not in found.to_dict() and "P(Z | X)" not in str(found)
    assert "finished" in str(docalc.steps(FRONT_DOOR, "P(Y | X)", hint=True))
    assert "no way" in str(docalc.steps("X -> Y; X <-> Y", QUERY, hint=True))


def test_one_occurrence_of_a_term_can_be_picked():
    problem = read_problem("X -> Y", QUERY)
    line = read_formula(f"{QUERY} - 2 {QUERY}", problem.diagram)
    first = candidates(problem, line, problem.query, 1)[0]
    assert str(first.line) == f"{QUERY} - 2 P(Y | X)"


def test_derive_finishes_a_derivation_from_its_last_line():
    answer = docalc.derive(FRONT_DOOR, f"{QUERY}\n= sum_z P(Y, z | do(X))")
    assert (str(answer.problem.query), answer.steps, answer.reason) == (QUERY, 8, "")
    assert answer.proof[-1].steps[0].rule == "marginalisation"
    assert docalc.check(answer.to_json()).verdict == "valid"
    assert docalc.derive("X -> Y", f"{QUERY} = P(Y | X)").steps == 1
    assert docalc.derive("X -> Y; X <-> Y", f"{QUERY} = P(Y[X])").verdict == "not identifiable"


def test_lines_that_lead_nowhere_are_given_up_with_a_word():
    graph = "U [latent]; X -> Y; U -> Y"
    astray = "sum_{U} P(Y | do(X), U) P(U | do(X))"
    assert "starts afresh" in str(docalc.derive(graph, f"{QUERY} = {astray}"))
    answer = docalc.derive(graph, f"{QUERY} = P(Y | X) = sum_{{U}} P(Y, U | X)")
    assert str(answer.estimand) == "P(Y | X)" and "your step 1" in str(answer)
    assert str(docalc.steps(graph, astray).hint.line) == QUERY


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{QUERY}\n= {SPLIT}\n= P(Y | X)", "query:3: the step to this line is false"),
        (f"{QUERY} <= {QUERY}", "chain of equations"),
        (f"{QUERY} =", "query|claim"),
    ],
)
def test_a_bad_beginning_is_refused(text, message):
    with pytest.raises(docalc.InputError, match=message):
        docalc.derive(FRONT_DOOR, text)


@pytest.mark.parametrize(
    ("level", "least", "most"), [("easy", 1, 3), ("medium", 4, 7), ("hard", 8, 16)]
)
@pytest.mark.parametrize("catalogue", [False, True])
def test_a_sheet_has_its_difficulty_and_checked_solutions(level, least, most, catalogue):
    sheet = docalc.exercises(4, level, 5, catalogue=catalogue)
    problems, logs = sheet.to_dict()["exercises"], sheet.solutions.to_dict()["solutions"]
    assert all(one != other for one, other in itertools.combinations(problems, 2))
    for problem, log in zip(problems, logs, strict=True):
        again = docalc.derive(problem["graph"], problem["query"], problem["data"])
        assert again.verdict == log["verdict"] and docalc.check(json.dumps(log)).verdict == "valid"
        assert again.verdict == "not identifiable" or least <= again.steps <= most
    assert "sum_" not in str(sheet) and "hedge" not in str(sheet)


def test_the_seed_decides_the_sheet():
    one, same, other = (docalc.exercises(3, "easy", seed).to_latex() for seed in (1, 1, 2))
    assert one == same != other.replace("sheet 2", "sheet 1")


@pytest.mark.parametrize(
    "options",
    [{"count": 0}, {"count": 51}, {"count": 1.5}, {"difficulty": []}, {"seed": -1}, {"seed": "a"}],
)
def test_a_bad_request_for_a_sheet_is_refused(options):
    with pytest.raises(docalc.InputError, match=next(iter(options))):
        docalc.exercises(**options)


def test_the_commands(tmp_path, capsys):
    sheet, answers, work = (tmp_path / name for name in ("sheet.md", "answers.tex", "work.txt"))
    assert main(["exercises", "--count", "2", "-o", str(sheet), "--solutions", str(answers)]) == 0
    assert "Exercise 2" in sheet.read_text() and "rule 2" not in sheet.read_text()
    assert r"\begin{align" in answers.read_text()
    assert main(["exercises", "-o", str(sheet), "--solutions", str(sheet)]) == 2
    work.write_text(f"{QUERY}\n  = {SPLIT}  [total probability]\n")
    assert main(["steps", FRONT_DOOR, str(work), "--hint"]) == 0
    assert "sum_{Z} P(Y | do(X), Z) P(Z | X)" in capsys.readouterr().out
    assert main(["derive", FRONT_DOOR, str(work)]) == 0
    assert "all 7 steps" in capsys.readouterr().out


def test_a_sheet_typesets_its_edges_and_its_text_can_be_pasted():
    sheet = docalc.exercises(3, "hard", seed=7)
    assert r"\leftrightarrow" in sheet.to_latex()
    assert r"\textgreater" not in sheet.to_latex()
    pasted = re.findall(r"the\sgraph\sis\s(.*?)\.", str(sheet), re.DOTALL)
    for text, answer in zip(pasted, sheet.answers, strict=True):
        assert docalc.read_graph(text).edges() == answer.problem.diagram.edges()
