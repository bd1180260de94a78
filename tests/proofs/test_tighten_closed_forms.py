"""`tighten` against known worst cases, on seeded random parameters and at the edges."""

from fractions import Fraction
from random import Random

import pytest
from proof_files import proof_text

import proofcheck

F = Fraction
AT_BEST = {"best": "grad(f, s) == 0"}


def ends(claim, **tables):
    text = proof_text(claim, scalars={"c": "real"}, **tables)
    found = proofcheck.tighten(proofcheck.Source("test.toml", text), "c", timeout=60)
    return F(found.lower.exact), F(found.upper.exact)


def curved(gamma, beta):
    return f'strongly_convex = "{gamma}", smooth = "{beta}"'


def points(rounds):
    return " ".join(f"x{k}" for k in range(rounds + 1))


def fraction(random, low, high):
    denominator = random.choice([3, 7, 10, 16, 100])
    return low + (high - low) * F(random.randint(1, denominator - 1), denominator)


def retraining(rounds, gamma, beta, epsilon, eta=None):
    """The ends found, and the rate of Theorem 3.5 or of the sharp form of Theorem 3.8."""
    functions = {f"f{k}": curved(gamma, beta) for k in range(rounds)}
    assume = {f"shift{k}": f"norm(grad(f{k}, s)) <= {epsilon * beta}*norm(x{k} - s)" for k in range(rounds)}
    claim = f"norm(x{rounds} - s) <= c*norm(x0 - s)"
    if eta is None:
        assume |= {f"round{k}": f"grad(f{k}, x{k + 1}) == 0" for k in range(rounds)}
        rate, tables = F(epsilon * beta, gamma), {"vectors": "s " + points(rounds)}
    else:
        define = {f"x{k + 1}": f"x{k} - {eta}*grad(f{k}, x{k})" for k in range(rounds)}
        rate = max(abs(1 - eta * gamma), abs(1 - eta * beta)) + eta * epsilon * beta
        tables = {"vectors": "s x0", "define": define}
    return ends(claim, functions=functions, assume=assume, **tables), (rate**rounds,) * 2


def descent(steps, gamma, beta, eta, measure, start="norm(x0 - s)^2"):
    define = {f"x{k + 1}": f"x{k} - {eta}*grad(f, x{k})" for k in range(steps)}
    tables = {"vectors": "s x0", "functions": {"f": curved(gamma, beta)}, "define": define, "assume": AT_BEST}
    return ends(f"{measure} <= c*{start}", **tables)


@pytest.mark.parametrize("seed", range(24))
def test_retraining(seed):
    random = Random(seed)
    beta = fraction(random, 0, 10)
    gamma = random.choice([beta, fraction(random, 0, beta), fraction(random, 0, beta)])
    epsilon = random.choice([0, fraction(random, 0, 2), fraction(random, 0, gamma / beta)])
    eta = fraction(random, 0, 3 / beta) if seed % 2 else None
    found, truth = retraining(random.randint(1, 6), gamma, beta, epsilon, eta)
    assert found == truth


@pytest.mark.parametrize(
    "parameters",
    [
        (20, 1, 2, F(1, 4)),
        (20, 1, 2, F(1, 1000)),
        (20, 1, 2, 5),
        (20, 1, 2, 0),
        (20, 1, 2, F(1, 4), F(1, 2)),
        (12, 2, 2, F(1, 3)),
        (12, 1, 1, 2, F(3, 2)),
        (3, F(1, 10**6), 10**6, F(1, 10**13)),
        (5, 10**9, 3 * 10**9, F(1, 5), F(1, 4 * 10**9)),
        (3, 1, 1 + F(1, 10**6), F(1, 5)),
        (2, 1, 2, F(1, 10**20)),
        (2, 1, 2, 10**12),
    ],
    ids=str,
)
def test_retraining_at_the_edges(parameters):
    found, truth = retraining(*parameters)
    assert found == truth


@pytest.mark.parametrize("seed", range(10))
def test_value_after_gradient_steps(seed):
    """Drori and Teboulle's bound, which a Huber function attains."""
    random = Random(seed)
    steps, beta, share = random.randint(1, 9), fraction(random, 0, 10), fraction(random, 0, 1)
    assert descent(steps, 0, beta, share / beta, f"f(x{steps}) - f(s)") == (beta / (4 * steps * share + 2),) * 2


