"""The sensitivity: the Lipschitz constant of the map from the deployed model to the law of the data, in W1.

A coupling bounds it from above, and the mean of any 1-Lipschitz function of the data bounds it from below. Each method
below gives one or both, and they are tried in turn until the two meet.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import combinations
from operator import sub

import sympy
from sympy import And, Eq, Expr, Matrix, Symbol, true
from sympy.logic.boolalg import Boolean

from proofcheck.language.symbolic import symbol
from proofcheck.problems.constants.cells import Cell, domain_cells, hull, support_cells
from proofcheck.problems.constants.climb import Region
from proofcheck.problems.constants.coupling import Coupling, couple, mean_absolute, split_moments
from proofcheck.problems.constants.estimate import UNBOUNDED, ZERO, Estimate, Sentence, largest
from proofcheck.problems.constants.kinks import flattened, jumps, off_seams
from proofcheck.problems.constants.lipschitz import Field, jacobian, lipschitz
from proofcheck.problems.constants.logic import implies, primed
from proofcheck.problems.constants.results import Finding
from proofcheck.problems.constants.spectra import eigenvalues, restricted, square_root
from proofcheck.problems.constants.supremum import supremum
from proofcheck.problems.constants.transport import MAX_POINTS, extreme_potentials
from proofcheck.problems.constants.working import shown, why_infinite
from proofcheck.problems.exact.algebra import compare
from proofcheck.problems.model import Model

_FAR_TAIL = 8
_MOST_COINS = 4
_NOISE = {"Normal": "standard normal", "Uniform": "uniform on [−1, 1]", "Exponential": "exponential of mean 1"}
Attempt = tuple[Estimate, Sentence] | None


def sensitivity(model: Model) -> Finding:
    estimate, working = Estimate(ZERO.lower, UNBOUNDED), []
    coupling = couple(model, coins_as_noise=True)
    for method in (_translation, _fixed_points, _location_scale, _two_laws, _means, _shared_noise) if coupling else ():
        if coupling and (attempt := method(model, coupling)):
            estimate = estimate.refined(attempt[0], model.assumptions)
            working.append(attempt[1])
            if estimate.is_settled(model.assumptions):
                break
    return Finding(estimate, (*working, why_infinite("As the model moves, the law", estimate)))


def _lipschitz(values: Sequence[Expr], model: Model) -> Estimate:
    return lipschitz(Field(tuple(values), model.theta, Region((), true, model.assumptions)), domain_cells(model))


def _moving_part(expr: Expr, model: Model) -> Expr:
    return sympy.expand_mul(expr).as_independent(*model.theta, as_Add=True)[1]


def _translation(model: Model, coupling: Coupling) -> Attempt:
    shifts = {tuple(_moving_part(coordinate, model) for coordinate in point) for point in coupling.points}
    shift = shifts.pop()
    if shifts or coupling.sources(*shift) or sympy.Tuple(*coupling.weights).has(*model.theta):
        return None
    if not any(entry.has(*model.theta) for entry in shift):
        return ZERO, ("The law of the data point does not depend on the deployed model.",)
    sentence = ("Deploying a model only translates the data", *shown(", by ", shift), ".")
    return _lipschitz(shift, model), (*sentence, " So W₁ is the distance between two translations.")


def _fixed_points(model: Model, _: Coupling) -> Attempt:
    cells = support_cells(model)
    points = list(dict.fromkeys(cell.point for cell in cells))
    if not 2 <= len(points) <= MAX_POINTS or any(sympy.Tuple(*point).free_symbols for point in points):
        return None
    if (coupling := couple(model, coins_as_noise=False)) is None:
        return None
    chances = [coupling.mean([_indicator(point, target) for point in coupling.points]) for target in points]
    if None in chances:
        return None
    means = [sympy.Add(*(f * p for f, p in zip(values, chances, strict=True))) for values in extreme_potentials(points)]
    distinct = {sympy.factor_terms(_moving_part(mean, model)): None for mean in means}
    estimate = largest((_lipschitz([mean], model) for mean in distinct), model.assumptions)
    if len(points) == 2:
        gap = _length(map(sub, *points))
        sentence = ("The data take two values, ", gap, " apart. So W₁ is that distance times the change in the")
        return estimate, (*sentence, " probability of one of them", *shown(", ", [chances[1]]), ".")
    return estimate, (
        f"The data take {len(points)} values",
        *shown(", with probabilities ", [sympy.expand(chance) for chance in chances]),
        f". By duality, W₁ is the largest change in the mean of {len(means)} extreme 1-Lipschitz functions on them.",
    )


def _indicator(point: Sequence[Expr], target: Sequence[Expr]) -> Expr:
    same = And(*(Eq(a, b) for a, b in zip(point, target, strict=True)))
    return sympy.Piecewise((1, sympy.piecewise_fold(same) if same.has(sympy.Piecewise) else same), (0, true))


def _location_scale(model: Model, coupling: Coupling) -> Attempt:
    """On the line, sharing the quantile is the best coupling. Independent coordinates that stay put are free."""
    if len(coupling.points) > 1:
        return None
    moving = [coordinate for coordinate in coupling.points[0] if coordinate.has(*model.theta)]
    noises = [{*coupling.sources(coordinate)} for coordinate in moving]
    noises.append({*coupling.sources(*(c for c in coupling.points[0] if c not in moving))})
    laws = [law for coordinate in moving if (law := coupling.location_and_scale(coordinate))]
    if len(laws) < len(moving) or any(one & other for one, other in combinations(noises, 2)):
        return None
    sentence: Sentence
    location, scale, family = laws[0]
    scale = scale if family == "Exponential" else abs(scale)
    if len(laws) > 1:
        if any(law[0].has(*model.theta) or law[1:] != (laws[0][1], "Normal") for law in laws):
            return None
        radius = (
            sympy.sqrt(2) * sympy.gamma(sympy.Rational(len(laws) + 1, 2)) / sympy.gamma(sympy.Rational(len(laws), 2))
        )
        sentence = ("The data are an isotropic normal of spread ", scale, ", so W₁ is the change in the spread times")
        return _lipschitz([scale], model).map(lambda value: radius * value), (
            *sentence,
            " the mean radius ",
            radius,
            ".",
        )
    sentence = ("The data that move are a + b·X with a = ", location, ", b = ", scale, f" and X {_NOISE[family]}.")
    sentence += (" On the line, W₁ is the mean of |Δa + Δb·X|.",)
    if not _moving_part(location, model):
        return _lipschitz([scale], model).map(
            lambda value: mean_absolute(sympy.S.Zero, sympy.S.One, family) * value
        ), sentence
    field = Field((location, scale), model.theta, Region((), true, model.assumptions))

    def speed(cell: Cell) -> Estimate:
        basis, independent, _ = cell.directions()
        if not basis.cols:
            return ZERO
        slopes = (jacobian(field.near(cell), model.theta) * basis).xreplace(field.at(cell))
        slopes *= sympy.diag(*(1 / _length(basis.col(i)) for i in range(basis.cols)))
        columns = [slopes.col(i) for i in range(slopes.cols) if any(slopes.col(i))]
        region, generic = cell.beside(field.fixed), And(cell.inside, independent, off_seams(slopes, cell.variables))
        found = jumps(field.on(cell), cell, field.fixed) | ZERO
        if family == "Normal" and all(any(row) for row in slopes.tolist()) and slopes.has(*cell.variables):
            return found | _by_cuts(columns, family, region, generic, _FAR_TAIL)
        if len(columns) == 1:
            return found | supremum(mean_absolute(columns[0][0], columns[0][1], family), region, generic)
        if family != "Exponential" and all(
            sympy.expand(p[0] * q[1] - p[1] * q[0]) == 0 for p, q in combinations(columns, 2)
        ):
            a, b = _length(slopes.row(0)), _length(slopes.row(1))
            return found | supremum(mean_absolute(a, b, family), region, generic)
        return found | _by_cuts(columns, family, region, generic)

    found = largest(map(speed, domain_cells(model)), model.assumptions)
    around = _convex_cover(model)
    return Estimate(found.lower, (found if around in domain_cells(model) else speed(around)).upper), sentence


def _two_laws(model: Model, coupling: Coupling) -> Attempt:
    """A mixture of two fixed laws on the line. W1 depends only on the difference of two laws, so it scales with it."""
    values = [value for point in coupling.points for value in point]
    weight = coupling.weights[-1]
    if (
        not len(coupling.points) == len(values) == 2
        or sympy.Tuple(*values).has(*model.theta)
        or coupling.sources(weight)
    ):
        return None
    laws = [coupling.location_and_scale(value) if coupling.sources(value) else (value, 0, "") for value in values]
    if laws[0] is None or laws[1] is None:
        return None
    (a, b, family), (c, d, other) = laws[0], laws[1]
    if (family and other and family != other) or (
        "Exponential" in (family, other) and not implies(model.assumptions, sympy.S(b * d >= 0))
    ):
        return None
    stretch = b - d if "Exponential" in (family, other) else abs(b) - abs(d)
    gap = mean_absolute(sympy.S(a - c), sympy.S(stretch), family or other)
    if not implies(model.assumptions, gap > 0):
        return None
    sentence = (
        "The data mix two fixed laws that lie ",
        gap,
        " apart in W₁. So W₁ is that times the change in ",
        weight,
        ".",
    )
    return _lipschitz([weight], model).map(lambda value: gap * value), sentence


def _by_cuts(columns: Sequence[Matrix], family: str, region: Region, generic: Boolean, reach: int = 0) -> Estimate:
    """The largest speed in any direction, by duality: the best test function is a V, with its tip at some cut.

    Normal cuts can be kept within a `reach` of 8, for interval arithmetic. The tails change the speed by under 1e-12.
    """
    cut = symbol("cut'")
    mass, moment, cuts = split_moments(cut, family)
    region = Cell((cut,), (cut,), And(cut >= -reach, cut <= reach) if reach else cuts).beside(region)
    found = supremum(sympy.Add(*((a * mass + b * moment) ** 2 for a, b in columns)), region, generic).map(square_root)
    margin = 1 + sympy.Rational(1, 10**12) if reach else 1
    return replace(found, upper=found.map(lambda value: margin * value).upper)


def _length(vector: Iterable[Expr]) -> Expr:
    return square_root(sympy.Add(*(sympy.expand(entry) ** 2 for entry in vector)))


def _convex_cover(model: Model) -> Cell:
    cells = domain_cells(model)
    if len(cells) == 1 and cells[0].is_convex(model.assumptions):
        return cells[0]
    return hull(cells, model.theta, model.theta, model.assumptions)


def _means(model: Model, coupling: Coupling) -> Attempt:
    means = [coupling.mean(values) for values in zip(*coupling.points, strict=True)]
    known = [sympy.expand_mul(mean) for mean in means if mean is not None]
    if not known:
        return None
    estimate, sentence = _lipschitz(known, model), shown(", ", known)
    if len(known) == len(means) and _is_monotone(model, coupling):
        return estimate, ("Every sample moves the same way, so W₁ is the distance between the means", *sentence, ".")
    return replace(estimate, upper=UNBOUNDED), ("W₁ is at least the distance between the means", *sentence, ".")


def _is_monotone(model: Model, coupling: Coupling) -> bool:
    """Whether a model on the line moves just one coordinate, and in one direction whatever the noise."""
    moving = {i for point in coupling.points for i, value in enumerate(point) if value.has(*model.theta)}
    if len(model.theta) > 1 or len(moving) != 1 or sympy.Tuple(*coupling.weights).has(*model.theta):
        return False
    (index,), (theta,) = moving, model.theta
    later = {theta: primed(theta)}
    given = And(coupling.given, model.domain.xreplace(later), theta < later[theta], coupling.range())
    changes = [point[index].xreplace(later) - point[index] for point in coupling.points]
    return any(implies(given, And(*(compare(change, way) for change in changes))) for way in (">=", "<="))


def _shared_noise(model: Model, coupling: Coupling) -> Attempt:
    """Each point moves along with the model, and the weight that a point gains comes from one chosen point."""
    cell = _convex_cover(model)
    noise = Region(coupling.symbols, coupling.range(), model.assumptions)
    at, basis = dict(zip(model.theta, cell.point, strict=True)), cell.directions()[0]
    region = cell.beside(noise)

    def flat(expr: Expr) -> Expr:
        return flattened(expr, model.theta, region, at)

    coupling = replace(
        coupling, weights=tuple(map(flat, coupling.weights)), points=tuple(tuple(map(flat, p)) for p in coupling.points)
    )
    everything = [value.xreplace(at) for values in (coupling.weights, *coupling.points) for value in values]
    torn = jumps(everything, cell, noise).upper
    if not basis.cols or implies(model.assumptions, sympy.Or(*(condition for condition, _ in torn))):
        return None

    def steepness(values: Sequence[Expr]) -> Expr:
        slopes = jacobian(values, model.theta)
        slopes = slopes.extract([i for i in range(slopes.rows) if any(slopes.row(i))], list(range(slopes.cols)))
        if slopes.shape in ((0, basis.rows), (1, 1)):
            return abs(sum(slopes, sympy.S.Zero))
        form = restricted(slopes.T * slopes, basis)
        few = slopes.rows == 1 or form.rows == 1
        return sympy.Max(*map(square_root, (None if few else eigenvalues(form)) or [form.trace()]))

    drift = [weight * steepness(point) for weight, point in zip(coupling.weights, coupling.points, strict=True)]
    estimate = Estimate((), UNBOUNDED)
    changing = [i for i, weight in enumerate(coupling.weights) if weight.has(*model.theta)]
    for source in changing[: 1 if len(changing) == 2 else 4] or [0]:
        flows = [
            steepness([coupling.weights[i]]) * _length(map(sub, coupling.points[i], coupling.points[source]))
            for i in changing
        ]
        speed = sympy.Add(*(_mean_at_most(term, coupling) for term in drift + flows))
        estimate = estimate.refined(Estimate((), supremum(speed.xreplace(at), region).upper), model.assumptions)
    few_atoms = len(coupling.noise) <= _MOST_COINS and all(draw.family == "Bernoulli" for draw in coupling.noise)
    if few_atoms and not changing and basis.cols == 1 and cell in domain_cells(model):
        # Over a short step, no atom can do better than to follow itself.
        speed = speed.xreplace(at)
        found = ZERO | supremum(speed, region, And(cell.inside, off_seams(speed, cell.variables)))
        sentence = ("The data are a few points of fixed weight, so W₁ grows at their mean speed", *shown(", ", [speed]))
        return replace(found, upper=found.upper + torn), (*sentence, ".")
    sentence = ("With the same noise for both models, the data move at a mean speed", *shown(" of at most ", [speed]))
    return Estimate((), estimate.upper + torn + ZERO.upper), (*sentence, ", which bounds W₁ from above.")


def _mean_at_most(cost: Expr, coupling: Coupling) -> Expr:
    """A bound on the mean of a nonnegative cost over the noise. Noise that is left in has to be maximised over."""
    coins: list[Symbol] = [draw.symbol for draw in coupling.sources(cost) if draw.family == "Bernoulli"]
    if 0 < len(coins) <= _MOST_COINS:
        p = coupling.sources(coins[0])[0].arguments[0]
        tails, heads = (_mean_at_most(cost.xreplace({coins[0]: sympy.S(side)}), coupling) for side in (0, 1))
        return (1 - p) * tails + p * heads
    scale, random = sympy.factor_terms(cost).as_independent(*coupling.symbols, as_Add=False)
    if not coupling.sources(cost):
        return cost
    if isinstance(random, sympy.Abs) and (law := coupling.location_and_scale(random.args[0])):
        return scale * mean_absolute(*law)
    if (mean := coupling.average(cost)) is not None:
        return mean
    square = coupling.average(cost**2)
    return cost if square is None else sympy.sqrt(square)
