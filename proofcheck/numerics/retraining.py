"""Retraining, round after round."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from math import inf, log
from typing import Literal

import numpy as np

from proofcheck.language.errors import InputError
from proofcheck.language.problem import Problem
from proofcheck.numerics.candidates import Minimum
from proofcheck.numerics.minimising import minimise
from proofcheck.numerics.objective import MeanLoss, Quadratic
from proofcheck.numerics.population import Cloud
from proofcheck.numerics.program import Array, Point
from proofcheck.numerics.sampling import Overflow, draw, extreme_noise, random_noise
from proofcheck.numerics.setting import Setting, TimeIsUp, Values, quietly
from proofcheck.numerics.shapes import is_piecewise_polynomial
from proofcheck.numerics.worlds import FORGOTTEN, Population, Samples, World

MAX_ROUNDS = 1_000_000
MAX_SAMPLES = 10_000_000
MAX_NUMBERS = 100_000_000  # held at once
_REMEMBERED = 64  # answers of G, so that a settled orbit costs nothing

Ending = Literal["finished", "no-minimizer", "overflow", "timeout"]


@dataclass(frozen=True)
class Run:
    """`ties` lists the rounds whose model was one of several minimisers."""

    iterates: Array
    ending: Ending
    ties: tuple[int, ...]
    is_sampled: bool  # some mean had too many dimensions for quadrature, so it is good to about 1e-4 only


class Retrainer:
    def __init__(self, problem: Problem, values: Values = None) -> None:
        self.setting = Setting(problem, values)
        self.start: Point | None = self.setting.start
        self._answers: dict[Point, Minimum] = {}
        # Such a loss has a mean for every candidate or for none, so one trial tells.
        self._needs_trial = is_piecewise_polynomial(self.setting.loss, self.setting.model)

    def population(self, deployed: Array) -> Population:
        draw(self.setting.data, self.setting.model, deployed, extreme_noise)  # refuses impossible arguments
        return Population(self.setting, deployed[None], np.ones(1))

    @quietly
    def mean_loss(self, deployed: Sequence[float] | Array) -> MeanLoss:
        world = self.population(np.array(deployed, dtype=float))
        return MeanLoss(self.setting, self._summary(world, deployed), world)

    def _summary(self, world: World, deployed: Sequence[float] | Array) -> Quadratic:
        quadratic = Quadratic.of(self.setting, world)
        total = quadratic.constant + quadratic.slope.sum()
        if self._needs_trial and np.isfinite(total):
            self._needs_trial = False
            total += MeanLoss(self.setting, quadratic, world).at(np.array([deployed])).value[0]
        if np.isnan(total) and np.abs(deployed).max() <= 100:
            at = ", ".join(f"{value:.6g}" for value in deployed)
            raise (self.setting.place / "loss").error(
                f"it has no finite mean on the data that the model {at} induces. Check its roots, logs and quotients,"
                " and the tails of the data."
            )
        return _finite(quadratic)

    @quietly
    def update(self, point: Sequence[float] | Array) -> Minimum:
        """G on the population, or the gradient step if the problem asks for one. Memory plays no part."""
        key = tuple(map(float, point))
        if key not in self._answers:
            if len(self._answers) >= _REMEMBERED:
                del self._answers[next(iter(self._answers))]
            try:
                self._answers[key] = self._train(self.mean_loss(key), np.array(key))
            except Overflow:
                return Minimum(None, "overflow")
        return self._answers[key]

    @quietly
    def decoupled_risk(self, deployed: Sequence[float], candidate: Sequence[float]) -> float:
        loss = self.mean_loss(deployed)
        return float(loss.quadratic.constant + loss.at(np.array([candidate], dtype=float)).value[0])

    def risk(self, point: Sequence[float]) -> float:
        return self.decoupled_risk(point, point)

    def _train(self, loss: MeanLoss, current: Array) -> Minimum:
        if self.setting.step is not None:
            gradient = loss.at(current[None]).gradient[0]
            if np.isnan(gradient).any() and np.abs(current).max() < 100:
                at = ", ".join(f"{value:.6g}" for value in current)
                raise (self.setting.place / "loss").error(f"its mean has no gradient at {at}. Narrow `domain`.")
            loss = MeanLoss(
                self.setting, _finite(Quadratic.distance_from(current - self.setting.step * gradient)), None
            )
        found = minimise(loss, self.setting, current)
        if loss.world and found.point and np.abs(found.point - current).max() <= 1e-13 * np.abs(current).max():
            return Minimum(tuple(current.tolist()), found.kind, found.rivals)  # what is left is rounding
        return found

    def orbit(self, start: Point, samples: int | None = None, seed: int = 0) -> Iterator[Minimum]:
        """Each round's outcome, until one has no model."""
        setting, point = self.setting, start
        generator = np.random.default_rng(seed) if samples else None
        past: tuple[Quadratic, World] | None = None
        keeps_data = setting.memory and any(term.random for term in setting.other)

        @quietly
        def train(current: Array) -> Minimum:
            nonlocal past
            world: World
            if generator and samples:
                columns = draw(setting.data, setting.model, current, random_noise(generator, samples))
                world = Samples(setting, [Cloud(columns, np.full(samples, 1 / samples), 0)])
            else:
                world = self.population(current)
            quadratic = self._summary(world, current)
            if past:
                quadratic = quadratic.after(past[0], setting.memory)
                world = world.after(past[1], setting.memory) if keeps_data else world  # type: ignore[arg-type]
            past = (quadratic, world) if setting.memory else None
            return self._train(MeanLoss(setting, quadratic, world), current)

        while True:
            try:
                outcome = train(np.array(point)) if samples or setting.memory else self.update(point)
            except Overflow:
                outcome = Minimum(None, "overflow")
            yield outcome
            if outcome.point is None:
                return
            point = outcome.point

    @quietly
    def first_model(self, start: Sequence[float] | None = None) -> Point:
        point = self.start if start is None else tuple(map(float, start))
        if point is None:
            example = ",".join("0" * len(self.setting.model))
            raise self.setting.place.error(f"`start` is missing. Add it to the file, or pass --set start={example}.")
        if point not in self.setting.domain:
            raise (self.setting.place / "start").error("the start lies outside the domain. Choose a start inside it.")
        return point

    def run(
        self,
        rounds: int,
        start: Sequence[float] | None = None,
        samples: int | None = None,
        seed: int = 0,
        timeout: float = inf,
        progress: Callable[[str], None] | None = None,
    ) -> Run:
        """`timeout` is for each round."""
        _check_sizes(self.setting, rounds, samples, seed)
        iterates = np.empty((rounds + 1, len(self.setting.model)))
        iterates[0] = first = self.first_model(start)
        ending: Ending = "finished"
        done, ties = 0, []
        try:
            self.setting.deadline = time.monotonic() + timeout
            for outcome in islice(self.orbit(first, samples, seed), rounds):
                if outcome.point is None:
                    ending = "overflow" if outcome.kind == "overflow" else "no-minimizer"
                    break
                done += 1
                iterates[done] = outcome.point
                ties += [done] if outcome.kind == "tie" else []
                self.setting.deadline = time.monotonic() + timeout
                if progress:
                    progress(f"round {done} of {rounds}")
        except TimeIsUp:
            ending = "timeout"
        finally:
            self.setting.deadline = inf
        return Run(iterates[: done + 1], ending, tuple(ties), self.setting.is_sampled)


