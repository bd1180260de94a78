"""Free squares. A semidefinite program only proposes them; the exact linear program then finds the weights."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from proofcheck.language.tree import Node
from proofcheck.proofs.finders.products import Column, Level, Products, divided
from proofcheck.proofs.finders.rows import Row
from proofcheck.proofs.trusted.lifting import ONE, Lifting
from proofcheck.proofs.trusted.polynomial import Monomial, Polynomial
from proofcheck.solvers.deadline import Deadline

Matrix = NDArray[np.float64]
Element = tuple[Monomial, int | None]  # a monomial, times a vector atom or by itself
_LARGEST_BLOCK = 40
_MOST_ENTRIES = 3000
_HIGHEST_RANK_TO_BLEND = 12
_ROUNDINGS = ((1e-3, 12), (1e-4, 200), (1e-6, 10**4), (0.0, 10**7))  # eigenvalue taken as zero, largest denominator


@dataclass(frozen=True)
class _Block:
    """The squares of combinations of the basis, each times the factors."""

    factors: tuple[Row, ...]
    basis: tuple[Element, ...]


def with_squares(products: Products, columns: list[Column], level: Level, deadline: Deadline) -> Row | None:
    lifting = products.pool.lifting
    blocks = _blocks(products, columns, level)
    if not blocks or sum(len(block.basis) ** 2 for block in blocks) > 2 * _MOST_ENTRIES:
        return None
    entries = [list(_entries(lifting, block)) for block in blocks]
    extra = [Column(polynomial, ()) for own in entries for polynomial in own]
    equations = products.with_equations([*columns, *extra], level.most_columns)[len(columns) + len(extra) :]
    columns = [*(column for column in columns if column.multiplier is None), *equations]
    matrices = _solve(columns, entries, [len(block.basis) for block in blocks], deadline)
    for threshold, denominator in _ROUNDINGS if matrices else ():
        proposed = []
        for block, matrix in zip(blocks, matrices, strict=True):
            for direction in _directions(matrix, threshold, denominator):
                if deadline.passed:
                    return None
                factors = (*block.factors, products.pool.make.square(_combination(lifting, block.basis, direction)))
                proposed.append(Column(lifting.product(factor.polynomial for factor in factors), factors))
        if found := products.contradiction([*columns, *proposed], deadline):
            return found
    return None


def _blocks(products: Products, columns: Sequence[Column], level: Level) -> list[_Block]:
    """Each monomial of a column that is a nonnegative factor times a square gives an element of a basis."""
    pool = products.pool
    scalar_rows = [row for row in pool.inequalities if not pool.make.has_vectors(row.polynomial)]
    signed = {m[0]: row for row in scalar_rows for m, c in row.polynomial.items() if len(row.polynomial) == len(m) == 1}
    compound = [(row,) for row in scalar_rows if len(row.polynomial) > 1 and not row.focus and level.scalar_factors > 2]
    monomials = sorted({monomial for column in columns for monomial in column.polynomial})
    bases: dict[tuple[tuple[Row, ...], bool, int], dict[Element, None]] = {}
    for outer in [(), *compound]:
        for divisor in outer[0].polynomial if outer else ONE:
            for monomial in monomials:
                rest = divided(monomial, divisor)
                for odd, element in _halves(pool.lifting, rest) if rest is not None else ():
                    if all(x in signed for x in odd):
                        key = (
                            (*outer, *(signed[x] for x in odd)),
                            element[1] is None,
                            pool.grading.of_monomial(monomial),
                        )
                        bases.setdefault(key, {})[element] = None
    return [_Block(key[0], tuple(basis)) for key, basis in bases.items() if 1 < len(basis) <= _LARGEST_BLOCK]


def _halves(lifting: Lifting, monomial: Monomial) -> Iterator[tuple[Monomial, Element]]:
    """The ways to write the monomial as odd·element²."""
    lengths = [x for x in dict.fromkeys(monomial) if len(set(lifting.inner_products.get(x, ()))) == 1]
    norms = {lifting.inner_product(atom, atom): x for x, v in lifting.norms.items() for atom in v if v == {atom: ONE}}
    for length in [None, *lengths]:
        rest = monomial if length is None else divided(monomial, (length,)) or ()
        odd = tuple(x for x in dict.fromkeys(rest) if rest.count(x) % 2)
        half = (divided(rest, odd) or ())[::2]
        if length is not None:
            yield odd, (half, lifting.inner_products[length][0])
        else:
            yield (
                tuple(x for x in odd if x not in norms),
                (tuple(sorted((*half, *(norms[x] for x in odd if x in norms)))), None),
            )


def _entries(lifting: Lifting, block: _Block) -> Iterator[Polynomial]:
    """The polynomial that each entry of the block's matrix multiplies: upper triangle, column by column."""
    factor = lifting.product(row.polynomial for row in block.factors)
    for j, (right, v) in enumerate(block.basis):
        for left, u in block.basis[: j + 1]:
            inner = () if u is None or v is None else (lifting.inner_product(u, v),)
            yield lifting.reduce(factor * Polynomial.monomial(*left, *right, *inner))


