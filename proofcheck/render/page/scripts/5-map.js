// The map of regimes: where each checked bound on one round is under 1.

function setUpMap(figure) {
  const { regions, table } = JSON.parse(figure.querySelector("script").textContent);
  const element = figure.querySelector(".chart");
  const sliders = new Sliders(figure, draw);
  const [eta, epsilon] = ["eta", "epsilon"].map((name) => sliders.named(name));
  const outlines = new Map(); // by region and by γ and β, so that moving the point costs little
  let chart;
  let scope;

  /** The bound at a place, or Infinity where it claims nothing or was not confirmed. */
  function rate(region, x, y) {
    const value = evaluator(table, scope.set("eta", x).set("epsilon", y));
    return region.status === "holds" && value(region.where) ? value(region.bound) : Infinity;
  }

  /** The largest ε at which the region contracts. Each bound grows with ε. */
  function ceiling(region, x) {
    let [low, high] = [0, 2];
    for (let step = 0; step < 12; step++) {
      const middle = (low + high) / 2;
      [low, high] = rate(region, x, middle) < 1 ? [middle, high] : [low, middle];
    }
    return low;
  }

  function outline(name) {
    const key = [name, scope.get("gamma"), scope.get("beta")].join();
    if (!outlines.has(key)) {
      const top = spaced(1e-6, Number(eta.max), 240).map((x) => [x, ceiling(regions[name], x)]);
      outlines.set(key, [[0, 0], ...top]);
    }
    return outlines.get(key);
  }

  function draw() {
    sliders.show();
    scope = sliders.scope();
    const [x, y] = [eta, epsilon].map((input) => sliders.value(input));
    const threshold = ceiling(regions.retraining, x);
    const top = Math.min(Number(epsilon.max), roundRange([0, 1.35 * threshold, y], 0.02)[1]);
    const axes = { x: [0, Number(eta.max)], y: [0, top], xLabel: "step size η", yLabel: "sensitivity ε" };
    chart = new Chart(element, { title: "Where every problem contracts", ...axes, shape: 0.72 });
    chart.line("sharp", outline("sharp"), "gradient step, sharp");
    chart.line("printed", outline("printed"), "gradient step, as printed");
    chart.line("threshold", axes.x.map((at) => [at, threshold]), "full retraining, below the line");
    chart.note("ε = γ/β", axes.x[1], threshold, "end");
    chart.dots("start", [[x, y]], 7);

    const [full, printed, sharp] = [regions.retraining, regions.printed, regions.sharp].map((region) => rate(region, x, y));
    const contracts = (value) => order(value, 1) < 0;
    const worst = (value) => (value < Infinity ? `the bound is ${formatted(value)}` : "no bound was confirmed");
    say(
      figure.querySelector(".verdict"),
      contracts(sharp) ? "proved" : sharp < Infinity ? "refuted" : "undecided",
      `A gradient step ${contracts(sharp) ? "contracts" : "need not contract"}: ${worst(sharp)}.`,
      contracts(printed) ? `The printed theorem gives ${formatted(printed)}.` : "The printed theorem is silent here.",
      `Full retraining ${contracts(full) ? "contracts" : "need not contract"}: ${worst(full)}.`,
    );
  }

  onDrag(element, (event) => {
    const [x, y] = chart.locate(event);
    sliders.slide(eta, x);
    sliders.slide(epsilon, Math.min(y, 0.97 * chart.y[1]));
  });
  whenResized(figure, draw);
}

document.querySelectorAll(".map").forEach(setUpMap);
