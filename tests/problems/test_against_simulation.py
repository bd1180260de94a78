"""The derived formulas beside floating-point retraining, which never sees them."""

from itertools import product
from random import Random

import numpy as np
import pytest
import sympy
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from proofcheck.language.files import bundled_files
from proofcheck.language.symbolic import symbol
from proofcheck.numerics.retraining import Retrainer
from proofcheck.problems.exact import ask
from proofcheck.problems.exact.algebra import compare
from proofcheck.problems.exact.numbers import approximately
from proofcheck.problems.exact.regimes import Regime

BUNDLED = [name for name, path in bundled_files().items() if path.parent.name == "problems"]
ROUNDS = 12


def places(case, model, random):
    """Values of the parameters and the start: two seeded ones in the regime, and one on each boundary it includes."""
    names = tuple(sorted(sympy.Tuple(*model.parameters, *model.start).free_symbols, key=str))
    edges = [compare(a.lhs, "==", a.rhs) for a in (case.when & model.allowed).atoms(sympy.Le, sympy.Ge)]
    for edge in [sympy.true, sympy.true, *sorted(edges, key=str)]:
        known = [model.allowed, case.when, edge]
        if not ask.satisfiable(*known, seconds=20):
            continue
        for name in names:
            tries = (compare(name, "==", sympy.Rational(random.randint(-12, 24), 8)) for _ in range(12))
            known += next(([pin] for pin in tries if ask.satisfiable(*known, pin, seconds=20)), [])
        yield ask.example(*known, of=names, seconds=20)[1]


def compare_with_simulation(derivation, case, values):
    model, orbit = derivation.model, case.orbit
    at = Regime(sympy.true, 20).at(list(values), list(values.values()))

    def floats(point, **more):
        extra = {symbol(name): sympy.S(value) for name, value in more.items()}
        return np.array(
            [approximately(at.value(x.xreplace(values | extra))) if x.free_symbols else approximately(x) for x in point]
        )

    retrainer = Retrainer(model.problem, {x.name: float(values[x]) for x in model.parameters})
    run = retrainer.run(ROUNDS, floats(model.start))
    if orbit.kind == "tie":
        assert run.ties[0] == orbit.since + 1
    if orbit.closed_form:
        for t in range(orbit.since, ROUNDS + 1):
            assert np.allclose(run.iterates[t], floats(orbit.closed_form, t=t), rtol=1e-6, atol=1e-7), (values, t)
    if orbit.kind == "cycles" and orbit.closed_form:
        assert any(np.allclose(run.iterates[-1], floats(point), atol=1e-6) for point in orbit.points)
    for point in case.stable.points:
        own = floats(point)
        best = retrainer.update(own).point
        assert retrainer.decoupled_risk(own, best) == pytest.approx(retrainer.risk(own), abs=1e-9), values
    for point, iterate in product(case.optimum.points, run.iterates[:4]):
        assert retrainer.risk(floats(point)) <= retrainer.risk(iterate) + 1e-9
    if derivation.update.formula and model.memory is None and not run.ties:
        for before, after in zip(run.iterates[:3], run.iterates[1:4], strict=True):
            where = {x.name: sympy.Rational(value) for x, value in zip(model.theta, before, strict=True)}
            assert np.allclose(floats(derivation.update.formula, **where), after, rtol=1e-6, atol=1e-7)
    for rate in (case.verdict.rate, case.verdict.sharper_rate) if model.memory is None else ():
        if rate is not None:
            steps = np.linalg.norm(np.diff(run.iterates, axis=0), axis=1)
            assert np.all(steps[1:] <= floats([rate])[0] * steps[:-1] * (1 + 1e-6) + 1e-7), values
    if orbit.kind == "converges" and not orbit.closed_form:
        gaps = np.linalg.norm(retrainer.run(200, floats(model.start)).iterates - floats(orbit.points[0]), axis=1)
        assert gaps[-1] <= max(1e-6, gaps[ROUNDS] / 2), values


@pytest.mark.parametrize("name", BUNDLED)
def test_bundled_problem_in_every_regime(name, derived):
    derivation, random = derived(name), Random(name)
    assert derivation.is_covered
    assert {check.status for check in derivation.checks} == {"confirmed"}
    for case in derivation.cases:
        found = list(places(case, derivation.model, random))
        assert found, case.when
        for values in found:
            at = Regime(sympy.true, 20).at(list(values), list(values.values()))
            assert [other for other in derivation.cases if at.holds(other.when)] == [case]
            compare_with_simulation(derivation, case, values)


quarters = st.integers(-8, 8).map(lambda n: f"({n}/4)")


@settings(max_examples=30, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(
    loss=st.sampled_from(["(y - theta)^2", "(y - theta)^2/2 + abs(theta)/3", "(y - theta)^2 + max(0, 1 - 3*theta)"]),
    law=st.sampled_from(["{}", "Normal({}, 1)", "Uniform({0}, {0} + 1)", "{} + Exponential(1/2) - Bernoulli(1/4)"]),
    domain=st.sampled_from(["", 'domain = "-2 <= theta <= 3"', 'domain = "theta >= -1"']),
    method=st.sampled_from(["", "", 'memory = "1/3"']),
    shift=quarters,
    slope=quarters,
)
def test_random_problem(derived, loss, law, domain, method, shift, slope):
    data = law.format(f"{shift} + {slope}*theta")
    derivation = derived(f'loss = "{loss}"\nmodel = "theta"\nstart = "5/7"\n{domain}\n{method}\n[data]\ny = "{data}"')
    (case,) = derivation.cases
    assert "partial" not in (case.stable.kind, case.optimum.kind)
    assert case.orbit.evidence == "proved"
    compare_with_simulation(derivation, case, {})
