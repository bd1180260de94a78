"""Conditions: asking Z3 about them, taking them apart, and shortening them."""

from collections.abc import Callable, Collection, Iterable
from functools import lru_cache
from typing import Any

import sympy
from sympy import And, Basic, Expr, Ne, Or, Symbol, false, true
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from proofcheck.language.symbolic import symbol
from proofcheck.problems.exact import ask
from proofcheck.problems.exact.algebra import affine_parts, factors

QUERY_SECONDS = 1.0  # Most questions take a millisecond. One that is given up costs sharpness, never truth.
BRANCHING = (sympy.Piecewise, sympy.Abs, sympy.Max, sympy.Min)
_TRANSCENDENTAL = (sympy.exp, sympy.log, sympy.erf)


def ordered(items: Iterable[Any]) -> list[Any]:
    return sorted(items, key=sympy.default_sort_key)


def primed(variable: Symbol, mark: str = "'") -> Symbol:
    """A second copy of a variable, under a name that no file can declare."""
    return symbol(variable.name + mark)


@lru_cache(maxsize=4096)
def satisfiable(*conditions: Boolean) -> bool | None:
    return ask.satisfiable(*conditions, seconds=_seconds(*conditions))


def _seconds(*conditions: Boolean) -> float:
    """What Z3's few facts about exp can prove at all, they prove quickly."""
    return QUERY_SECONDS / (3 if any(condition.has(*_TRANSCENDENTAL) for condition in conditions) else 1)


def is_transcendental(expr: Basic, variables: Collection[Symbol]) -> bool:
    powers = (power.exp for power in expr.atoms(sympy.Pow))
    return any(part.has(*variables) for part in (*expr.atoms(*_TRANSCENDENTAL), *powers))


def impossible(*conditions: Boolean) -> bool:
    return satisfiable(*conditions) is False


@lru_cache(maxsize=4096)
def implies(given: Boolean, claim: Boolean) -> bool:
    return claim is true or ask.proves(claim, given, seconds=_seconds(claim, given))


@lru_cache(maxsize=4096)
def negated(condition: Boolean) -> Boolean:
    """True wherever the condition is not. A comparison with an undefined side is false, and so is its opposite."""
    if isinstance(condition, And | Or):
        return (Or if isinstance(condition, And) else And)(*map(negated, condition.args))
    return Or(negated(defined(condition)), ~condition) if isinstance(condition, Relational) else ~condition


def gap(atom: Relational) -> Expr:
    return atom.lhs - atom.rhs


def map_atoms(condition: Boolean, rewrite: Callable[[Relational], Boolean]) -> Boolean:
    """Rewrite each comparison. No negation is left above one, so a stronger comparison gives a stronger whole."""
    if isinstance(condition, And | Or):
        return condition.func(*(map_atoms(part, rewrite) for part in condition.args))
    if isinstance(condition, Relational):
        return rewrite(condition)
    return condition if condition in (true, false) else map_atoms(condition.to_nnf(simplify=False), rewrite)


def interior(condition: Boolean, variables: Collection[Symbol]) -> Boolean:
    """The condition with room to move the variables, provided that its sides are continuous."""
    strict = {"<=": sympy.Lt, ">=": sympy.Gt, "==": lambda *_: false}
    return map_atoms(condition, lambda a: strict.get(a.rel_op, a.func)(*a.args) if a.has(*variables) else a)


def is_affine(expr: Expr, variables: Collection[Symbol]) -> bool:
    return affine_parts([expr], ordered(expr.free_symbols & set(variables))) is not None


def is_number(expr: Expr) -> bool:
    """Whether a substitution gave something that can be a finite real number."""
    if expr.has(sympy.nan, sympy.zoo, sympy.oo, -sympy.oo, sympy.I):
        return False
    return not any(power.base.is_negative and not power.exp.is_integer for power in expr.atoms(sympy.Pow))


def defined(expr: Basic) -> Boolean:
    """No division by zero, and no root or logarithm outside its range."""
    if isinstance(expr, sympy.Piecewise):
        return Or(*(And(condition, defined(value)) for condition, value in branches(expr)))
    own = true
    if isinstance(expr, sympy.log):
        own = expr.args[0] > 0
    elif expr.is_Pow and not expr.exp.is_integer:
        own = expr.base >= 0 if expr.exp.is_positive else expr.base > 0
    elif expr.is_Pow and expr.exp.is_negative:
        own = Ne(expr.base, 0)
    return And(own, *map(defined, expr.args)) if expr.free_symbols else true


