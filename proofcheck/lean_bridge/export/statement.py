"""What an exported theorem says: its variables, abbreviations, hypotheses and claim."""

from collections.abc import Callable, Sequence
from itertools import groupby

from proofcheck.language import tree
from proofcheck.language.proof import Function, Proof
from proofcheck.language.tree import Abbreviation, And, Name, Node
from proofcheck.lean_bridge.export.syntax import Printer, type_of
from proofcheck.proofs.sequent import Fact

_SPACE = "{R V : Type} [RealField R] [InnerProductSpace R V]"
_SAMPLES = "{Ω : Type} (𝔼 : Sampling R V Ω)"


class Statement:
    """Collects what the proof turns out to need. Then `text` writes it, from the parse trees."""

    def __init__(self, proof: Proof, printer: Printer) -> None:
        self.proof, self.printer = proof, printer
        self._functions: dict[str, Function] = {}
        self._hypotheses: dict[str, Node] = {}

    def suppose(self, fact: Fact) -> Callable[[], str]:
        """Make the fact a hypothesis. The result writes its proof, for the sample `ω`."""
        name = self.printer.names.prefixed(fact, "h", fact.name + "_defined" * (fact.kind == "defined"))
        self._hypotheses[name] = fact.condition
        return lambda: name + " ω" * fact.condition.random

    def declare(self, function: Function) -> str:
        """Make it a hypothesis that the function is as declared, and name that hypothesis."""
        name = self.printer.names.prefixed(function, "h", function.symbol.name)
        self._functions[name] = function
        return name

    def text(self, theorem: str, goals: Sequence[Node]) -> tuple[str, list[str]]:
        """The statement, and the names that stand after its colon, for the proof to introduce."""
        printer = self.printer
        printer.labels.clear()
        hypotheses = {name: self._declaration(function) for name, function in self._functions.items()}
        hypotheses |= {name: self._for_every_sample(condition) for name, condition in self._hypotheses.items()}
        claim = self._for_every_sample(And(tuple(goals)) if len(goals) > 1 else goals[0])
        abbreviations = [node for node in tree.walk(*printer.mentioned) if isinstance(node, Abbreviation)]
        lets = [
            f"let {printer.name(node)} {'(ω : Ω) ' * node.random}: {type_of(node)} := {printer(node.body)};"
            for node in abbreviations
        ]
        binders = [f"({name} : {condition})" for name, condition in hypotheses.items()]
        lines = [f"theorem {theorem} {_SPACE}{f' {_SAMPLES}' * self.has_samples}", *self._variables()]
        if not lets:
            return "\n    ".join([*lines, *binders]) + f" :\n    {claim}", []
        supposed = ["∀ " + "\n      ".join(binders) + ","] if binders else []
        text = "\n    ".join(lines) + " :\n    " + "\n    ".join([*lets, *supposed, claim])
        return text, [*map(printer.name, abbreviations), *hypotheses]

    @property
    def has_samples(self) -> bool:
        return self.printer.has_means or any(node.random for node in self.printer.mentioned)

    def _for_every_sample(self, condition: Node) -> str:
        return "∀ ω : Ω, " * condition.random + self.printer(condition)

    def _declaration(self, function: Function) -> str:
        printer, f = self.printer, function.symbol
        constants = map(printer.argument, filter(None, (function.strongly_convex, function.smooth)))
        pair = (f"({name} ω)" if f.random else name for name in (printer.name(f), printer.gradient(f)))
        return "∀ ω : Ω, " * f.random + " ".join(["SmoothConvex" if function.smooth else "Convex", *constants, *pair])

    def _variables(self) -> list[str]:
        """In the order of the proof file."""
        printer, proof = self.printer, self.proof
        functions = [function.symbol for function in proof.functions]
        declared = dict.fromkeys([*proof.vectors, *(scalar.node for scalar in proof.scalars), *printer.mentioned])
        names = [node for node in declared if isinstance(node, Name) and node in printer.mentioned]
        typed = [(printer.name(n), "Ω → " * n.random + type_of(n)) for n in names if n not in functions]
        groups = groupby(typed, key=lambda pair: pair[1])
        plain = " ".join(f"({' '.join(name for name, _ in group)} : {kind})" for kind, group in groups)
        return [plain] * bool(plain) + [
            f"({printer.name(f)} : {'Ω → ' * f.random}V → R) ({printer.gradient(f)} : {'Ω → ' * f.random}V → V)"
            for f in functions
            if f in names
        ]
