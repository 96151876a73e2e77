"""Marking homework: the goal, strictness, slips, withheld solutions and the class table."""

import csv
import io

import pytest

import docalc
from docalc.cli import main

BACK_DOOR = "Z -> X -> Y; Z -> Y"
FRONT_DOOR = "X -> Z -> Y; X <-> Y"
GOAL = "P(Y | do(X))"
ANSWER = "P(Y | do(X)) = sum_{Z} P(Y | X, Z) P(Z)"
WORK = """P(Y | do(X)) = sum_{Z} P(Y | do(X), Z) P(Z | do(X))  [total probability]
= sum_{Z} P(Y | X, Z) P(Z | do(X))  [rule 2]
= sum_{Z} P(Y | X, Z) P(Z)  [rule 3]"""
HALF = "P(Y | do(X)) = sum_{Z} P(Y | X, Z) P(Z | do(X))"


def misses(work, **options):
    return [miss.kind for miss in docalc.verify(BACK_DOOR, work, goal=GOAL, **options).misses]


@pytest.mark.parametrize(
    ("work", "kinds"),
    [
        (WORK, []),
        (ANSWER, []),
        ("sum_{Z} P(Y | X, Z) P(Z) = P(Y | do(X))", []),
        ("P(Y[X]) = sum_{Z} P(Y | X, Z) P(Z)", []),
        (HALF + "\nwhere P(Z | do(X)) = P(Z)", []),
        (HALF + "\n\nsum_{Z} P(Y | X, Z) P(Z | do(X)) = sum_{Z} P(Y | X, Z) P(Z)", []),
        ("P(Y | X) = P(Y | X)", ["start"]),
        ("P(Z | do(X)) = P(Z)", ["start"]),
        ("P(Y=1 | do(X=1)) = sum_{Z} P(Y=1 | X=1, Z) P(Z)", ["start"]),
        ("P(Y | do(X)) >= P(X, Y)", ["start"]),
        ("Y_x ⊥ X | Z", ["start"]),
        ("P(Y | do(X)) = P(Y | do(X))", ["data"]),
        (HALF, ["data"]),
    ],
)
def test_a_goal_requires_a_chain_from_it_to_the_data(work, kinds):
    assert misses(work) == kinds


def test_the_goal_is_judged_on_the_data_at_hand():
    assert misses(ANSWER, data=["P(X, Y)", "P(Z)"]) == ["data"]


@pytest.mark.parametrize(
    ("work", "kinds"),
    [
        (WORK, []),
        (f"{ANSWER}\n\n{WORK}", []),
        (ANSWER + "  [back-door]", ["steps"]),
        (WORK.replace("  [rule 2]", ""), ["no reason"]),
        (WORK.replace("rule 2", "rule 1"), ["wrong reason"]),
        (WORK.replace("rule 3", "rule 3: Z _||_ X in G cut out of X"), ["wrong reason"]),
    ],
)
def test_strict_marking_requires_one_step_a_line_and_its_reason(work, kinds):
    assert misses(work, strict=True) == kinds
    assert misses(work) == []


@pytest.mark.parametrize(
    ("right", "kind"),
    [
        ("sum_{Z} P(Z | X) sum_{X'} P(Y | X, Z) P(X')", "a lost prime, or one too many"),
        ("sum_{Z, X} P(Z | X) P(Y | X, Z) P(X)", "a lost prime, or one too many"),
        ("P(Z | X) sum_{X'} P(Y | X', Z) P(X')", "a forgotten sum"),
        ("sum_{Z} P(Z | X) P(Y | X', Z) P(X')", "a forgotten sum"),
        ("sum_{Z} P(Z | X) P(Y | X, Z) P(X)", "a forgotten sum"),
        ("sum_{Z} P(Z | X) sum_{X'} P(Y | X', Z)", "a forgotten factor"),
        ("sum_{Z} sum_{X'} P(Y | X', Z) P(X')", "a forgotten factor"),
        ("P(X) sum_{Z} P(Z | X) sum_{X'} P(Y | X', Z) P(X')", "a factor too many"),
        ("sum_{Z} P(Z) sum_{X'} P(Y | X', Z) P(X')", "a forgotten condition"),
    ],
)
def test_the_likely_slip_is_named_and_its_mend_is_true(right, kind):
    line = docalc.verify(FRONT_DOOR, f"{GOAL} = {right}").first_fault
    assert line.slip.kind == kind
    assert docalc.verify(FRONT_DOOR, f"{GOAL} = {line.slip.mended}").verdict == "proved"


def test_a_rule_that_the_graph_forbids_is_no_slip():
    line = docalc.verify(FRONT_DOOR, "P(Y | do(X)) = P(Y | X)").first_fault
    assert (line.slip, line.obstacle.written) == (None, True)


