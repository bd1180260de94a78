import os
import time
from functools import partial

import pytest
import sympy
from flint import fmpq

from proofcheck.language import tree
from proofcheck.language.errors import Place
from proofcheck.language.parser import Scope, parse
from proofcheck.solvers import smt, worker
from proofcheck.solvers.linear import cancelling_weights
from proofcheck.solvers.signs import sign


def solve(text):
    return smt.solve([parse(text, Scope({name: tree.scalar(name) for name in "xy"}), Place("test"))], 30)


@pytest.mark.parametrize(
    "text",
    [
        "x < 0 and 1/x > 0",
        "x < 0 and y < 0 and 1/(x*y) < 0",
        "x > 0 and Piecewise((1/x, x > 0), (1/y, True)) < 0",
        "exp(x) < 1 + x",
        "x > 0 and y > 0 and log(x*y) > log(x) + log(y)",
        "x > 0 and x^(y + 1) != x*x^y",
        "log(2) > 0.6931472",
    ],
)
def test_what_is_false_is_unsat(text):
    assert solve(text).verdict == "unsat"


def test_a_branch_that_is_not_taken_may_be_undefined():
    assert solve("y == 0 and Piecewise((1/x, x > 0), (1/y, True)) == 2").values["x"] == sympy.Rational(1, 2)


def test_models_are_exact_or_say_that_they_are_not():
    assert solve("x^2 == 3 and x < 0").values == {"x": -sympy.sqrt(3)}
    assert not solve("exp(x) > 2").exact


def test_signs_are_exact():
    root = sympy.CRootOf(sympy.Symbol("x") ** 5 - sympy.Symbol("x") - 1, 0)
    nested = sympy.sqrt(2) + sympy.sqrt(3) - sympy.sqrt(5 + 2 * sympy.sqrt(6))
    tiny = sympy.Rational(1, 10**200)
    assert [sign(root**5 - root - 1), sign(nested), sign(nested + tiny), sign(nested - tiny)] == [0, 0, 1, -1]
    assert sign(sympy.I) is None


def test_weights_are_exact_even_when_badly_scaled():
    columns = [{"x": fmpq(3, 10**40)}, {"x": fmpq(-7), "y": fmpq(1)}, {"y": fmpq(-(10**30))}, {"z": fmpq(1)}]
    weights = cancelling_weights(columns, [True, False, False, False], [1] * 4, 30)
    assert weights == {0: 1, 1: fmpq(3, 7 * 10**40), 2: fmpq(3, 7 * 10**70)}
    assert cancelling_weights(columns, [False, False, False, True], [1] * 4, 30) is None


def test_a_worker_is_reused_until_it_outruns_its_limit():
    first = worker.call(os.getpid, seconds=60)
    assert worker.call(os.getpid, seconds=60) == first != os.getpid()
    with pytest.raises(worker.OutOfTime):
        worker.call(time.sleep, 600, seconds=0.1)
    assert worker.call(os.getpid, seconds=60) != first


def test_errors_and_crashes_reach_the_caller():
    with pytest.raises(ZeroDivisionError):
        worker.call(divmod, 1, 0, seconds=60)
    with pytest.raises(worker.Crashed):
        worker.call(os._exit, 1, seconds=60)


def test_one_failing_job_stops_the_others():
    with pytest.raises(ZeroDivisionError):
        worker.in_parallel([partial(divmod, 1, 0), partial(worker.call, time.sleep, 3600, seconds=3600)])
