"""Choosing premises, so that a step of a long proof costs no more than a step of a short one."""

from collections.abc import Iterator, Mapping
from itertools import islice

from proofcheck.language.tree import Name, Node
from proofcheck.proofs.trusted.facts import names_of

_FEW = 8
_SIZES = (4, 10, 30)
_FADING = 0.7


def selections(premises: Mapping[str, Node], assumptions: Mapping[str, Node], claim: Node) -> Iterator[dict[str, Node]]:
    """Growing sets of premises, the likeliest first, and at last all of them."""
    if len(premises) > _FEW:
        ranking, chosen = _ranked(premises, claim), set[str]()
        assumed = {name: premise for name, premise in premises.items() if name in assumptions}
        for size in (size for size in _SIZES if size < len(premises)):
            chosen.update(islice(ranking, size - len(chosen)))
            yield {name: premise for name, premise in premises.items() if name in chosen}
            if size == _SIZES[0] and len(assumed) <= _SIZES[-1] and len(assumed) < len(premises):
                yield assumed
    yield dict(premises)


def _ranked(premises: Mapping[str, Node], claim: Node) -> Iterator[str]:
    """Next comes the premise that is most about names already met. Rare names count more, and late ones less."""
    mentions: dict[Name, list[str]] = {}
    for name, premise in premises.items():
        for symbol in names_of(premise):
            mentions.setdefault(symbol, []).append(name)
    sizes = dict.fromkeys(premises, 0.0)
    for names in mentions.values():
        for name in names:
            sizes[name] += 1 / len(names)
    scores = dict.fromkeys(reversed(list(premises)), 0.0)
    latest, strength = claim, 1.0
    while scores:
        for symbol in names_of(latest):
            names = mentions.pop(symbol, [])
            for name in filter(scores.__contains__, names):
                scores[name] += strength / len(names) / sizes[name]
        best = max(scores, key=lambda name: round(scores[name], 9))
        del scores[best]
        yield best
        latest, strength = premises[best], strength * _FADING
