"""Parsing an expression. Text is only ever read here, never evaluated."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import ParamSpec

from proofcheck.language import building
from proofcheck.language.errors import InputError, Place, suggestion
from proofcheck.language.limits import MAX_NESTING
from proofcheck.language.tokens import Token, tokenize
from proofcheck.language.tree import OPPOSITE, TRUE, And, Call, Gradient, Name, Negation, Node, Or, Sort, Value

P = ParamSpec("P")
_BUILTINS = {name.lower(): name for name in building.SIGNATURES} | {"ln": "log"}
_OPERAND_STARTS = ("name", "number", "(", "⟨", "√", "∇", "‖", "|")
_IMPLICATION = "For “A implies B”, write the opposite of A, `or`, and B."
_MISTAKEN_SIGNS = {
    "=>": f"For “at least”, write `>=`. {_IMPLICATION}",
    "->": _IMPLICATION,
    "=<": "Write `<=`.",
    "<>": "Write `!=`.",
    "<": "Write an inner product as dot(u, v).",
}


@dataclass
class Scope:
    """What an expression may mention."""

    names: dict[str, Node] = field(default_factory=dict)
    functions: dict[str, Name] = field(default_factory=dict)
    builtins: Mapping[str, str] = field(default_factory=lambda: building.SCALAR_FUNCTIONS)
    undeclared_hint: str = "Declare it first."
    draw: Callable[[Call], Node] | None = None  # turns a distribution into the name of a draw from it


def parse(text: str, scope: Scope, place: Place, sort: Sort | None = None, subject: Node | None = None) -> Node:
    """The tree of the text, of the given sort if any. `subject` completes comparisons such as "> 0"."""
    return _Parser(text, scope, place, subject).whole(sort)


class _Parser:
    """Recursive descent, one method for each level of precedence."""

    def __init__(self, text: str, scope: Scope, place: Place, subject: Node | None) -> None:
        self.text, self.scope, self.place, self.subject = text, scope, place, subject
        self.tokens = tokenize(text, place)
        self.index = self.nesting = 0

    @property
    def next(self) -> Token:
        return self.tokens[self.index]

    def take(self, *kinds: str) -> Token | None:
        token = self.next
        if token.kind not in kinds:
            return None
        self.index += 1
        return token

    def error(self, token: Token, message: str) -> InputError:
        return self.place.error_in(self.text, token.offset, message)

    def expect(self, kind: str) -> None:
        token = self.next
        if self.take(kind):
            return
        before = self.tokens[self.index - 1]
        if token.kind in _OPERAND_STARTS and before.kind in ("name", "number", ")", "⟩", "‖", "|"):
            left, right = self.text[before.offset : token.offset].strip()[-20:], token.text[:20]
            raise self.error(token, f"an operator is missing. To multiply, write `{left}*{right}`.")
        if token.kind == "," and before.kind == self.tokens[self.index + 1].kind == "number":
            raise self.error(token, "unexpected comma. Write numbers with a decimal point and no separators: 1234.5.")
        if kind == "end":
            raise self.error(token, f"unexpected `{token.text}`. Check the brackets and operators before it.")
        raise self.error(token, f"expected `{kind}`, found {self.describe(token)}. Check the brackets.")

    @staticmethod
    def describe(token: Token) -> str:
        return "the end" if token.kind == "end" else f"`{token.text[:20]}`"

    def build(self, at: Token, builder: Callable[P, Node], *args: P.args, **kwargs: P.kwargs) -> Node:
        try:
            return building.within_limits(builder(*args, **kwargs))
        except building.Malformed as problem:
            raise self.error(at, str(problem)) from None

    def whole(self, sort: Sort | None) -> Node:
        first = self.next
        node = self.expression()
        while self.subject and node.sort is Sort.TRUTH and (comma := self.take(",")):
            node = And((node, self.build(comma, building.as_sort, self.expression(), Sort.TRUTH)))
        self.expect("end")
        return self.build(first, building.as_sort, node, sort or node.sort)

    def expression(self) -> Node:
        return self.joined("or", Or, lambda: self.joined("and", And, self.comparison))

    def joined(self, word: str, kind: type[And] | type[Or], part: Callable[[], Node]) -> Node:
        parts = [(self.next, part())]
        while self.take(word):
            parts.append((self.next, part()))
        if len(parts) == 1:
            return parts[0][1]
        return kind(tuple(self.build(at, building.as_sort, node, Sort.TRUTH) for at, node in parts))

    def comparison(self) -> Node:
        left = self.subject if self.subject and self.next.kind in OPPOSITE else self.sum()
        links = []
        while sign := self.take(*OPPOSITE):
            right = self.sum()
            links.append(self.build(sign, building.comparison, sign.kind, left, right))
            left = right
        return left if not links else links[0] if len(links) == 1 else And(tuple(links))

    def sum(self) -> Node:
        terms = [self.product()]
        at = self.next
        while sign := self.take("+", "-"):
            term = self.product()
            if not term.sort is terms[-1].sort is not Sort.TRUTH:
                terms[-1], term = (self.build(sign, _alike, terms[-1], term, side) for side in (0, 1))
            terms.append(term if sign.kind == "+" else Negation(term))
        return terms[0] if len(terms) == 1 else self.build(at, building.total, terms)

    def product(self) -> Node:
        factors = [self.signed()]
        at = self.next
        while sign := self.take("*", "/"):
            if sign.kind == "*":
                factors.append(self.signed())
            else:
                numerator = self.build(at, building.product, factors)
                factors = [self.build(sign, building.quotient, numerator, self.signed())]
        return factors[0] if len(factors) == 1 else self.build(at, building.product, factors)

    def signed(self) -> Node:
        if self.nesting > MAX_NESTING:
            raise self.error(self.next, f"more than {MAX_NESTING} levels of nesting. Name some parts under [define].")
        self.nesting += 1
        if sign := self.take("+", "-"):
            operand = self.signed()
            node = self.build(sign, lambda: building.alike(operand)[0])
            node = node if sign.kind == "+" else Negation(node)
        elif sign := self.take("√"):
            node = self.build(sign, building.builtin, "sqrt", [self.signed()])
        else:
            node = self.operand()
            if sign := self.take("^"):
                node = self.build(sign, building.power, node, self.signed())
        self.nesting -= 1
        return node

    def operand(self) -> Node:
        token = self.next
        if self.take("number"):
            return self.build(token, building.number, token.text)
        if self.take("name"):
            return self.applied(token) if self.next.kind == "(" else self.named(token)
        if self.take("("):
            inner = self.expression()
            self.expect(")")
            return inner
        if self.take("‖", "|"):
            inner = self.sum()
            self.expect(token.kind)
            if isinstance(inner, Call) and inner.function == "norm":  # ||u||
                return inner
            return self.builtin(token, "norm" if inner.sort is Sort.VECTOR else "abs", [inner])
        if self.take("⟨"):
            return self.builtin(token, "dot", self.arguments("⟩"))
        if self.take("∇"):
            function = self.function()
            self.expect("(")
            return Gradient(function, self.point())
        signs = self.text[max(token.offset - 1, 0) : token.offset + 1]
        hint = _MISTAKEN_SIGNS.get(signs) or _MISTAKEN_SIGNS.get(token.kind, "Complete the expression.")
        raise self.error(token, f"expected a number, a name or `(`, found {self.describe(token)}. {hint}")

    def named(self, token: Token) -> Node:
        name, names = token.text, self.scope.names
        if name in names:
            return names[name]
        if name.lower() == "true":
            return TRUE
        if name in self.scope.functions or _BUILTINS.get(name.lower()) in self.scope.builtins:
            raise self.error(token, f"`{name}` is a function. Give it an argument: {name}(x).")
        if name.lower() == "not":
            raise self.error(token, "there is no `not`. Write the opposite comparison, such as `<=` for `>`.")
        splits = (f"{name[:cut]}*{name[cut:]}" for cut in range(1, 40) if {name[:cut], name[cut:]} <= names.keys())
        hint = next((f"Did you mean `{split}`?" for split in splits), "")
        hint = hint or suggestion(name, names, self.scope.undeclared_hint)
        raise self.error(token, f"`{name[:60]}` is not declared. {hint}")

    def applied(self, token: Token) -> Node:
        name = token.text
        builtin = _BUILTINS.get(name.lower(), "")
        self.expect("(")
        if name in self.scope.functions:
            return Value(self.scope.functions[name], self.point())
        if name.lower() == "piecewise":
            return self.piecewise(token)
        if builtin == "grad" and builtin in self.scope.builtins:
            function = self.function()
            self.expect(",")
            return Gradient(function, self.point())
        if name in self.scope.names and builtin not in self.scope.builtins:
            raise self.error(token, f"`{name}` is not a function. To multiply, write `{name}*(`.")
        if builtin:
            return self.builtin(token, builtin, self.arguments(")"))
        known = [*self.scope.builtins, "Piecewise", *self.scope.functions]
        hint = suggestion(name, known, f"The functions here are {', '.join(known[:20])}.")
        raise self.error(token, f"there is no function `{name[:60]}`. {hint}")

    def builtin(self, token: Token, function: str, arguments: list[Node]) -> Node:
        if function not in self.scope.builtins:
            home = "[data] of a problem file" if function in building.DISTRIBUTIONS else "proof files"
            raise self.error(token, f"`{function}` cannot be used here, only in {home}.")
        node = self.build(token, building.builtin, function, arguments)
        if self.scope.draw and function in building.DISTRIBUTIONS and isinstance(node, Call):
            return self.scope.draw(node)
        return node

    def arguments(self, closing: str) -> list[Node]:
        arguments = [self.expression()]
        while self.take(","):
            arguments.append(self.expression())
        self.expect(closing)
        return arguments

    def function(self) -> Name:
        token = self.next
        if not self.take("name") or token.text not in self.scope.functions:
            hint = suggestion(token.text, self.scope.functions, "Declare it under [functions] and write grad(f, x).")
            raise self.error(token, f"expected a function, found {self.describe(token)}. {hint}")
        return self.scope.functions[token.text]

    def point(self) -> Node:
        at = self.next
        point = self.build(at, building.as_sort, self.expression(), Sort.VECTOR)
        self.expect(")")
        return point

    def piecewise(self, token: Token) -> Node:
        values: list[Node] = []
        conditions: list[Node] = []
        while not values or self.take(","):
            at = self.next
            pair = self.arguments(")") if self.take("(") else []
            if len(pair) != 2:
                raise self.error(at, "write Piecewise((value, condition), ..., (value, True)).")
            values.append(pair[0])
            conditions.append(pair[1])
        self.expect(")")
        return self.build(token, building.piecewise, values, conditions)


def _alike(left: Node, right: Node, side: int) -> Node:
    if {left.sort, right.sort} == {Sort.SCALAR, Sort.VECTOR} and building.number("0") not in (left, right):
        raise building.Malformed("a vector and a scalar cannot be added. Use norm(u), or multiply by a vector.")
    return building.alike(left, right)[side]
