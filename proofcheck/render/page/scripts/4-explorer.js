// The live pictures of one problem.

const COLOURS = ["--orbit", "--map", "--good", "--best", "--doubt", "--bad"];

function windowOf(scene) {
  if (scene.data.window) return scene.data.window;
  const early = [...scene.iterates.slice(0, 4), ...scene.stable, ...scene.optimum].map(([x]) => x);
  const reach = 4 * (Math.max(...early) - Math.min(...early));
  return roundRange([...early, ...scene.iterates.map(([x]) => x).filter((x) => Math.abs(x - early[0]) <= reach)], 0.15);
}

function shapeOf(element, narrow) {
  return window.innerWidth <= 640 ? narrow : element.clientWidth < 400 ? 0.85 : 0.7;
}

function drawCobweb(element, scene, options = {}) {
  const { data } = scene;
  const range = windowOf(scene);
  const [xLabel, yLabel] = ["deployed", "retrained"].map((word) => `${word} ${data.labels[0]}`);
  const title = "Retraining, round by round";
  const chart = new Chart(element, { title, x: range, y: range, xLabel, yLabel, shape: shapeOf(element, 0.7), ...options });
  const curve = data.curve ?? scene.graph(data.rule.update[0], range, (range[1] - range[0]) / 10);
  const orbit = scene.iterates.map(([x]) => x);
  const corners = orbit.flatMap((x) => [x, x]);
  const web = corners.slice(1).map((y, index) => [corners[index], y]);
  chart.line("diagonal", range.map((x) => [x, x]));
  chart.line("orbit", web, "rounds");
  chart.line("update", curve, data.hasMemory ? "update with no memory" : "update G");
  web.slice(1, 5).forEach((corner, index) => chart.arrow(web[index], corner));
  chart.dots("iterate", orbit.slice(1).map((y, index) => [orbit[index], y]), 2.4);
  chart.dots("start", [[orbit[0], orbit[0]]], 7, "start");
  chart.dots("stable", scene.stable.map(([x]) => [x, x]), 4.5, "stable");
  return chart;
}

function drawCoordinates(element, scene) {
  const y = roundRange([...scene.iterates.slice(0, 8).flat(), ...(scene.target ?? [])]);
  const axes = { x: [0, ROUNDS], y, xLabel: "round", yLabel: "value", shape: shapeOf(element, 0.7) };
  const chart = new Chart(element, { title: "Each coordinate, round by round", ...axes });
  scene.data.labels.forEach((label, index) => {
    const points = scene.iterates.map((point, round) => [round, point[index]]);
    const key = scene.data.labels.length <= COLOURS.length && label;
    for (const mark of [...chart.line("coordinate", points, key), ...chart.dots("coordinate", points, 1.6)]) {
      mark.style.setProperty("--colour", `var(${COLOURS[index % COLOURS.length]})`);
    }
  });
}

function drawDistance(element, scene) {
  const { iterates, target, provedRate } = scene;
  const gaps = target
    ? iterates.map((point, round) => [round, distance(point, target)])
    : iterates.slice(1).map((point, round) => [round + 1, distance(point, iterates[round])]);
  const first = gaps[0]?.[1] || 1;
  const isLog = scene.data.recordings.length > 1;
  const [low, high] = windowOf(scene);
  const top = Math.min(Math.max(3 * first, 1.1 * (high - low)), Math.max(1.4 * first, ...gaps.map(([, gap]) => 1.15 * gap)));
  const which = scene.stable.length > 1 ? ` at ${formattedPoint(target)}` : "";
  const chart = new Chart(element, {
    title: target ? `Distance to the stable point${which}` : "Length of each move",
    x: [0, ROUNDS],
    y: isLog ? [-4, Math.log10(top) + 0.2] : [0, top],
    xLabel: "round",
    yLabel: "distance",
    isLog,
    shape: shapeOf(element, 0.5),
  });
  if (target && provedRate < 1) {
    const whose = scene.regime.theorem === "applies" ? "the theorem's" : "the sharper";
    const bound = spaced(0, ROUNDS, ROUNDS).map((round) => [round, gaps[0][1] * provedRate ** round]);
    chart.line("bound", bound, `${whose} bound${isLog ? ", on the population" : ""}`);
  }
  if (!(provedRate < 1) || isLog) chart.line("orbit", gaps);
  chart.dots("iterate", gaps, 3.2, "retraining");
  if (gaps.at(-1)?.[1] > top) chart.note(`${formatted(gaps.at(-1)[1])} by round ${gaps.at(-1)[0]} ↑`, ROUNDS, 0.86 * top, "end");
}

