"""Lemmas about norms and roots that bring a step closer to one about inner products alone."""

from collections.abc import Iterable, Sequence

from flint import fmpq

from proofcheck.language import tree
from proofcheck.language.tree import Compare
from proofcheck.proofs.finders.lemmas import Lemmas
from proofcheck.proofs.finders.rows import Row, added, shape
from proofcheck.proofs.trusted.lifting import ONE, Lifting, Vector
from proofcheck.proofs.trusted.polynomial import Monomial, Polynomial, content


def add_norm_lemmas(lemmas: Lemmas, given: Sequence[tuple[Compare, Row]]) -> None:
    norms = sorted({x for _, row in given for x in row.polynomial.variables} & lemmas.lifting.norms.keys())
    _show_positive(lemmas, norms)
    if equations := [c for c, _ in given if c.relation == "==" and c.left.sort is tree.Sort.VECTOR]:
        _show_equal(lemmas, norms, equations)
    for condition, row in given:
        if condition.left.sort is tree.Sort.SCALAR and lemmas.make.has_root(row.polynomial):
            _square_sides(lemmas, condition, row)


def _show_positive(lemmas: Lemmas, norms: Sequence[int]) -> None:
    """From ‖v‖² > 0, that ‖v‖ > 0."""
    make, strict = lemmas.make, {row.shape: row for row in lemmas.rows if row.relation == ">"}
    for x in norms:
        square = make.lifting.reduce(Polynomial.monomial(x, x))
        if (row := strict.get(shape(square))) and shape(Polynomial.monomial(x)) not in strict:
            condition = Compare(">", make.lifting.atoms[x], tree.ZERO)
            product = make.multiplied([lemmas.opposite(condition), make.length(x)])
            proof = added([(content(square.values()) / content(row.polynomial.values()), row), (1, product)])
            lemmas.add(condition, proof, row.focus)


def _show_equal(lemmas: Lemmas, norms: Sequence[int], equations: Sequence[Compare]) -> None:
    """That two norms are equal, where the vector equations make their vectors so."""
    lifting = lemmas.lifting
    zeros = (lifting.vector(tree.minus(equation.left, equation.right)) for equation in equations)
    firsts: dict[Monomial, Polynomial] = {(): Polynomial()}
    for x, vector in zip(norms, _modulo(lifting, map(lifting.norms.__getitem__, norms), zeros), strict=True):
        ((direction, size),) = lifting.norm(vector).items() or [((), 1)]
        unit = Polynomial.monomial(x).scaled(1 / fmpq(size))
        if (first := firsts.setdefault(direction, unit)) is not unit:
            for relation in (">=", "<="):
                lemmas.try_from_equations(Compare(relation, *map(lifting.scalar_tree, (unit, first))), equations)


def _modulo(lifting: Lifting, vectors: Iterable[Vector], zeros: Iterable[Vector]) -> list[Vector]:
    """The vectors, with an atom eliminated for each zero vector that has one with a numeric coefficient."""
    vectors, zeros = list(vectors), list(zeros)
    while zeros:
        zero = zeros.pop()
        pivot = next((atom for atom, scale in zero.items() if scale.is_constant), None)
        for group in (vectors, zeros) if pivot is not None else ():
            for index, vector in enumerate(group):
                if pivot in vector:
                    group[index] = lifting.combine([(ONE, vector), (vector[pivot].scaled(-1 / zero[pivot][()]), zero)])
    return vectors


def _square_sides(lemmas: Lemmas, source: Compare, row: Row) -> None:
    """From A ≥ B and B ≥ 0, that A² ≥ B². The sides are the author's own if possible."""
    make, lifting = lemmas.make, lemmas.lifting
    larger, smaller = (source.right, source.left) if "<" in source.relation else (source.left, source.right)
    below = _nonnegative_parts(lemmas, lifting.scalar(smaller))
    if below is None:
        negative = row.polynomial.negative_part()
        larger, smaller = map(lifting.scalar_tree, (row.polynomial + negative, negative))
        below = _nonnegative_parts(lemmas, negative)
    if row.relation == "==":
        lemmas.rows.append(make.multiple(lifting.scalar(tree.plus(larger, smaller)), row))
    elif below or (below is not None and row.relation == ">"):
        condition = Compare(row.relation, tree.squared(larger), tree.squared(smaller))
        proof = added([(1, make.difference_of_squares(row, below)), (1, lemmas.opposite(condition))])
        lemmas.add(condition, proof, row.focus, squares=source)


def _nonnegative_parts(lemmas: Lemmas, polynomial: Polynomial) -> list[Row] | None:
    """Rows that add up to the polynomial. Each norm's or root's coefficient is shown nonnegative by itself."""
    make, groups = lemmas.make, dict[Monomial, Polynomial]()
    for monomial, coefficient in polynomial.items():
        size = tuple(x for x in monomial if make.is_root(x) or x in make.lifting.inner_products)
        groups.setdefault(size, Polynomial())[tuple(x for x in monomial if x not in size)] = coefficient
    parts = []
    for size, scale in groups.items():
        size_row = lemmas.evident(Polynomial.monomial(*size))
        scale_row = size_row and lemmas.sign(scale, ">=")
        if not size_row or not scale_row or scale_row.polynomial != scale:
            return None
        parts.append(make.multiplied([scale_row, size_row]))
    return parts
