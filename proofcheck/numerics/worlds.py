"""What a model is trained on: the whole population, or finite samples. Either may be a mixture over rounds."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from proofcheck.language.tree import Name, Node
from proofcheck.numerics.population import Cloud, TooManyPoints, deployed_name, picked
from proofcheck.numerics.program import Array
from proofcheck.numerics.sampling import draw, even_noise
from proofcheck.numerics.setting import Setting
from proofcheck.numerics.smoothing import WIDTH

BLOCK = 1 << 14  # points evaluated at once, so that they stay in the cache
FORGOTTEN = 1e-15  # a round's data are dropped when their weight falls below this
EVEN_POINTS = 1 << 16
_FEW = 100  # points
_ONE_POINT = Cloud({}, np.ones(1), 0)


def _with_candidates(clouds: list[Cloud], setting: Setting, candidates: Array, width: float) -> Iterator[Cloud]:
    """Each candidate beside each point of clouds that do not depend on it, in blocks."""
    for cloud in clouds:
        for first in range(0, len(cloud.weights), BLOCK):
            block = slice(first, first + BLOCK)
            columns, weights = picked(cloud.columns, block) | {WIDTH: np.float64(width)}, cloud.weights[block]
            batch = BLOCK // len(weights)
            for start in range(0, len(candidates), batch):
                setting.check_time()
                if len(chosen := candidates[start : start + batch]) == 1:
                    yield Cloud(columns | dict(zip(setting.model, chosen[0], strict=True)), weights, start)
                    continue
                owners, points = np.divmod(np.arange(len(chosen) * len(weights)), len(weights))
                models = dict(zip(setting.model, chosen[owners].T, strict=True))
                yield Cloud(picked(columns, points) | models, weights[points], owners + start)


@dataclass
class Samples:
    setting: Setting
    rounds: list[Cloud]

    def clouds(self, term: Node, candidates: Array, width: float) -> Iterator[Cloud]:
        """Points for the mean of a term at each candidate, which is its owner."""
        return _with_candidates(self.rounds if term.random else [_ONE_POINT], self.setting, candidates, width)

    def is_continuous(self, term: Node) -> bool:
        return False

    def is_small(self, term: Node) -> bool:
        return not term.random or sum(len(cloud.weights) for cloud in self.rounds) <= _FEW

    def after(self, past: "Samples", memory: float) -> "Samples":
        weighted = [(cloud, memory) for cloud in past.rounds] + [(cloud, 1 - memory) for cloud in self.rounds]
        scaled = (Cloud(cloud.columns, cloud.weights * share, 0) for cloud, share in weighted)
        return Samples(self.setting, [cloud for cloud in scaled if cloud.weights.sum() > FORGOTTEN])


@dataclass
class Population:
    """A mixture of D(θ) over the rows θ of `deployed`."""

    setting: Setting
    deployed: Array
    shares: Array
    _fixed: dict[Node, list[Cloud]] = field(default_factory=dict)

    def clouds(self, term: Node, candidates: Array, width: float) -> Iterator[Cloud]:
        """Points for the mean of a term at each candidate, which is its owner."""
        if term.random and term not in self._fixed:
            try:
                if self.is_continuous(term):
                    yield from self._adapted(term, candidates, width)
                    return
                anywhere = 0.3 + np.cos(np.arange(candidates.shape[1]))[None] / 3
                self._fixed[term] = list(self._adapted(term, anywhere, width))
            except TooManyPoints:
                self._fixed[term] = [self._even_sample(*row) for row in zip(self.deployed, self.shares, strict=True)]
        yield from _with_candidates(self._fixed.get(term, [_ONE_POINT]), self.setting, candidates, width)

    def is_continuous(self, term: Node) -> bool:
        """Whether noise smears the term's kinks and bends, so that its points depend on the candidate."""
        return term.random and self.setting.integral(term).moves

    def is_small(self, term: Node) -> bool:
        if not term.random:
            return True
        integral = self.setting.integral(term)
        return bool(len(self.deployed) * 2 ** len(integral.outcomes) * 50 ** len(integral.noises) <= _FEW)

    def _adapted(self, term: Node, candidates: Array, width: float) -> Iterator[Cloud]:
        owners, rounds = np.divmod(np.arange(len(candidates) * len(self.deployed)), len(self.deployed))
        for cloud in paired_clouds(self.setting, term, self.deployed[rounds], candidates[owners], width):
            yield Cloud(cloud.columns, cloud.weights * self.shares[rounds[cloud.owners]], owners[cloud.owners])

    def _even_sample(self, deployed: Array, share: float) -> Cloud:
        self.setting.is_sampled = True
        noise = even_noise(len(self.setting.data), EVEN_POINTS)
        return Cloud(
            draw(self.setting.data, self.setting.model, deployed, noise), np.full(EVEN_POINTS, share / EVEN_POINTS), 0
        )

    def after(self, past: "Population", memory: float) -> "Population":
        shares = past.shares * memory
        same = np.all(np.abs(past.deployed - self.deployed) <= 1e-14 * np.abs(self.deployed), axis=1)
        kept = ~same & (shares > FORGOTTEN)
        newest = 1 - memory + shares[same].sum()
        return Population(
            self.setting, np.vstack([past.deployed[kept], self.deployed]), np.append(shares[kept], newest)
        )


def paired_clouds(setting: Setting, term: Node, deployed: Array, candidates: Array, width: float) -> Iterator[Cloud]:
    """Points for the mean of a term under each row of `deployed`, at the same row of `candidates`."""
    start, batch = 0, 1
    while start < len(candidates):
        setting.check_time()
        count = min(batch, len(candidates) - start)
        rows = start if count == 1 else slice(start, start + count)
        models: dict[Name, Any] = dict(zip(setting.model, candidates[rows].T, strict=True)) | {WIDTH: np.float64(width)}
        world = dict(zip(map(deployed_name, setting.model), deployed[rows].T, strict=True))
        cloud = setting.integral(term).cloud(models | world, count)
        owners = start if count == 1 else cloud.owners + start
        yield Cloud(cloud.columns | picked(models, cloud.owners), cloud.weights, owners)
        start, batch = start + count, max(1, 2 * BLOCK * count // max(1, len(cloud.weights)))


World = Population | Samples
