"""Dimensional analysis. If every row is homogeneous, some certificate is too, and most products can be skipped."""

from collections import Counter
from collections.abc import Iterable
from itertools import repeat

from flint import fmpz_mat

from proofcheck.proofs.trusted.lifting import Lifting
from proofcheck.proofs.trusted.polynomial import Monomial, Polynomial

_RADIX = 1 << 20  # several degrees are packed into one integer


class Grading:
    """The finest degrees for which all the polynomials are homogeneous."""

    def __init__(self, lifting: Lifting, polynomials: Iterable[Polynomial]) -> None:
        self.lifting = lifting
        groups = [list(polynomial) for polynomial in polynomials]
        used = {x for group in groups for monomial in group for x in monomial}
        groups += [[(x, x), *lifting.reduce(Polynomial.monomial(x, x))] for x in sorted(used & lifting.norms.keys())]
        opened = [sorted({self._opened(monomial) for monomial in group}) for group in groups]
        variables = sorted({x for group in opened for monomial in group for x in monomial})
        equations = set()
        for group in opened:
            for monomial in group[1:]:
                difference = Counter(monomial)
                difference.subtract(group[0])
                equations.add(tuple(difference[x] for x in variables))
        self._degrees: dict[int, int] = {}
        if variables:
            kernel, rank = fmpz_mat(sorted(equations) or [(0,) * len(variables)]).nullspace()
            for x, entries in zip(variables, kernel.tolist(), strict=True):
                self._degrees[x] = sum(int(entry) * _RADIX**k for k, entry in enumerate(entries[:rank]))

    def _opened(self, monomial: Monomial) -> Monomial:
        """With each inner product replaced by its two vectors."""
        pairs, opened = self.lifting.inner_products, list(monomial)
        for x in pairs.keys() & monomial:
            opened = [other for other in opened if other != x] + [*pairs[x]] * monomial.count(x)
        return tuple(sorted(opened))

    def of_monomial(self, monomial: Monomial) -> int:
        return sum(map(self._degrees.get, self._opened(monomial), repeat(0)))

    def of(self, polynomial: Polynomial) -> int:
        return self.of_monomial(next(iter(polynomial), ()))

    def is_homogeneous(self, polynomial: Polynomial) -> bool:
        return len(set(map(self.of_monomial, polynomial))) <= 1