def branches(choice: Expr) -> list[tuple[Boolean, Expr]]:
    """The values that a Piecewise, Abs, Max or Min can take, each with the condition for it."""
    if isinstance(choice, sympy.Piecewise):
        conditions = [map_atoms(pair.cond, lambda atom: atom) for pair in choice.args]
        return [(And(*map(negated, conditions[:i]), conditions[i]), pair.expr) for i, pair in enumerate(choice.args)]
    options = (choice.args[0], -choice.args[0]) if isinstance(choice, sympy.Abs) else choice.args
    wins = sympy.Le if isinstance(choice, sympy.Min) else sympy.Ge
    return [(And(*(wins(option - other, 0) for other in options)), option) for option in options]


def innermost_choice(expr: Basic, variables: Collection[Symbol]) -> Expr | None:
    """A Piecewise, Abs, Max or Min that depends on the variables, with no other inside it."""
    choices = [choice for choice in ordered(expr.atoms(*BRANCHING)) if choice.has(*variables)]
    return next((c for c in choices if not any(other != c and c.has(other) for other in choices)), None)


def linked(condition: Boolean, seeds: Collection[Symbol], variables: Collection[Symbol]) -> tuple[Boolean, Boolean]:
    """The parts of a conjunction that constrain the seeds, directly or through other variables, and the rest."""
    rest = {part: part.free_symbols & set(variables) for part in And.make_args(condition)}
    reached, near = set(seeds), []
    while touching := [part for part, names in rest.items() if names & reached]:
        near += touching
        reached.update(*map(rest.pop, touching))
    return And(*near), And(*rest)


def shortened(condition: Boolean, given: Boolean) -> Boolean:
    """A condition that is equivalent wherever `given` holds."""
    if impossible(given, condition):
        return false
    if implies(given, condition):
        return true
    if isinstance(condition, Relational):
        for choice in (side for side in condition.args if isinstance(side, sympy.Piecewise)):
            if all(pair.expr.is_number for pair in choice.args):
                return shortened(Or(*(And(own, condition.xreplace({choice: v})) for own, v in branches(choice))), given)
        return _shortened_atom(condition, given)
    joined = condition.func
    parts = ordered(condition.args)
    for i in reversed(range(len(parts))):
        others = joined(*parts[:i], *parts[i + 1 :])
        parts[i] = shortened(parts[i], And(given, others if joined is And else negated(others)))
    result = joined(*parts)
    if isinstance(result, Or):  # x > 0 or x < 0, say, is one comparison
        for atom in ordered(result.atoms(Relational)):
            for single in (relation(*atom.args) for relation in (Ne, sympy.Ge, sympy.Le)):
                if implies(And(given, single), result) and implies(And(given, result), single):
                    return single
    return result


def _shortened_atom(atom: Relational, given: Boolean) -> Boolean:
    """Without the factors whose sign is known, and with positive terms on both sides."""
    kept, parts = factors(gap(atom))
    kept, needed = sympy.sign(kept), []
    for factor, power in parts:
        side = next((side for side in (1, -1) if implies(given, side * factor >= 0)), 0)
        if side and implies(given, side * factor > 0):
            kept *= side ** abs(power)
        elif side and (power < 0 or (atom.rel_op in ("<", ">") and len(parts) > 1)):
            kept *= side ** abs(power)
            needed.append(side * factor > 0)
        elif power < 0:  # A condition that is shown to users has to have a value everywhere.
            kept *= factor ** (power % 2)
            needed.append(Ne(factor, 0))
        else:
            kept *= factor**power
    if needed:
        return And(*(shortened(part, given) for part in (*needed, atom.func(kept, 0))))
    if isinstance(atom, Ne):
        for side in (kept, -kept):
            if implies(given, side >= 0):
                return shortened(side > 0, given)
    terms = sympy.Add.make_args(sympy.expand(kept) if kept.as_coeff_Mul()[1].is_Add else kept)
    right = -sympy.Add(*(term for term in terms if term.could_extract_minus_sign()))
    left = sympy.Add(*terms) + right
    for side, other, relation in ((left, right, atom.func), (right, left, atom.reversed.func)):
        if other.is_number:
            shift, moving = side.as_independent(*side.free_symbols, as_Add=True)
            scale, rest = moving.as_independent(*side.free_symbols, as_Add=False)
            return relation(rest, (other - shift) / scale) if scale.is_positive else relation(side, other)
    return atom.func(left, right)
