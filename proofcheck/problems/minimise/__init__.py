"""Exact global minimisation, with ties and with infima that are not attained."""

import sympy
from sympy import Expr

from proofcheck.problems.exact.algebra import KINKS, Unsettled, Variables, expanded, substitute
from proofcheck.problems.exact.ask import Formula
from proofcheck.problems.exact.oracle import Oracle
from proofcheck.problems.exact.solutions import Solutions, conjuncts_about, independent, product_of
from proofcheck.problems.minimise.on_line import minimisers_on_line
from proofcheck.problems.minimise.quadratic import explicit_minimisers, minimiser_by_pivoting, unconstrained_minimisers
from proofcheck.problems.minimise.stationary import minimisers_by_search

Block = tuple[Expr, Variables, Formula]


def minimisers(f: Expr, variables: Variables, domain: Formula, oracle: Oracle, seconds: float = 2.0) -> Solutions:
    """All the points of the domain at which f is least."""
    found = [(block[1], block_minimisers(*block, oracle, seconds)) for block in blocks(f, variables, domain)]
    return found[0][1] if len(found) == 1 else product_of(found, variables)


def blocks(f: Expr, variables: Variables, domain: Formula) -> list[Block]:
    """The problem as independent problems in as few variables as possible."""
    if len(variables) == 1:
        return [(f, variables, domain)]
    terms = [term for term in sympy.Add.make_args(expanded(f)) if not term.free_symbols.isdisjoint(variables)]
    return [
        (sympy.Add(*(t for t in terms if not t.free_symbols.isdisjoint(group))), group, conjuncts_about(domain, group))
        for group in independent([*terms, *sympy.And.make_args(domain)], variables)
    ]


def block_minimisers(f: Expr, variables: Variables, domain: Formula, oracle: Oracle, seconds: float) -> Solutions:
    if len(variables) == 1:
        return minimisers_on_line(f, variables[0], domain, oracle)
    f = substitute(f, {kink: oracle.resolve(kink) for kink in f.atoms(*KINKS) if not kink.has(*variables)})
    if domain is sympy.true and (found := unconstrained_minimisers(f, variables, oracle)) is not None:
        return found
    for condition, found in explicit_minimisers(f, variables, domain, oracle):
        if oracle.holds(condition):
            return Solutions(tuple(tuple(map(oracle.at((), ()).value, point)) for point in found.points), found.region)
    f = oracle.pinned(f)
    if (f.free_symbols | domain.free_symbols) - set(variables):
        raise Unsettled("the minimiser has no closed form")
    if point := minimiser_by_pivoting(f, variables, domain, oracle):
        return Solutions((point,))
    return minimisers_by_search(f, variables, domain, seconds)
