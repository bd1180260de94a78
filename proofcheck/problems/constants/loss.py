"""The constants of the loss: strong convexity, and the Lipschitz constants of its gradient."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

import sympy
from sympy import And, Expr
from sympy.logic.boolalg import Boolean

from proofcheck.problems.constants.cells import Cell, domain_cells, support_cells
from proofcheck.problems.constants.climb import Region
from proofcheck.problems.constants.estimate import NOTHING, UNKNOWN, Estimate, largest
from proofcheck.problems.constants.kinks import Vector, has_holes, jumps, off_seams
from proofcheck.problems.constants.lipschitz import Field, derivative, jacobian, lipschitz, over_pairs, squared_distance
from proofcheck.problems.constants.logic import defined, is_transcendental
from proofcheck.problems.constants.results import Finding
from proofcheck.problems.constants.spectra import restricted, top_eigenvalue
from proofcheck.problems.constants.supremum import supremum
from proofcheck.problems.constants.working import derivative_sentence, support_sentence, why_infinite
from proofcheck.problems.exact.algebra import affine_parts, gradient, size
from proofcheck.problems.model import Model

_LARGEST_RISK = 100  # leaves of a transcendental mean loss; beyond that, the constant of the loss itself stands in


@lru_cache(maxsize=8)
def strong_convexity(model: Model) -> Finding:
    """The largest gamma for which the loss is gamma-strongly convex at every point of the support."""
    estimate = largest((_concavity(loss, model) for loss in _losses(model, model.loss)), model.assumptions)
    hessian = derivative_sentence("The second derivative of the loss in the model", model.loss, *[model.theta] * 2)
    return Finding(estimate, (hessian, why_infinite("It is not convex: its slope", estimate)))


def mean_strong_convexity(model: Model) -> Finding:
    """The same for the mean loss, under every deployed model."""
    if _curvature_ignores_data(model):
        return Finding(strong_convexity(model).estimate, ())
    if model.risk is None or (is_transcendental(model.risk, model.phi) and size(model.risk) > _LARGEST_RISK):
        return Finding(working=())
    region = Region(model.phi, model.as_candidate(model.domain), model.assumptions)
    swapped = model.risk.xreplace(dict(zip(model.theta + model.phi, model.phi + model.theta, strict=True)))
    estimate = _concavity(Field((swapped,), model.theta, region, model.theta), model)
    return Finding(estimate, (derivative_sentence("That of the mean loss", model.risk, model.phi, model.phi),))


def smoothness_in_the_model(model: Model) -> Finding:
    def estimates() -> Iterator[Estimate]:
        for loss in _losses(model, model.loss):
            yield _steps(loss, model)
            yield lipschitz(loss, domain_cells(model))

    estimate = largest(estimates(), model.assumptions)
    return Finding(estimate, (why_infinite("As the model moves, the gradient", estimate),))


def smoothness_in_the_data(model: Model) -> Finding:
    """A step in the loss counts as infinite, since a gradient that misses it says nothing of the mean loss."""
    region = Region(model.theta, model.domain, model.assumptions)
    with_data = _terms_with_data(model)

    def estimates() -> Iterator[Estimate]:
        yield from (_steps(loss, model) for loss in _losses(model, with_data))
        yield lipschitz(Field((with_data,), model.data_point, region, model.theta), support_cells(model))

    estimate = largest(estimates(), model.assumptions)
    mixed = derivative_sentence("The derivative of its gradient in the data", with_data, model.theta, model.data_point)
    return Finding(estimate, (support_sentence(model), mixed, why_infinite("As the data move, the gradient", estimate)))


def _terms_with_data(model: Model) -> Expr:
    return sympy.Add(*(term for term in sympy.Add.make_args(model.loss) if term.has(*model.data_point)))


@lru_cache(maxsize=8)
def _curvature_ignores_data(model: Model) -> bool:
    terms = _terms_with_data(model)
    if not terms.is_polynomial(*model.theta, *model.data_point):
        return False
    return affine_parts(gradient(terms, model.theta), model.theta + model.data_point) is not None


def _losses(model: Model, loss: Expr) -> Iterator[Field]:
    """The gradient of the loss as a function of the model, on each cell of the support."""
    origin = Cell((sympy.S.Zero,) * len(model.data_point), (), sympy.true)
    for cell in [origin] if _curvature_ignores_data(model) else support_cells(model):
        value = loss.xreplace(dict(zip(model.data_point, cell.point, strict=True)))
        fixed = Region(cell.variables, cell.condition, model.assumptions, cell.generic)
        yield Field((value,), model.theta, fixed, model.theta)


def _steps(loss: Field, model: Model) -> Estimate:
    """Infinite if the loss itself is discontinuous in the model."""
    return largest((_steps_on(loss, cell) for cell in domain_cells(model)), model.assumptions)


def _steps_on(loss: Field, cell: Cell) -> Estimate:
    values = [loss.plain_near(cell)[0].xreplace(loss.at(cell))]
    if not loss.values[0].has(sympy.Piecewise):
        return UNKNOWN if has_holes(values, cell, loss.fixed) else NOTHING
    found = jumps(values, cell, loss.fixed)
    return replace(found, why=found.why and (" does not exist everywhere, since the loss", *found.why))


def _concavity(loss: Field, model: Model) -> Estimate:
    """Minus the constant of strong convexity."""
    return over_pairs(loss, domain_cells(model), _concavity_within, _concavity_across)


def _concavity_within(loss: Field, cell: Cell) -> Estimate:
    basis, independent, _ = cell.directions()
    if not basis.cols:
        return NOTHING
    slopes, at = loss.near(cell), loss.at(cell)
    along = [derivative(loss.plain_near(cell)[0].xreplace(at), v) for v in cell.moving] if _kinked(slopes) else []
    found = _steps_on(loss, cell) | jumps(along, cell, loss.fixed, _bends_down, slopes_in=cell.moving)
    if found.is_infinite(loss.fixed.given):
        return found
    region = cell.beside(loss.fixed)
    hessian = restricted(jacobian(slopes, loss.coordinates).xreplace(at), basis)
    return found | top_eigenvalue(-hessian, region, And(cell.inside, independent, off_seams(hessian, cell.variables)))


def _kinked(slopes: Sequence[Expr]) -> bool:
    return any(entry.has(sympy.Piecewise) for entry in slopes)


def _bends_down(change: Vector, normal: Vector) -> Boolean:
    return sympy.Add(*(a * b for a, b in zip(change, normal, strict=True))) < 0


def _concavity_across(loss: Field, one: Cell, other: Cell) -> Estimate:
    """From the definition: how far the loss at one point lies above the tangent at another."""
    distance = squared_distance(one, other)
    if distance == 0:
        return NOTHING
    region = one.beside(other.beside(loss.fixed)).where(defined(1 / distance))

    def shortfall(base: Cell, target: Cell) -> Estimate:
        here, there = (loss.plain_near(cell)[0].xreplace(loss.at(cell)) for cell in (base, target))
        slopes = loss.on(base)
        rise = sympy.Add(*(g * (t - b) for g, t, b in zip(slopes, target.point, base.point, strict=True)))
        generic = off_seams(sympy.Tuple(*slopes), region.variables)
        return supremum(sympy.factor(2 * (here + rise - there) / distance), region, generic)

    return shortfall(one, other) | shortfall(other, one)
