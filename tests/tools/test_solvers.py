import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.basics.errors import ToolError
from tools.maths.equations import read_relations, split_lines


@pytest.mark.parametrize(
    ("equations", "values"),
    [
        (["2x + 3y = 12", "x - y = 1"], {"x": 3, "y": 2}),
        ("x + y = 3, x - y = 1", {"x": 2, "y": 1}),
        ("1) a = 2b\n2) a + b = $1,500", {"a": 1000, "b": 500}),
        ("2 apples + pears = 7 and apples = 3 pears", {"apples": 3, "pears": 1}),
        ([r"\frac{x_{1}}{2} + 0.1 = 0.3"], {"x_1": 0.4}),
        (["2e+3f=8", "e=1"], {"e": 1, "f": 2}),
        (["3(x - 1) = x + 5", "2x = 8"], {"x": 4}),
    ],
)
def test_solves_equations_as_written(call, equations, values):
    assert call("solve_linear", equations=equations).result == {"status": "solved", "values": values}


def test_explains_no_solution_and_many(call):
    assert "'2x + 2y = 5' cannot hold" in call("solve_linear", equations=["x + y = 2", "2x + 2y = 5"]).text
    many = call("solve_linear", equations=["x + y = 2", "z = 1"])
    assert many.result["values"] == {"z": 1}
    assert "fix x, y" in many.text


@pytest.mark.parametrize(
    ("equations", "cause"),
    [
        (["x * y = 2"], "not linear"),
        (["x^2 = 4"], "not linear"),
        (["xy = 2", "x + y = 3"], "not linear"),
        (["2x = 40 hours"], "unit"),
        (["x + 3,5y = 2"], "comma"),
        (["x + y"], "no ="),
        (["x <= 2"], "inequalities"),
        ([], "unknowns"),
        (["x = 1"] * 201, "limit"),
    ],
)
def test_refuses_what_it_would_misread(call, equations, cause):
    refused = call("solve_linear", equations=equations)
    assert cause in refused.error
    assert refused.hint


@pytest.mark.parametrize(
    ("goal", "objective", "constraints", "best", "values"),
    [
        ("maximise", "Z = 3x + 5y", ["wood: 2x + 3y ≤ 240", "y <= 40", "x, y >= 0"], 380, {"x": 60, "y": 40}),
        ("min", "minimize 2a + 3b + 7", "a + b >= 10; 1 <= a <= 4", 33, {"a": 4, "b": 6}),
        ("max", "x + y", ["2x <= 5", "2y <= 5", "x integer"], 4.5, {"x": 2, "y": 2.5}),
        ("max", "5a + 4b", ["3a + 2b <= 4", "a and b are binary"], 5, {"a": 1, "b": 0}),
        ("min", "x", ["x >= -5"], -5, {"x": -5}),
        ("min", "x", ["x + y = 1", "y <= 4", "x free"], -3, {"x": -3, "y": 4}),
        ("max", "3x", ["3x <= 10"], 10, {"x": 10 / 3}),
        ("min", "x", [], 0, {"x": 0}),
    ],
)
def test_finds_the_optimum(call, goal, objective, constraints, best, values):
    found = call("linprog", goal=goal, objective=objective, constraints=constraints)
    assert found.result == {"status": "optimal", "objective": best, "values": values}


def test_integer_unknowns(call):
    constraints = ["6x + 4y <= 24", "x + 2y <= 6"]
    found = call("linprog", goal="max", objective="5x + 4y", constraints=constraints, integer="true")
    assert found.text == "maximum 20 at x = 4, y = 0"


@pytest.mark.parametrize("integer", [False, True])
def test_explains_infeasible_and_unbounded(call, integer):
    problem = {"goal": "max", "objective": "x + y", "integer": integer}
    infeasible = call("linprog", constraints=["y <= 9", "x >= 5", "x + y <= 3"], **problem)
    assert infeasible.result["status"] == "infeasible"
    assert "satisfy x >= 5; x + y <= 3." in infeasible.text
    unbounded = call("linprog", constraints=["x <= 5"], **problem)
    assert unbounded.result["status"] == "unbounded"
    assert "nothing limits y." in unbounded.text


@pytest.mark.parametrize(
    ("objective", "constraint", "cause"),
    [
        ("min x", "x <= 1", "The goal is to maximize"),
        ("x", "x < 5", "strict"),
        ("x", "x <= 1e30", "range"),
        ("x", "z integer", "'z'"),
        ("x y", "x <= 1", "not linear"),
    ],
)
def test_linprog_refusals(call, objective, constraint, cause):
    assert cause in call("linprog", goal="max", objective=objective, constraints=constraint).error


weights = st.dictionaries(st.sampled_from(["x", "y", "x1", "chairs"]), st.integers(-9999, 9999), min_size=1)


@given(weights, st.integers(), st.sampled_from(["=", "<=", ">="]), st.sampled_from(["", " ", "*", r"\cdot "]))
def test_a_written_relation_reads_back(terms, limit, sign, times):
    left = " ".join(f"{weight:+,}{times}{name}" for name, weight in terms.items())
    (relation,) = read_relations(split_lines([f"{left} {sign} {limit}"]))
    assert (relation.difference.terms, relation.difference.constant, relation.sign) == (terms, -limit, sign)


@given(st.text() | st.text("xy012+-*/^(),.=<>;:% "))
def test_any_text_gives_relations_or_a_hint(text):
    try:
        first, *others = read_relations(split_lines(["x + y = 3", text]))
        assert first.difference.terms == {"x": 1, "y": 1}
        assert all(relation.text in text for relation in others)
    except ToolError as refusal:
        assert refusal.hint
