"""`compare` agrees on the real methods, and catches faults planted in either."""

import csv
import itertools
import json
from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import pytest

from docalc import InputError, compare, identify
from docalc.cli import main
from docalc.comparison import Case, every_case, random_cases, read_cases, read_records
from docalc.comparison.exhaustive import count_cases, graphs
from docalc.comparison.saving import record_file
from docalc.identification import formulas, solving, strategy
from docalc.reading.graphs.reader import read_graph
from docalc_rules.expressions import Term
from docalc_rules.graph import Graph
from docalc_rules.symbols import NONE

FRONT_DOOR = "X -> Z -> Y; X <-> Y", "P(Y | do(X))"


def untimed(result):
    return [record._replace(search_ms=0, id_ms=0) for record in result.records]


def test_one_query():
    result = compare(*FRONT_DOOR)
    (record,) = result.records
    assert result.verdict == "agree"
    assert (record.same_function, record.steps, record.guide) == (True, 7, "exact")
    assert record.unaided and record.search_terms == record.id_terms == 3
    assert "unaided" in str(result)


def test_every_graph_of_three_nodes():
    result = compare(cases=every_case(3))
    assert len(result.records) == count_cases(3) == 1 + 4 * 7 + 40 * 37
    assert all(record.status == "agree" and record.unaided for record in result.records)


def test_every_graph_comes_once():
    def shape(directed, bidirected):
        return min(
            (
                sorted((to[a], to[b]) for a, b in directed),
                sorted(sorted((to[a], to[b])) for a, b in bidirected),
            )
            for to in (
                dict(zip("ABC", order, strict=True)) for order in itertools.permutations("ABC")
            )
        )

    def subsets(items):
        return [part for k in range(len(items) + 1) for part in itertools.combinations(items, k)]

    expected = {
        str(shape(directed, bidirected))
        for directed in subsets(list(itertools.permutations("ABC", 2)))
        if nx.is_directed_acyclic_graph(nx.DiGraph(list(directed)))
        for bidirected in subsets(list(itertools.combinations("ABC", 2)))
    }
    found = [read_graph(text).graph for text in graphs(3)]
    assert sorted(str(shape(g.directed(), g.bidirected())) for g in found) == sorted(expected)
    assert sum(1 for _ in graphs(4)) * (4**4 - 3**4) == count_cases(4) - count_cases(3)


def test_random_cases_agree_and_repeat_on_any_executor():
    result = compare(cases=random_cases(120, range(5, 10), seed=1))
    assert result.verdict == "agree"
    assert {record.search_verdict for record in result.records} == {"identifiable", "not derivable"}
    with ThreadPoolExecutor(3) as executor:
        again = compare(cases=random_cases(120, range(5, 10), seed=1), executor=executor)
    assert untimed(again) == untimed(result)
    assert list(random_cases(5, seed=1)) != list(random_cases(5, seed=2))


@pytest.mark.filterwarnings("ignore")
def test_on_a_local_dask_cluster():
    import distributed

    options = {"host": "127.0.0.1", "dashboard_address": None, "processes": False, "n_workers": 2}
    with distributed.Client(protocol="tcp://", **options) as client:
        result = compare(cases=random_cases(20), executor=client.get_executor())
    assert untimed(result) == untimed(compare(cases=random_cases(20)))


def test_designs():
    verdicts = [identify(*case[:3]).verdict for case in random_cases(8, 8, design="confounded")]
    assert verdicts == [*["identifiable"] * 3, "not identifiable"] * 2
    assert compare(cases=random_cases(1, 6, design="nested")).records[0].steps == 18
    fusion = compare(cases=random_cases(4, 5, design="fusion")).records
    assert [record.search_verdict for record in fusion[::2]] == ["identifiable"] * 2
    assert {record.status for record in fusion[::2]} == {"search only"}
    assert "two models confirm the no" in {record.reason for record in fusion[1::2]}
    mediation = compare(cases=random_cases(8, 5, design="mediation"))
    assert mediation.verdict == "agree" and any(record.steps for record in mediation.records)
    missing = compare(cases=random_cases(8, 4, design="missing"))
    assert missing.verdict == "agree" and any(record.steps for record in missing.records)


@pytest.mark.parametrize("name", ["saved.csv", "saved.jsonl"])
def test_saved_records_give_the_same_report_and_plot(tmp_path, name):
    cases = [*random_cases(6, [5, 16]), Case("X -> Y", "P(Y)", ("P(X)", "P(Y | X)"), "=1")]
    with record_file(tmp_path / name) as write:
        result = compare(cases=cases, on_record=write)
    saved = read_records(tmp_path / name)
    assert saved.records == result.records
    times, _, steps = saved.plot().axes
    assert [line.get_label() for line in steps.lines] == [
        "search, unaided",
        "search, following ID's outlines",
    ]
    assert list(times.lines[-1].get_ydata())[-1] == pytest.approx(
        saved.summary()[-1]["id_ms"], abs=1e-3
    )
    (tmp_path / name).write_text('{"id": 3}\n1')
    with pytest.raises(InputError, match="compare --records"):
        read_records(tmp_path / name)