@pytest.mark.parametrize("seed", range(10))
def test_distance_after_gradient_steps(seed):
    random = Random(seed)
    steps, beta = random.randint(1, 9), fraction(random, 0, 10)
    gamma = fraction(random, 0, beta)
    eta = 2 / (beta + gamma) if seed < 2 else fraction(random, 0, 3 / beta)
    rate = max(abs(1 - eta * gamma), abs(1 - eta * beta))
    assert descent(steps, gamma, beta, eta, f"norm(x{steps} - s)^2") == (rate ** (2 * steps),) * 2


def test_tight_inequalities_that_no_proof_uses():
    assert descent(9, F(9, 10), 1, 1, "f(x9) - f(s)", "(f(x0) - f(s))") == (F(1, 10**18),) * 2


def test_two_worst_cases_that_differ_in_the_nineteenth_digit():
    lower, upper = descent(9, F(9, 10), 1, 1, "f(x9) - f(s)")
    assert lower <= F(9, 20) / (10**18 - F(1, 10)) <= upper <= lower * (1 + F(1, 10**9))


def test_twenty_gradient_steps():
    assert descent(20, 0, 1, 1, "f(x20) - f(s)") == (F(1, 82),) * 2


@pytest.mark.parametrize("seed", range(6))
def test_proximal_steps(seed):
    random = Random(seed)
    sizes = [fraction(random, 0, 5) for _ in range(random.randint(1, 6))]
    assume = {f"step{k}": f"x{k + 1} == x{k} - {eta}*grad(f, x{k + 1})" for k, eta in enumerate(sizes)}
    tables = {"vectors": "s " + points(len(sizes)), "functions": {"f": ""}, "assume": AT_BEST | assume}
    assert ends(f"f(x{len(sizes)}) - f(s) <= c*norm(x0 - s)^2", **tables) == (1 / (4 * sum(sizes)),) * 2


@pytest.mark.parametrize("steps", [1, 2, 3, 5])
def test_halpern_iteration(steps):
    pairs = [(f"x{k}", f"t{k}") for k in range(steps + 1)] + [("s", "s")]
    assume = {f"{x}_{y}": f"norm({t} - {u}) <= norm({x} - {y})" for x, t in pairs for y, u in pairs if x < y}
    define = {f"x{k + 1}": f"(x0 + {k + 1}*t{k})/{k + 2}" for k in range(steps)}
    tables = {"vectors": "x0 " + " ".join(t for _, t in pairs), "define": define, "assume": assume}
    assert ends(f"norm(x{steps} - t{steps}) <= c*norm(x0 - s)", **tables) == (F(2, steps + 1),) * 2


def assert_encloses_root(found, square):
    lower, upper = found
    assert lower >= 0 and lower**2 <= square <= upper**2
    assert upper - lower <= upper / 10**9


@pytest.mark.parametrize("seed", range(10))
def test_damped_retraining_is_enclosed(seed):
    random = Random(seed)
    share, stretch = fraction(random, 0, 1), fraction(random, 0, 4)
    assume = {"lipschitz": f"norm(y) <= {stretch}*norm(x)", "negating": "dot(x, y) <= 0"}
    found = ends(f"norm({1 - share}*x + {share}*y) <= c*norm(x)", vectors="x y", assume=assume)
    assert_encloses_root(found, (1 - share) ** 2 + (share * stretch) ** 2)


@pytest.mark.parametrize("seed", range(10))
def test_an_eigenvalue_is_enclosed(seed):
    """The largest eigenvalue of [[a, b], [b, -a]] is the root of a² + b²."""
    random = Random(seed)
    a, b = (fraction(random, 0, 9) * F(10) ** random.randint(-3, 3) for _ in range(2))
    claim = f"{a}*(norm(x)^2 - norm(y)^2) + {2 * b}*dot(x, y) <= c*(norm(x)^2 + norm(y)^2)"
    assert_encloses_root(ends(claim, vectors="x y"), a**2 + b**2)


def test_the_best_of_some_subgradient_steps_is_enclosed():
    """No method can promise better than 1/√7 from seven points, and steps of 1/3 turn out to reach that."""
    define = {f"x{k + 1}": f"x{k} - grad(f, x{k})/3" for k in range(6)}
    assume = AT_BEST | {"near": "norm(x0 - s) <= 1"} | {f"l{k}": f"norm(grad(f, x{k})) <= 1" for k in range(7)}
    claim = f"min({', '.join(f'f(x{k})' for k in range(7))}) - f(s) <= c"
    assert_encloses_root(ends(claim, vectors="s x0", functions={"f": ""}, define=define, assume=assume), F(1, 7))
