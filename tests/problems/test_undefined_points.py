"""SymPy cancels k/k and refuses to order 1/0. Neither may change an answer."""

import pytest
import sympy

import proofcheck
from proofcheck.language import tree
from proofcheck.language.symbolic import to_sympy


def derived(parameter, data, top="", expect=""):
    text = f'loss = "(y - theta)^2"\nmodel = "theta"\n{top}\n[parameters]\nk = "{parameter}"\n[data]\ny = "{data}"\n'
    return proofcheck.derive(proofcheck.Source("test", f"{text}[expect]\n{expect}"), timeout=30)


@pytest.mark.parametrize(
    ("claim", "outcome"),
    [
        ('stable = ["1/(1 - k)"]', "confirmed"),
        ('stable = ["k/k/(1 - k)"]', "contradicted"),
        ('update = "1 + k*theta^2/theta"', "contradicted"),
        ('update = "1 + k*sqrt(theta)^2"', "contradicted"),
        ('iterate = "(1 - k^t)/(1 - k)"', "confirmed"),
        ('iterate = "(1 - k^t)/(1 - k)*(t - 7)/(t - 7)"', "undecided"),
        ('when = "sqrt(k - 1/2)^2 < 1"\nsensitivity = "max(k, 1/2)"', "confirmed"),
    ],
)
def test_a_claim_has_to_be_defined(claim, outcome):
    assert [status for _, status in derived("0 <= k < 1", "1 + k*theta", 'start = "0"', claim).claims] == [outcome]


@pytest.mark.parametrize(
    ("top", "data"),
    [('domain = "k == 0 or theta <= 1/k"', "theta/2"), ("", "Piecewise((max(theta, 1/k), k > 0), (0, True))")],
)
def test_a_guarded_division_by_zero_is_harmless(top, data):
    (case,) = derived("0", data, f'start = "1"\n{top}').cases
    assert (case.stable.points, case.orbit.kind) == (((0,),), "converges")


def test_any_other_refusal_by_sympy_is_not_taken_for_false():
    with pytest.raises(TypeError):
        to_sympy(tree.Compare("<", tree.scalar("x"), tree.ZERO), {tree.scalar("x"): sympy.true})
