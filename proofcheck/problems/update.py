"""The update G: what one round of retraining, or one gradient step, makes of the deployed model."""

from dataclasses import dataclass
from functools import cached_property

import sympy
from sympy import Expr

from proofcheck.problems.exact import ask
from proofcheck.problems.exact.algebra import Point, Unsettled, Variables, derivative, gradient, helper, substitute
from proofcheck.problems.exact.ask import Formula
from proofcheck.problems.exact.conditions import agree, complement, merge, piecewise, shortened
from proofcheck.problems.exact.line import Cell, cells, runs
from proofcheck.problems.exact.oracle import Beside, Oracle, has_kinks
from proofcheck.problems.exact.regimes import Regime, explore
from proofcheck.problems.exact.solutions import Solutions, is_true
from proofcheck.problems.minimise import Block, block_minimisers, blocks, minimisers
from proofcheck.problems.minimise.quadratic import explicit_minimisers, quadratic_parts
from proofcheck.problems.model import Model

MARKERS = TIE, NO_MINIMISER, UNKNOWN = helper("tie"), helper("none"), helper("unknown")
_OUTSIDE = Solutions(complete=False)


@dataclass(frozen=True)
class Piece:
    """Where `condition` holds, the next model is any of `minimisers`. None means that there is no closed form."""

    condition: Formula
    minimisers: Solutions | None

    def coordinate(self, index: int) -> Expr:
        """The value, or one of the symbols TIE, NO_MINIMISER and UNKNOWN."""
        if self.minimisers is None or self.minimisers.kind == "partial":
            return UNKNOWN
        return (
            self.minimisers.only[index] if self.minimisers.only else NO_MINIMISER if self.minimisers.is_empty else TIE
        )


@dataclass(frozen=True)
class Update:
    """Groups of the candidate's coordinates that are chosen independently, each with pieces that cover the domain.

    The first piece whose condition holds applies.
    """

    candidate: Variables
    blocks: tuple[tuple[Variables, tuple[Piece, ...]], ...]

    @cached_property
    def marked(self) -> Point:
        """One expression for each coordinate, with TIE, NO_MINIMISER or UNKNOWN where it has no single value."""
        found = {
            x: piecewise([(piece.coordinate(index), piece.condition) for piece in pieces])
            for group, pieces in self.blocks
            for index, x in enumerate(group)
        }
        return tuple(found[x] for x in self.candidate)

    @property
    def formula(self) -> Point | None:
        """One expression for each coordinate. A Piecewise leaves out the models with a tie or no minimiser."""
        found: list[Expr] = []
        for value in self.marked:
            if value.has(UNKNOWN) or value in (TIE, NO_MINIMISER):
                return None
            if value.has(TIE, NO_MINIMISER):
                group, pieces = next(block for block in self.blocks if self.candidate[len(found)] in block[0])
                index = group.index(self.candidate[len(found)])
                branches = [(p.coordinate(index), p.condition) for p in pieces if p.minimisers and p.minimisers.only]
                if not branches:
                    return None
                value = sympy.Piecewise(*branches, evaluate=False)
            found.append(value)
        return tuple(found)

    @property
    def is_explicit(self) -> bool:
        return not any(value.has(UNKNOWN) for value in self.marked)


def update_at(model: Model, point: Point) -> Solutions:
    """The exact set G(point), or the gradient step from it, when every parameter has a value. May raise Unsettled."""
    objective = substitute(round_objective(model, _risk(model)), dict(zip(model.theta, point, strict=True)))
    if objective.has(UNKNOWN):
        objective = Regime(model.assumptions, model.seconds).resolve(objective)
    if objective.has(UNKNOWN):
        raise Unsettled("the risk has no gradient there")
    regime = Regime(model.assumptions, model.seconds)
    return minimisers(objective, model.phi, model.as_candidate(model.domain), regime, model.seconds)


def best_response(model: Model) -> Update:
    """The minimisers of the decoupled risk."""
    return minimiser_map(model, _risk(model), model.theta, model.domain)


def derive_update(model: Model) -> Update:
    """The map that the rounds follow when there is no memory."""
    return minimiser_map(model, round_objective(model, _risk(model)), model.theta, model.domain)


def _risk(model: Model) -> Expr:
    if model.risk is None:
        raise Unsettled("the mean loss has no closed form")
    return model.risk


def round_objective(model: Model, risk: Expr) -> Expr:
    """What a round minimises. A projected gradient step minimises the distance to the plain step."""
    if model.gradient_step is None:
        return risk
    slopes = own_gradient(model, risk)
    targets = (x - model.gradient_step * slope for x, slope in zip(model.theta, slopes, strict=True))
    return sympy.Add(*((y - target) ** 2 for y, target in zip(model.phi, targets, strict=True)))