def _solve(
    columns: Sequence[Column], entries: list[list[Polynomial]], sizes: list[int], deadline: Deadline
) -> list[Matrix]:
    """The blocks' matrices in an approximate certificate, each as large in rank as it can be; or none."""
    import clarabel
    from scipy import sparse

    inequalities = [column for column in columns if column.multiplier is None]
    equations = [column for column in columns if column.multiplier is not None][::2]
    triangles = [np.tril_indices(size) for size in sizes]
    scales = [np.where(rows == others, 1, np.sqrt(2)) for rows, others in triangles]
    unknowns = [
        (c.polynomial, 1 / float(max(map(abs, c.polynomial.values()), default=1))) for c in (*equations, *inequalities)
    ]
    unknowns += [pair for own, scale in zip(entries, scales, strict=True) for pair in zip(own, scale, strict=True)]
    numbering: dict[Monomial, int] = {}
    cells = [
        (numbering.setdefault(m, len(numbering)), j, float(c) * s)
        for j, (p, s) in enumerate(unknowns)
        for m, c in p.items()
    ]
    cells += [(len(numbering), len(equations) + j, 1.0) for j, column in enumerate(inequalities) if column.is_strict]
    rows, owners, values = zip(*cells, strict=True)
    count, height = len(unknowns), len(numbering) + 1
    identity = sparse.csc_matrix((values, (rows, owners)), shape=(height, count))
    matrix = sparse.vstack([identity, -sparse.eye(count - len(equations), count, len(equations))], format="csc")
    cones = [
        clarabel.ZeroConeT(height),
        clarabel.NonnegativeConeT(len(inequalities)),
        *map(clarabel.PSDTriangleConeT, sizes),
    ]
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.time_limit, settings.max_iter = False, deadline.seconds, 60
    settings.tol_feas = settings.tol_gap_abs = settings.tol_gap_rel = 1e-11
    target = np.eye(1, matrix.shape[0], height - 1)[0]
    solution = clarabel.DefaultSolver(
        sparse.csc_matrix((count, count)), np.zeros(count), matrix, target, cones, settings
    ).solve()
    point = np.array(solution.x)
    if not np.abs(identity @ point - target[:height]).max() < 1e-5:
        return []
    matrices, start = [], len(equations) + len(inequalities)
    for size, triangle, scale in zip(sizes, triangles, scales, strict=True):
        lower = np.zeros((size, size))
        lower[triangle] = point[start : start + len(scale)] / scale
        matrices.append((lower + np.tril(lower, -1).T) / max(1.0, np.abs(point[len(equations) :]).max()))
        start += len(scale)
    return matrices


def _directions(matrix: Matrix, threshold: float, denominator: int) -> list[tuple[Fraction, ...]]:
    """Rational vectors whose squares can add up to a matrix near this one and with the same range."""
    from scipy.linalg import qr

    sizes, vectors = np.linalg.eigh(matrix)
    span = vectors[:, sizes > threshold].T
    if not len(span):
        return []
    pivots = np.sort(qr(span, pivoting=True)[2][: len(span)])
    echelon = np.linalg.solve(span[:, pivots], span)
    basis = [[Fraction(entry).limit_denominator(denominator) for entry in row] for row in echelon]
    try:
        factor = np.linalg.cholesky(matrix[np.ix_(pivots, pivots)]).T
    except np.linalg.LinAlgError:
        return list(map(tuple, basis))

    def mixed(weights: Matrix) -> tuple[Fraction, ...]:
        rounded = [Fraction(weight).limit_denominator(denominator) for weight in weights / np.abs(weights).max()]
        return tuple(
            sum((w * row[k] for w, row in zip(rounded, basis, strict=True) if w), Fraction(0))
            for k in range(len(matrix))
        )

    blends = [
        a + sign * b for a, b in combinations(factor, 2) for sign in (1, -1) if len(factor) <= _HIGHEST_RANK_TO_BLEND
    ]
    return list(dict.fromkeys([*map(tuple, basis), *map(mixed, [*factor, *blends])]))


def _combination(lifting: Lifting, basis: Sequence[Element], weights: Sequence[Fraction]) -> Node:
    terms = [
        (Polynomial.monomial(*m) * Polynomial.constant(w), atom) for (m, atom), w in zip(basis, weights, strict=True)
    ]
    if basis[0][1] is None:
        return lifting.scalar_tree(Polynomial.sum(scale for scale, _ in terms))
    return lifting.vector_tree(lifting.combine((scale, {atom: ONE}) for scale, atom in terms if atom is not None))