def test_a_record_of_a_large_graph_is_read_back(tmp_path):
    record = compare(*FRONT_DOOR).records[0]._replace(graph="X -> Y; " * 20_000)
    with record_file(tmp_path / "large.csv") as write:
        write(record)
    assert read_records(tmp_path / "large.csv").records == [record]


def test_the_report_counts_every_case_that_id_does_not_take():
    graph, data = "X -> Y -> S", ("P(X, Y | S=1)",)
    report = " ".join(
        str(compare(cases=[Case(graph, q, data) for q in ("P(Y)", "P(X | Y)")])).split()
    )
    assert "ID does not take the data of 2 of 2 cases" in report
    assert "Two models confirm its no in 1 of 1." in report


def test_an_aided_search_is_reported():
    result = compare(cases=random_cases(2, 30, design="confounded"))
    assert [(r.status, r.unaided) for r in result.records] == [("agree", False)] * 2
    assert "not independent of ID in 2 of 2" in str(result)


@pytest.mark.parametrize("query", ["P(Y[X] | X')", "P(Y | do(X=g(W)))"])
def test_counterfactuals_and_plans(query):
    (record,) = compare("W -> X -> Z -> Y; X <-> Y", query).records
    assert (record.status, record.same_function) == ("agree", True)


def unconfounded(graph):
    return Graph(graph.index, graph.nodes, graph.parents, graph.children, [0] * len(graph.names))


def id_forgets_confounders(monkeypatch):
    run_id = solving.run_id
    monkeypatch.setattr(solving, "run_id", lambda graph, *rest: run_id(unconfounded(graph), *rest))


def id_writes_the_conditional(monkeypatch):
    monkeypatch.setattr(
        formulas, "estimand", lambda run, q: (Term(q.outcome, NONE, q.do | q.given), ())
    )


def search_forgets_confounders(monkeypatch):
    search = strategy.search_tables
    monkeypatch.setattr(
        strategy,
        "search_tables",
        lambda task, *rest: search(task._replace(graph=unconfounded(task.graph)), *rest),
    )


def search_gives_up(monkeypatch):
    search = strategy.search_tables
    monkeypatch.setattr(
        strategy,
        "search_tables",
        lambda *given: search(*given)._replace(outline=None, exhausted=True),
    )


@pytest.mark.parametrize(
    ("plant", "reason", "nodes"),
    [
        (id_forgets_confounders, "of ID differs", 3),
        (id_writes_the_conditional, "of ID differs", 2),
        (search_forgets_confounders, "the search failed", 3),
        (search_gives_up, "only ID finds", 1),
    ],
)
def test_a_planted_fault_is_caught_and_shrunk(plant, reason, nodes, monkeypatch, capsys):
    plant(monkeypatch)
    result = compare(cases=random_cases(20, 7))
    assert result.verdict == "disagree"
    assert result.shrunk and all(reason in r.reason and r.nodes <= nodes for r in result.shrunk)
    assert main(["compare", "--random", "20", "--nodes", "7"]) == 1
    assert result.shrunk[0].graph in capsys.readouterr().out


def test_files_in_and_out(tmp_path, capsys):
    cases, table, lines = (tmp_path / name for name in ("in.jsonl", "out.csv", "out.jsonl"))
    saved = [
        {"id": "=1+1", "graph": '"@x" -> Y', "query": 'P(Y | do("@x"))', "kind": "a", "more": 1},
        {"graph": "X -> Y", "query": "P(Y | do(X))", "data": ["P(X)"], "family": "b"},
    ]
    cases.write_text("\ufeff" + "\r\n\r\n".join(map(json.dumps, saved)), "utf-8")
    plot = tmp_path / "plot.png"
    assert (
        main(["compare", "--cases", str(cases), "--records", str(table), "--plot", str(plot)]) == 0
    )
    rows = list(csv.DictReader(table.read_text("utf-8").splitlines()))
    assert [(row["id"], row["status"]) for row in rows] == [
        ("'=1+1", "agree"),
        ("line 3", "agree"),
    ]
    assert plot.read_bytes().startswith(b"\x89PNG")
    assert main(["compare", "--cases", str(cases), "--records", str(lines), "--jobs", "2"]) == 0
    assert read_cases(lines) == read_cases(cases)
    assert [case.id for case in read_cases(cases, ["a"])] == ["=1+1"]
    assert main(["compare", "--cases", str(cases), "--records", str(cases)]) == 2
    assert len(read_cases(cases)) == 2


@pytest.mark.parametrize(
    "arguments",
    [
        "",
        "--random 0",
        "--random 5 --every 2",
        "--random 5 --nodes 8-5",
        "--random 5 --nodes many",
        "--every 9",
        "--every 2 --seed 1",
        "--every 2 --jobs -1",
        "--every 2 --time-limit -1",
        "--every 2 --plot plot.txt",
        "--cases absent.jsonl",
    ],
)
def test_bad_arguments(arguments):
    assert main(["compare", *arguments.split()]) == 2


def test_a_bad_case_is_named():
    with pytest.raises(InputError, match=r"mine: .*'Q'"):
        compare(cases=[Case("X -> Y", "P(Q)", id="mine")])
