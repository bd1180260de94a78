// One problem at one setting of the sliders: its orbit, and what was derived for that regime.

const ROUNDS = 20;

class Scene {
  constructor(data, values, recording) {
    this.data = data;
    const start = data.start.map((slider) => values.get(slider.name) ?? slider.value);
    this.scope = extended(new Map([...data.values, ...values]), data.start.map((slider) => slider.name), start);
    const value = evaluator(data.table, this.scope);
    const known = (points = []) => points.map((point) => point.map(value)).filter((point) => point.every(Number.isFinite));

    this.recording = recording;
    this.start = start;
    this.isAllowed = value(data.assumptions) !== false;
    this.regime = this.isAllowed ? data.regimes.find((regime) => value(regime.when)) : undefined;
    this.stable = known(this.regime?.stable);
    this.optimum = known(this.regime?.optimum);
    this.printedRate = value(this.regime?.printedRate ?? null);
    this.provedRate = value(this.regime?.provedRate ?? null);
    this.isGivenStart = !data.givenStart || data.givenStart.every((row, index) => order(value(row), start[index]) === 0);
    this.iterates = recording?.iterates ?? this.retrain();
  }

  at(rows, names, values) {
    return rows.map(evaluator(this.data.table, extended(this.scope, names, values)));
  }

  contains(model) {
    return this.at([this.data.domain], this.data.model, model)[0] !== false;
  }

  retrain() {
    const { rule, model } = this.data;
    const iterates = [this.start];
    if (!this.isAllowed || !this.contains(this.start)) return iterates;
    try {
      let state = this.at(rule.entry, model, this.start);
      while (true) {
        const next = this.at(rule.output, rule.state, state);
        if (!next.every(Number.isFinite)) stop("overflow");
        if (iterates.push(next) > ROUNDS) break;
        state = this.at(rule.step, rule.state, state);
      }
    } catch (error) {
      if (!(error instanceof Stopped)) throw error;
      this.stopped = error.reason;
    }
    return iterates;
  }

  /** A formula in a model on the line, or NaN where it has no single value. */
  along(row, x) {
    try {
      return this.isAllowed && this.contains([x]) ? this.at([row], this.data.model, [x])[0] : NaN;
    } catch (error) {
      if (error instanceof Stopped) return NaN;
      throw error;
    }
  }

  /** Points of its graph, with a gap wherever halving a stretch never halves the rise. */
  graph(row, [low, high], rise) {
    const points = [[low, this.along(row, low)]];
    const extend = (x, y, depth) => {
      const [before, height] = points.at(-1);
      const isSteep = Math.abs(y - height) > rise || Number.isNaN(y) !== Number.isNaN(height);
      if (isSteep && depth === 0) points.push([x, NaN]);
      if (!isSteep || depth === 0 || points.length > 5000) return points.push([x, y]);
      const middle = (before + x) / 2;
      extend(middle, this.along(row, middle), depth - 1);
      return extend(x, y, depth - 1);
    };
    for (const x of spaced(low, high, 200).slice(1)) extend(x, this.along(row, x), 8);
    return points;
  }

  /** The stable point nearest the last iterate. */
  get target() {
    const gap = (point) => distance(point, this.iterates.at(-1));
    return this.stable.reduce((best, point) => (gap(point) < gap(best) ? point : best), this.stable[0]);
  }

  /** The status for its colour, an opening, and further sentences. */
  get verdict() {
    const { regime } = this;
    if (!this.isAllowed) return ["undecided", "These values break the problem's assumptions.", "Move a slider back."];
    if (!this.contains(this.start)) return ["undecided", "This start is outside the domain.", "Move it back inside."];
    const rate = Number.isFinite(this.printedRate) ? `εβ/γ = ${formatted(this.printedRate)}` : "";
    const rest = [this.fate, this.stableSentence];
    if (this.data.recordings.length > 1) return ["undecided", "Observed, not proved.", this.lastRound];
    if (regime?.theorem === "applies") return ["proved", `The theorem applies: ${rate}, under 1.`, ...rest];
    if (regime?.theorem !== "silent") return ["undecided", "Whether the theorem applies is undecided.", ...rest];
    const sharper = this.provedRate < 1 && `Its sharper form does apply, at rate ${formatted(this.provedRate)}.`;
    const lacks = `It needs ${regime.failing.join(" and ")}${this.printedRate >= 1 - 1e-12 ? `, but ${rate}` : ""}.`;
    return [sharper ? "undecided" : "refuted", "The theorem is silent.", lacks, sharper, ...rest];
  }

  get fate() {
    const round = this.iterates.length;
    if (this.stopped === "tie") return `In round ${round} several models tie, so the rest depends on the choice.`;
    if (this.stopped === "none") return `In round ${round} no model is best.`;
    const verb = { converges: "converges", cycles: "cycles for ever", diverges: "diverges" }[this.regime?.fate];
    if (verb && this.isGivenStart) return `From this start, retraining provably ${verb}.`;
    return this.provedRate < 1 ? "Retraining provably converges from every start." : this.lastRound;
  }

  get lastRound() {
    const last = this.iterates.slice(-2).map(formattedPoint);
    return `The last rounds drawn are at ${last.join(" and ")}.`;
  }

  get stableSentence() {
    const points = this.stable.slice(0, 5).map(formattedPoint).join(", ") + (this.stable.length > 5 ? ", …" : "");
    if (this.regime?.stableKind === "infinite") return "Infinitely many models are stable.";
    const isWhole = this.regime?.stableKind === "finite";
    if (!points) return isWhole && !this.regime.stable.length ? "Nothing is stable." : "";
    if (isWhole && this.stable.length === 1) return `The stable point is ${points}.`;
    return `Stable points${isWhole ? "" : " found"}: ${points}.`;
  }
}

function distance(p, q) {
  return Math.hypot(...p.map((x, index) => x - q[index]));
}