def own_gradient(model: Model, risk: Expr) -> Point:
    """The gradient in the candidate, at the deployed model. UNKNOWN at a kink."""
    terms = sympy.Add.make_args(risk)
    smooth = sympy.Add(*(term for term in terms if not has_kinks(term)))
    slopes = list(map(model.as_deployed, gradient(smooth, model.phi)))
    for term in filter(has_kinks, terms):
        for index, (x, y) in enumerate(zip(model.theta, model.phi, strict=True)):
            along = substitute(
                term, {other: own for own, other in zip(model.theta, model.phi, strict=True) if other != y}
            )

            def slope(regime: Regime, along: Expr = along, x: Expr = x, y: Expr = y) -> Expr:
                at = regime.at([y], [x])
                branches = [Beside(regime, y, x, side).resolve(along) for side in (-1, 1)]
                left, right = (at.value(derivative(branch, y)) for branch in branches)
                is_continuous = all(at.sign(branch - at.resolve(along)) == 0 for branch in branches)
                return left if is_continuous and regime.same((left,), (right,)) else UNKNOWN

            found = explore(slope, sympy.And(model.assumptions, model.domain), model.seconds)
            known = [(regime, UNKNOWN if isinstance(value, Unsettled) else value) for regime, value in found]
            slopes[index] += piecewise([(value, condition) for condition, value in merge(known, model.theta)])
    return tuple(slopes)


def minimiser_map(model: Model, objective: Expr, inputs: Variables, allowed: Formula) -> Update:
    """The minimisers over the candidate, as a function of the inputs."""
    found = blocks(objective, model.phi, model.as_candidate(model.domain))
    return Update(model.phi, tuple((block[1], _pieces(model, block, inputs, allowed)) for block in found))


def _pieces(model: Model, block: Block, inputs: Variables, allowed: Formula) -> tuple[Piece, ...]:
    f, group, domain = block
    given, seconds = sympy.And(model.assumptions, allowed), model.seconds

    def best(oracle: Oracle) -> Solutions | None:
        try:
            if f.has(UNKNOWN) and _without_own_kinks(f, group, oracle).has(UNKNOWN):
                return None
            return block_minimisers(f, group, domain, oracle, seconds)
        except Unsettled:
            return None

    if len(group) > 1 and not (domain is sympy.true and quadratic_parts(f, group)):
        options = [] if f.has(UNKNOWN) else explicit_minimisers(f, group, domain, Regime(given, seconds))
        pieces = [Piece(shortened(condition, given, seconds), found) for condition, found in options]
        pieces = [piece for piece in pieces if piece.condition is not sympy.false]
        covered = sympy.Or(*(piece.condition for piece in pieces))
        return (
            tuple(pieces)
            if ask.proves(covered, given, seconds=seconds)
            else (*pieces, Piece(complement(covered), None))
        )
    symbols = (f.free_symbols | domain.free_symbols) - {*group, UNKNOWN}
    if len(symbols) == 1 and (x := next(iter(symbols))) in inputs:
        own = sympy.And(*(part for part in sympy.And.make_args(allowed) if part.free_symbols == {x}))
        outer = Regime(model.assumptions, seconds)
        found = list(cells(lambda inside: best(inside) if is_true(own, inside) else _OUTSIDE, x, outer))
        pieces = [Piece(when, run.value) for when, run in runs(_healed(found, x, outer), x) if run.value != _OUTSIDE]
        return tuple(pieces) if len(pieces) > 1 else (Piece(sympy.true, pieces[0].minimisers),)
    answers = [(r, None if isinstance(a, Unsettled) else a) for r, a in explore(best, given, seconds, 3 * seconds)]
    return tuple(Piece(*pair) for pair in merge(answers, inputs))


def _without_own_kinks(f: Expr, group: Variables, oracle: Oracle) -> Expr:
    return substitute(f, {part: oracle.resolve(part) for part in f.atoms(sympy.Piecewise) if not part.has(*group)})


def _healed(found: list[Cell[Solutions | None]], x: sympy.Symbol, outer: Regime) -> list[Cell[Solutions | None]]:
    """Give each single point the formula of a neighbouring interval, if that has the right value there."""
    for index, cell in enumerate(found):
        if not cell.is_point or cell.value is None or not cell.value.only:
            continue
        at, beside = outer.at([x], [cell.low]), (found[index - 1].value, found[index + 1].value)
        if None in beside and all(other in (None, _OUTSIDE) for other in beside):
            found[index] = Cell(cell.low, cell.high, None)
            continue
        for other in beside:
            try:
                if (
                    other
                    and other.only
                    and (agree(other, cell.value, None) or at.same(tuple(map(at.resolve, other.only)), cell.value.only))
                ):
                    found[index] = Cell(cell.low, cell.high, other)
                    break
            except Unsettled:
                continue
        else:
            found[index] = Cell(cell.low, cell.high, Solutions((tuple(map(at.value, cell.value.only)),)))
    return found