function drawRisk(element, scene) {
  const range = windowOf(scene);
  const onCurve = (points) => points.map(([x]) => [x, scene.along(scene.data.risk, x)]);
  const y = roundRange(onCurve(spaced(...range, 100).map((x) => [x])).map(([, risk]) => risk));
  const axes = { x: range, y, xLabel: `deployed ${scene.data.labels[0]}`, yLabel: "", shape: shapeOf(element, 0.55) };
  const chart = new Chart(element, { title: "Performative risk", ...axes });
  chart.line("risk", scene.graph(scene.data.risk, range, (y[1] - y[0]) / 10), "loss on its own data");
  chart.dots("iterate", onCurve(scene.iterates), 3.2, "rounds");
  chart.dots("optimum", onCurve(scene.optimum), 6.5, "optimum");
  chart.dots("stable", onCurve(scene.stable), 4.5, "stable");
}

function setUpExplorer(figure) {
  const data = JSON.parse(figure.querySelector("script").textContent);
  const sliders = new Sliders(figure, draw);
  const chooser = figure.querySelector("[data-role=recording]");
  const charts = Object.fromEntries([...figure.querySelectorAll(".chart")].map((chart) => [chart.dataset.chart, chart]));
  const sceneAt = (values) => new Scene(data, values, data.recordings[chooser?.value ?? 0]);
  let cobweb;

  function draw() {
    const scene = sceneAt(sliders.scope());
    sliders.show((input) => (input === chooser ? scene.recording.label : undefined));
    cobweb = (data.model.length === 1 ? drawCobweb : drawCoordinates)(charts.orbit, scene);
    if (charts.distance) drawDistance(charts.distance, scene);
    if (charts.risk) drawRisk(charts.risk, scene);
    const optimum = charts.risk && scene.optimum.length && `Least risk: at ${scene.optimum.map(formattedPoint).join(", ")}.`;
    say(figure.querySelector(".verdict"), ...scene.verdict, optimum);
    figure.dispatchEvent(new CustomEvent("drawn", { detail: scene }));
  }

  if (data.model.length === 1 && !data.recordings.length) {
    onDrag(charts.orbit, (event) => sliders.slide(sliders.named(data.start[0].name), cobweb.locate(event)[0]));
  }
  for (const copy of document.querySelectorAll(`[data-copy="${figure.id}"]`)) {
    drawCobweb(copy, sceneAt(sliders.scope()), { size: 272, shape: 0.8 });
  }
  if (figure.querySelector(".presets")) setUpPresets(figure, sliders);
  whenResized(figure, draw);
}

/** Buttons that set ε so that the derived rate, which is proportional to it, takes a given value; and a mark at 1. */
function setUpPresets(figure, sliders) {
  const input = sliders.named("epsilon");
  const mark = input.parentElement.appendChild(Object.assign(document.createElement("span"), { className: "mark" }));
  mark.textContent = "▲ γ/β";
  mark.setAttribute("aria-hidden", "true");
  let threshold;
  figure.addEventListener("drawn", ({ detail: scene }) => {
    threshold = sliders.value(input) / scene.printedRate;
    mark.style.setProperty("--at", (threshold - input.min) / (input.max - input.min));
    figure.querySelector("[data-when-silent]").hidden = scene.regime?.theorem !== "silent";
  });
  for (const button of figure.querySelectorAll("[data-set-rate]")) {
    button.addEventListener("click", () => sliders.set(input, threshold * button.dataset.setRate));
  }
}

document.querySelectorAll(".explorer").forEach(setUpExplorer);
