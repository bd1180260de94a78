"""Lean confirms what the Python checker trusts: the lifting, and the facts that it adds by itself."""

import random
from fractions import Fraction

from proofcheck.language import tree
from proofcheck.language.proof import Function, Proof, Step, load_proof
from proofcheck.language.tree import Compare, Name, Sort, call
from proofcheck.lean_bridge.certificates import check_export, export_proof
from proofcheck.lean_bridge.export.tableau import Tableau
from proofcheck.proofs import certificate as rule
from proofcheck.proofs.results import ProofResult, StepResult
from proofcheck.proofs.sequent import Sequent
from proofcheck.proofs.trusted.facts import make_sequent
from proofcheck.proofs.trusted.lifting import Lifting

SCALARS = [Name("x", Sort.SCALAR, False), Name("y", Sort.SCALAR, False), Name("r", Sort.SCALAR, True)]
VECTORS = [Name("u", Sort.VECTOR, False), Name("v", Sort.VECTOR, False), Name("g", Sort.VECTOR, True)]
NUMBERS = [tree.const(Fraction(text)) for text in ("0", "1", "2", "-1", "3", "1/2", "-2/3")]
EXPONENTS = [
    tree.const(Fraction(text)) for text in ("0", "1", "2", "3", "4", "-1", "-2", "1/2", "-1/2", "2/3", "-2/365")
]


class Trees:
    def __init__(self, seed):
        self.pick = random.Random(seed).choice
        self.count = 0

    def shared(self, make):
        self.count += 1
        return [
            lambda: tree.Sum((make(), make())),
            lambda: tree.Sum((tree.Negation(make()), make(), tree.Negation(make()))),
            lambda: tree.Negation(make()),
            lambda name=f"d{self.count}": tree.Abbreviation(name, make()),
            lambda: call("mean", make()),
            lambda: tree.Piecewise((make(), make()), (Compare("<", *SCALARS[:2]), tree.TRUE)),
        ]

    def scalar(self, depth):
        if depth == 0:
            return self.pick(SCALARS * 3 + NUMBERS)
        s, v = (lambda make=make: make(self.pick(range(depth))) for make in (self.scalar, self.vector))
        options = [
            lambda: tree.Product((s(), s(), s())[: self.pick([2, 3])]),
            lambda: tree.Quotient(s(), s()),
            lambda: tree.Quotient(tree.ONE, s()),
            lambda: tree.Power(s(), self.pick(EXPONENTS)),
            lambda: tree.Power(s(), tree.Sum((SCALARS[0], s(), SCALARS[1]))),
            lambda: call(self.pick(["abs", "sqrt", "exp", "log"]), s()),
            lambda: call(self.pick(["min", "max"]), *(s(), s(), s())[: self.pick([2, 3])]),
            lambda: call("dot", v(), v()),
            lambda: call("norm", v()),
            lambda: tree.Power(call("norm", v()), self.pick(EXPONENTS)),
            lambda: tree.Value(Name("f", Sort.SCALAR, False), v()),
        ]
        return self.pick(options + self.shared(s))()

    def vector(self, depth):
        if depth == 0:
            return self.pick([*VECTORS * 3, tree.Origin()])
        s, v = (lambda make=make: make(self.pick(range(depth))) for make in (self.scalar, self.vector))
        options = [
            lambda: tree.Product((s(), v())),
            lambda: tree.Product((s(), v(), s())),
            lambda: tree.Quotient(v(), s()),
            lambda: tree.Gradient(Name("loss", Sort.SCALAR, True), v()),
        ]
        return self.pick(options + self.shared(v))()


class Total(Sequent):
    """The claim alone, with 1/0 = 0."""

    @property
    def goals(self):
        return (self.claim,)


def identity(seed, depth):
    term, lifting = Trees(seed).scalar(depth), Lifting()
    claim = Compare("==", term, lifting.scalar_tree(lifting.scalar(term)))
    cases = rule.alternatives(tree.negated(claim))
    refutation = rule.Cases(tree.negated(claim), tuple(rule.Contradiction(rule.Given(case)) for case in cases))
    certificate = rule.Certificate(Total((), claim), (refutation,))
    return StepResult(Step(f"seed{seed}", claim, ()), "proved", certificate=certificate)


def identities(seeds, depth):
    functions = tuple(Function(Name(name, Sort.SCALAR, name == "loss"), tree.ZERO, None) for name in ("f", "loss"))
    proof = Proof("", "", "", (), (), functions, (), {}, (), {})
    return ProofResult(proof, tuple(identity(seed, depth) for seed in seeds))


def test_random_trees_equal_their_liftings(library):
    assert len(check_export(export_proof(identities(range(60), 6)))) == 60


DECLARATIONS = """
vectors = ["u", "v"]
scalars = { x = "real", y = "real", a = "real", b = "real" }
functions = { f = { strongly_convex = "a", smooth = "b" }, g = { smooth = "1" }, h = { strongly_convex = "1" } }
"""
TERMS = [
    "f(u) + f(v/x) + g(u) + g(0) + h(u) + h(-v)",
    "abs(-x) + min(x, y, 1) + max(x, x) + sqrt(x) + y^(2/3) + sqrt(2)",
    "Piecewise((x, 0 < x < 1), (y, x == y or y != 2), (3, x > 5)) + norm(Piecewise((u, u == v), (v, True)))",
    "exp(x) + exp(-x)",
    "log(x/y) + log(y) + log(x)",
    "x^y",
    "1.05^(1/365)",
    "exp(-1/sqrt(2))",
]


def test_every_added_fact_is_a_theorem(library, tmp_path):
    file = tmp_path / "facts.toml"
    file.write_text(DECLARATIONS + "".join(f'[[step]]\nclaim = "{term} > 0"\n' for term in TERMS))
    proof = load_proof(file)
    facts = dict.fromkeys(fact for step in proof.steps for fact in make_sequent(proof, {}, step.claim).facts)
    assert {fact.kind for fact in facts} >= {"function", "definition", "exponential"}
    steps = []
    for index, fact in enumerate(facts):
        refutation = Tableau(Lifting()).refute([fact.condition, tree.negated(fact.condition)])
        certificate = rule.Certificate(Total((fact,), fact.condition), (refutation,))
        steps.append(StepResult(Step(f"{fact.name}{index}", fact.condition, ()), "proved", certificate=certificate))
    export = export_proof(ProofResult(proof, tuple(steps)))
    assert export.omitted == {}
    assert len(check_export(export)) == len(facts)