def _finite(quadratic: Quadratic) -> Quadratic:
    if not (np.isfinite(quadratic.slope).all() and np.isfinite(quadratic.hessian).all()):
        raise Overflow
    return quadratic


def _check_sizes(setting: Setting, rounds: int, samples: int | None, seed: int) -> None:
    limits = {"--rounds": (rounds, 0, MAX_ROUNDS), "--samples": (1 if samples is None else samples, 1, MAX_SAMPLES)}
    for option, (number, least, most) in (limits | {"--seed": (seed, 0, 2**128)}).items():
        if not isinstance(number, int | np.integer) or not least <= number <= most:
            largest = "2^128" if option == "--seed" else f"{most:,}"
            raise InputError(f"{option}: found {number}. Give a whole number from {least} to {largest}.")
    kept = 1.0
    if 0 < setting.memory < 1 and any(term.random for term in setting.other):
        kept = min(rounds, 1 + log(FORGOTTEN) / log(setting.memory))
    held = (samples or 0) * (len(setting.data) + 1) * kept + rounds * len(setting.model)
    if held > MAX_NUMBERS:
        raise InputError(
            f"--samples and --rounds: this would hold {held:,.0f} numbers at once, and the limit is {MAX_NUMBERS:,}."
            " Ask for fewer."
        )
