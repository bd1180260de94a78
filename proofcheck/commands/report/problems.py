"""Deriving a problem for its page, and choosing sliders for it."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from math import ceil, floor, isfinite, log10
from random import Random

from proofcheck.commands.derive import Derived, derive
from proofcheck.commands.result import Progress
from proofcheck.language import tree
from proofcheck.language.declarations import Settings
from proofcheck.language.errors import InputError
from proofcheck.language.files import FileName, Source
from proofcheck.language.folding import rational_value
from proofcheck.language.problem import Problem, load_problem
from proofcheck.render.page.content import Figure, Formulas, ProblemView, Recording, Slider
from proofcheck.solvers import worker

ROUNDS = 20
_MOST_FREED = 4
_TRIED_VALUES = (0.5, 1, 0.25, 2, 0.1, 5, 10, 0.01, 100, 0, -0.5, -1, -2)


def problem_view(
    file: FileName | Source, timeout: float, progress: Progress, settings: Settings | None = None
) -> ProblemView:
    """Without a figure."""
    derived = derive(file, set=settings, timeout=timeout, progress=progress)
    try:
        formulas = worker.call(_formulas_of_result, derived, seconds=2 * timeout)
    except worker.OutOfTime:
        formulas = Formulas(derived.problem, None, None, ())
    return ProblemView(derived.problem, derived.document(), tuple(s for _, s in derived.claims), formulas, None)


def _formulas_of_result(derived: Derived) -> Formulas:
    from proofcheck.commands.report import formulas

    return formulas.of_result(derived)


def _formulas_of_problem(problem: Problem, timeout: float) -> Formulas | None:
    from proofcheck.commands.report import formulas

    return formulas.of_problem(problem, timeout)


def own_problem(source: Source, settings: Settings | None, timeout: float, progress: Progress) -> ProblemView:
    """Parameters that have values get sliders too, if the problem can soon be derived around those values."""
    problem = load_problem(source, settings)
    given = _given_values(problem)
    view, freed = worker.in_parallel(
        [lambda: problem_view(source, timeout, progress, settings), lambda: _freed(source, settings, given, timeout)]
    )
    assert isinstance(view, ProblemView)
    formulas = freed if isinstance(freed, Formulas) and freed.rule else view.formulas
    with suppress(InputError, worker.OutOfTime):  # floating point cannot follow this problem
        known = {name: float(value) for name, value in given.items()}
        return replace(view, figure=worker.call(_chosen_figure, formulas, known, seconds=3 * timeout))
    return view


def _given_values(problem: Problem) -> dict[str, Fraction]:
    plain = (p for p in problem.parameters if p.value and not _abbreviations(p.value))
    values = {p.name: value for p in plain if (value := rational_value(p.node)) and 1e-9 < abs(value) < 1e9}
    return values if len(values) + len(problem.free_parameters) <= _MOST_FREED and len(problem.model) <= 2 else {}


def _abbreviations(node: tree.Node) -> list[tree.Node]:
    return [part for part in tree.walk(node) if isinstance(part, tree.Abbreviation)]


def _freed(source: Source, settings: Settings | None, given: Mapping[str, Fraction], timeout: float) -> Formulas | None:
    """Derived for each value ranging from 0 to three times itself or, if that is not allowed, to itself."""
    for reach in (3, 1) if given else ():
        ranges = {n: f"0 < {n} <= {reach * v}" if v > 0 else f"{reach * v} <= {n} < 0" for n, v in given.items()}
        try:
            problem = replace(load_problem(source, {**(settings or {}), **ranges}), expectations=())
            if formulas := worker.call(_formulas_of_problem, problem, timeout, seconds=timeout):
                return formulas
        except InputError:
            continue
        except worker.OutOfTime:
            break
    return None


def _chosen_figure(formulas: Formulas, given: Mapping[str, float]) -> Figure:
    """In the worker."""
    import numpy as np

    from proofcheck.numerics.landmarks import any_model
    from proofcheck.numerics.portrait import portray_run
    from proofcheck.numerics.retraining import Retrainer

    problem = formulas.problem
    values = _allowed_values(problem, given)
    retrainer = Retrainer(problem, values)
    start = any_model(retrainer)
    names = [symbol.name for symbol in problem.start_symbols]
    if formulas.rule is None:
        run = retrainer.run(ROUNDS, start)
        curve = portray_run(problem, run, values=values).curve if len(start) == 1 else None
        points = None if curve is None else [[float(x) if np.isfinite(x) else None for x in row] for row in curve]
        window = None if curve is None else (float(curve[0, 0]), float(curve[-1, 0]))
        fixed = tuple(Slider(name, x, x, x) for name, x in zip(names, start, strict=True))
        return Figure(formulas, (), fixed, window, (Recording("", run.iterates.tolist()),), points, values)

    domain = retrainer.setting.domain
    if len(start) == 1:
        ends = [(domain.intervals[0].low, domain.intervals[-1].high)]
    else:
        lows, highs = np.min([p.low for p in domain.pieces], axis=0), np.max([p.high for p in domain.pieces], axis=0)
        ends = list(zip(lows.tolist(), highs.tolist(), strict=True))
    starts = tuple(
        _slider(name, x, *end, reach=2 + 2 * abs(x)) for name, x, end in zip(names, start, ends, strict=True)
    )
    is_framed = len(start) == 1 and 0 < ends[0][1] - ends[0][0] <= 10
    sliders = tuple(_parameter_slider(problem, name, values) for name in problem.free_parameters)
    return Figure(formulas, sliders, starts, ends[0] if is_framed else None)


def _allowed_values(problem: Problem, given: Mapping[str, float]) -> dict[str, float]:
    from proofcheck.numerics.domain import holds
    from proofcheck.numerics.setting import quietly
    from proofcheck.numerics.shapes import prepared

    assumptions, chance = prepared(problem.assumptions, {}), Random(0)
    for attempt in range(3000):
        options = _TRIED_VALUES[: 1 + attempt // 8]
        values = {name: given.get(name.name, chance.choice(options)) for name in problem.free_parameters}
        if quietly(holds)(assumptions, values, 0.0):
            return {name.name: float(value) for name, value in values.items()}
    raise InputError("no allowed values were found")


def _parameter_slider(problem: Problem, name: tree.Name, values: Mapping[str, float]) -> Slider:
    """Over the stretch that the parameter's own condition allows."""
    from proofcheck.language.errors import Place
    from proofcheck.numerics.domain import Domain
    from proofcheck.numerics.setting import quietly
    from proofcheck.numerics.shapes import prepared

    value = values[name.name]
    others: dict[tree.Node, tree.Node] = {
        other: tree.const(Fraction(values[other.name])) for other in problem.free_parameters if other is not name
    }
    condition = next(parameter.condition for parameter in problem.parameters if parameter.node is name)
    domain = Domain(prepared(condition, others), (name,), Place(problem.source))
    intervals = quietly(lambda: domain.intervals)()
    slider = _slider(name.name, value, intervals[0].low, intervals[-1].high, reach=max(1.5, 2 * abs(value)))
    low, high = (
        end if quietly(domain.__contains__)([end]) else round(end + inward * slider.step, 12)
        for end, inward in ((slider.low, 1), (slider.high, -1))
    )
    return replace(slider, low=min(low, value), high=max(high, value))


def _slider(name: str, value: float, low: float, high: float, reach: float) -> Slider:
    """An open end lies `reach` from the value. The steps are a power of ten, from a hundred to a thousand of them."""
    low, high = low if isfinite(low) else value - reach, high if isfinite(high) else value + reach
    digits = 2 - floor(log10(high - low or 1))
    step = 10.0**-digits
    ends = round(ceil(low / step - 1e-9) * step, digits), round(floor(high / step + 1e-9) * step, digits)
    return Slider(name, min(ends[0], value), max(ends[1], value), value, step)