def test_no_step_is_blamed_that_the_student_did_not_write():
    work = "P(Y | do(X)) = sum_{M} P(Y | X, M) P(M)  [back-door]"
    text = str(docalc.verify("X -> M -> Y; X -> Y; M <-> Y", work))
    assert "[back-door]" in text
    assert "rule" not in text and "P(M | do(X))" not in text


def test_a_withheld_solution_is_in_no_format():
    slipped = "P(Y | do(X)) = sum_{Z} P(Y | X, Z)"
    for work in (ANSWER, ANSWER + "  [rule 1]", HALF + "\n= sum_{Z} P(Y | X, Z) P(Z)", slipped):
        shown, hidden = (docalc.verify(BACK_DOOR, work, withhold=w) for w in (False, True))
        assert shown.verdict == hidden.verdict
        secret = "P(Y | X, Z) P(Z)" if work is slipped else "rule 2"
        assert secret in str(shown) and secret in shown.to_json()
        for form in (hidden.to_json, hidden.to_text, hidden.to_html, hidden.to_latex):
            assert secret not in form()
    assert "a forgotten factor" in " ".join(str(hidden).split())


def test_a_class_table_has_a_row_for_every_file(tmp_path, capsys):
    works = {"ann": WORK, "bob": HALF, "cyd": "P(Y | do(X)) = sum_Z P(Y | X, Z)", "dan": "P(Y |"}
    for name, text in works.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "eve").write_bytes(b"\xff\xfe\x00")
    files = [str(tmp_path / name) for name in (*works, "eve", "absent")]
    assert main(["verify", BACK_DOOR, *files, "--goal", GOAL, "--format", "csv"]) == 1
    rows = list(csv.DictReader(io.StringIO(capsys.readouterr().out)))
    assert [row["File"] for row in rows] == files
    assert [row["Result"] for row in rows] == ["passed", *["not passed"] * 2, *["not read"] * 3]
    assert rows[2]["First fault"] == "Line 1 is false: likely a forgotten factor."
    assert main(["verify", BACK_DOOR, files[0], files[1]]) == 0
    assert "2 of 2 files passed." in capsys.readouterr().out


@pytest.mark.parametrize("name", ["=1+1", "+x", "-x", "@x", "\t=x", "\r=x", " =x"])
def test_no_cell_of_the_table_is_a_formula(name):
    text = docalc.verify_class(BACK_DOOR, {name: WORK, 'a,"b"\r=c': WORK}).to_csv()
    _, first, second = csv.reader(io.StringIO(text, newline=""))
    assert (first[0], second[0]) == ("'" + name, 'a,"b"\r=c')


@pytest.mark.parametrize(
    ("work", "options", "status"),
    [
        (ANSWER, ["--goal", GOAL], 0),
        (ANSWER, ["--goal", GOAL, "--strict"], 1),
        ("P(Y | X) = P(Y | X)", ["--goal", GOAL], 1),
        (ANSWER, ["--time-limit", "0"], 3),
        (ANSWER, ["--goal", "P(W)"], 2),
    ],
)
def test_any_miss_exits_1(work, options, status):
    assert main(["verify", BACK_DOOR, work, *options]) == status


def test_the_table_does_not_replace_a_submission(tmp_path):
    files = [tmp_path / "a.txt", tmp_path / "b.txt"]
    for file in files:
        file.write_text(WORK)
    assert main(["verify", BACK_DOOR, *map(str, files), "-o", str(files[1])]) == 2
    assert files[1].read_text() == WORK
    assert main(["verify", BACK_DOOR, *map(str, files), "-o", str(tmp_path / "marks.csv")]) == 0
    assert (tmp_path / "marks.csv").read_text().startswith('"File","Result",')


def test_an_edit_that_divides_by_0_is_no_mend():
    graph = "Z [binary]; X [binary]; Z -> X; X -> Y; X <-> Y"
    claim = "E[Y[X=1] | Y=1] - E[Y[X=0] | X=1] = (E[Y | Z=1] - E[Y | Z=0]) / P(X=1 | Z=1)"
    fault = docalc.verify(graph, claim, assume=["X[Z=0] = 0"]).first_fault
    assert fault.mark == "false" and "P(X=1 | Z=0)" not in str(fault.slip and fault.slip.mended)


def test_check_says_that_withheld_json_is_no_log():
    hidden = docalc.verify(BACK_DOOR, ANSWER, withhold=True).to_json()
    with pytest.raises(docalc.InputError, match="unless --withhold keeps the steps out"):
        docalc.check(hidden)
