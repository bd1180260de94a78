"""One certified step as a Lean theorem: the user's own hypotheses and claim, proved by running the Lean checker."""

from collections.abc import Iterator
from dataclasses import dataclass

from proofcheck.language import tree
from proofcheck.language.proof import Function, Proof
from proofcheck.language.tree import FALSE, And, Compare, Node, conjuncts, negated
from proofcheck.lean_bridge.export.context import Context, Entry, Facts, conjuncts_at
from proofcheck.lean_bridge.export.equations import Equations
from proofcheck.lean_bridge.export.exponentials import exponential_lemmas
from proofcheck.lean_bridge.export.lemmas import Instance, definition_lemmas, function_lemmas
from proofcheck.lean_bridge.export.refutations import Translator
from proofcheck.lean_bridge.export.statement import Statement
from proofcheck.lean_bridge.export.syntax import Printer
from proofcheck.lean_bridge.export.tableau import Tableau
from proofcheck.lean_bridge.export.terms import Ref, Terms
from proofcheck.proofs import certificate as rule
from proofcheck.proofs.sequent import Fact, Sequent

_SEARCH_SECONDS = 10.0


class Untranslatable(Exception):
    """The certificate rests on a fact that the Lean library has no lemma for."""


@dataclass(frozen=True)
class Theorem:
    name: str
    statement: str
    source: str  # the certificate's data, the statement and the proof


def write_theorem(name: str, proof: Proof, certificate: rule.Certificate) -> Theorem:
    """`name` has to be a Lean identifier."""
    return _Writer(proof).write(name, certificate)


class _Writer:
    def __init__(self, proof: Proof) -> None:
        self.statement = Statement(proof, printer := Printer())
        self.terms = Terms(printer)
        self.facts = Facts(self.terms)
        self.translator = Translator(Equations(self.terms, self.facts))
        self.tableau = Tableau(self.translator.equations.lifting)
        self.functions: dict[str, Function] = {function.symbol.name: function for function in proof.functions}
        self.entries: dict[Node, Entry] = {}
        self.lemmas: dict[Node, rule.Refutation] = {}  # facts of Python's that take some logic to get from Lean's

    def write(self, name: str, certificate: rule.Certificate) -> Theorem:
        sequent, data = certificate.sequent, self.terms.data
        stated = [fact for fact in sequent.facts if fact.kind in ("premise", "defined", "scalar")]
        for fact in stated:
            self._know(Instance(fact.condition, self.statement.suppose(fact)))
        needed = set().union(*map(rule.relied_on, certificate.refutations))
        for fact in sequent.facts:
            for part in conjuncts(fact.condition):
                if part in needed and part not in self.entries and part not in self.lemmas:
                    self._derive(part, fact)

        context, refutations = Context(self.entries), []
        for goal, refutation in zip(sequent.goals, certificate.refutations, strict=True):
            refutations.append(self._refutation(refutation, context.supposing(negated(goal))))
            context = context.supposing(goal, lasting=True)
        steps = data.chain("Proof.next", [*refutations[:-1], data("Proof.last", refutations[-1])])
        claim = self.terms(And(sequent.goals))
        data("Certified.mk", self.facts.formula(), claim, steps)

        statement, introduced = self.statement.text(name, sequent.goals)
        definition = f"noncomputable def Data.{name} : Certified := {data.source()}"
        return Theorem(name, statement, f"{definition}\n\n{statement} := by\n{self._proof(name, sequent, introduced)}")

    def _proof(self, name: str, sequent: Sequent, introduced: list[str]) -> str:
        sampled = self.statement.has_samples
        tables = ", ".join(f"[{', '.join(table)}]" for table in self.terms.tables.values())
        sampling, space = ("𝔼", "Ω") if sampled else (".single ()", "Unit")
        sample = "" if any(goal.random for goal in sequent.goals) else " 𝔼.sample" if sampled else " ()"
        lines = [
            *self.terms.definitions,
            f"Certified.sound Data.{name} (kernel% Eq.refl Bool.true) (⟨{sampling}, {tables}⟩ : Env R V {space})",
            f"  (kernel% fun ω : {space} => {self.facts.proof()}){sample}",
        ]
        introduction = f"  intro {' '.join(introduced)}\n" if introduced else ""
        return introduction + "  exact kernel%\n" + "".join(f"    {line}\n" for line in lines)

    def _refutation(self, refutation: rule.Refutation, context: Context) -> Ref:
        needed = rule.relied_on(refutation)
        lemmas = []
        for condition, proof in self.lemmas.items():
            if condition in needed:
                shown = self.translator.refutation(
                    proof, Context(self.entries, context.depth).supposing(negated(condition))
                )
                lemmas.append((self.terms(condition), shown))
                context = context.supposing(condition, lasting=True)
        rest = self.translator.refutation(refutation, context)
        for formula, shown in reversed(lemmas):
            rest = self.terms.data("Refutation.general", formula, shown, rest)
        return rest

    def _know(self, instance: Instance) -> None:
        formula = instance.formula() if instance.formula else self.terms(instance.condition)
        for part, place in conjuncts_at(instance.condition, self.facts.add(formula, instance.proof())):
            self.entries.setdefault(part, Entry(part, place, lasting=True))

    def _derive(self, part: Node, fact: Fact) -> None:
        """Put a conjunct of one of Python's own facts in force, from one lemma of the library."""
        for instance in self._instances(fact):
            if same := next((own for own in conjuncts(instance.condition) if self._alike(own, part)), None):
                self._know(instance)
                self.entries[part] = self.entries[same]
                return
            if proof := self.tableau.refute([instance.condition, negated(part)]):
                self._know(instance)
                self.lemmas[part] = proof
                return
        self._search(part, fact)

    def _search(self, part: Node, fact: Fact) -> None:
        """The last resort, as when log(x/y) + log(y) = log(x) needs a denominator cancelled."""
        from proofcheck.proofs.finders.certificates import CertificateSearch
        from proofcheck.proofs.finders.combining import Effort
        from proofcheck.solvers.deadline import Deadline

        deadline = Deadline.after(_SEARCH_SECONDS)
        wanted = {node for node in tree.walk(part) if isinstance(node, Compare) and node.relation == "=="}
        for instance in self._instances(fact):
            own = (node for node in tree.walk(instance.condition) if isinstance(node, Compare))
            if wanted and any(self._alike(node, wish) for node in own for wish in wanted):
                facts = tuple(Fact("premise", "", condition) for condition in (negated(part), instance.condition))
                if found := CertificateSearch(Sequent(facts, FALSE)).find(Effort.QUICK, deadline):
                    self._know(instance)
                    self.lemmas[part] = found[0]
                    return
        raise Untranslatable(f"its certificate uses a fact about {fact.name} that the Lean library does not prove")

    def _instances(self, fact: Fact) -> Iterator[Instance]:
        if fact.kind == "function":
            function = self.functions[fact.name]
            return function_lemmas(self.terms, function, self.statement.declare(function), fact)
        if fact.kind == "definition":
            return definition_lemmas(self.terms, fact.about[0])
        return exponential_lemmas(self.terms, fact.condition)

    def _alike(self, one: Node, other: Node) -> bool:
        if isinstance(one, Compare) and isinstance(other, Compare):
            return self.tableau.lifted(one) == self.tableau.lifted(other)
        return one is other
