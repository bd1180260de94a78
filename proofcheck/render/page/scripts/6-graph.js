// The proof graph: selecting steps and switching hypotheses off. Every outcome was checked beforehand.

function setUpGraph(proof) {
  const graph = proof.querySelector(".graph");
  const panels = proof.querySelector(".panels");
  const state = proof.querySelector(".graph-state");
  const vertices = [...graph.querySelectorAll(".vertex")];
  const steps = vertices.filter((vertex) => vertex.matches(".step"));
  const byId = (id) => document.getElementById(id);
  const sources = (step) => step.dataset.sources.split(" ").filter(Boolean).map(byId);
  const nameOf = (vertex) => vertex.firstElementChild.textContent;
  let selected = byId(proof.dataset.first);
  let off = null;

  const hasFallen = (vertex) => vertex === off || vertex.dataset.status !== vertex.dataset.checked;

  function update() {
    const outcomes = off ? JSON.parse(off.dataset.outcomes) : {};
    for (const step of steps) step.dataset.status = outcomes[step.id] ?? step.dataset.checked;
    for (const step of steps.filter(({ id }) => id.startsWith("x"))) {
      if (sources(step).some(hasFallen)) step.dataset.status = "unsupported"; // only Lean proves it, from these
    }
    for (const step of steps) {
      step.lastElementChild.textContent = step.dataset.status;
      step.setAttribute("aria-pressed", step === selected);
    }
    for (const vertex of vertices) {
      vertex.classList.toggle("selected", vertex === selected);
      if (vertex.matches(".hypothesis")) vertex.setAttribute("aria-checked", vertex !== off);
    }
    for (const panel of panels.children) panel.classList.toggle("selected", panel.dataset.for === selected.id);
    for (const aside of panels.querySelectorAll("[data-without]")) aside.hidden = aside.dataset.without !== off?.id;
    const count = steps.filter(hasFallen).length;
    state.firstElementChild.textContent = off ? `Without “${nameOf(off)}”, ${count} ${count === 1 ? "step falls" : "steps fall"}.` : "";
    state.querySelector("button").hidden = !off;
    state.querySelector("a").textContent = `Read about “${nameOf(selected)}” ↓`;
    panels.scrollTop = 0;
    drawEdges();
  }

  function drawEdges() {
    const svg = graph.querySelector("svg");
    const frame = graph.getBoundingClientRect();
    const port = (vertex, side) => {
      const box = vertex.getBoundingClientRect();
      return [box.left + box.width / 2 - frame.left, box[side] - frame.top];
    };
    const boxes = vertices.map((vertex) => vertex.getBoundingClientRect());
    svg.replaceChildren();
    for (const step of steps) {
      for (const source of sources(step)) {
        const [[x0, y0], [x1, y1]] = [port(source, "bottom"), port(step, "top")];
        const kind = hasFallen(source) ? "cut" : [source, step].includes(selected) ? "near" : "";
        const bend = Math.min((y1 - y0) / 2, 30);
        const middle = (x0 + x1) / 2 + frame.left;
        const isInTheWay = (box) => y0 < box.top - frame.top && box.bottom - frame.top < y1 && box.left < middle && middle < box.right;
        const obstacle = boxes.find(isInTheWay);
        const detour = obstacle ? 1.4 * (obstacle.right + 6 - middle) : 0; // or it would seem to end there
        const d = `M${x0},${y0}C${x0 + detour},${y0 + bend} ${x1 + detour},${y1 - bend} ${x1},${y1}`;
        svgElement(svg, "path", { class: kind, d });
      }
    }
  }

  function choose(vertex, switchedOff) {
    [selected, off] = [vertex, switchedOff];
    update();
  }

  for (const vertex of vertices) {
    vertex.addEventListener("click", () => choose(vertex, vertex.matches(".step") ? off : vertex === off ? null : vertex));
  }
  state.querySelector("button").addEventListener("click", () => {
    off.focus();
    choose(selected, null);
  });
  for (const link of document.querySelectorAll("[data-switch-off]")) {
    const vertex = vertices.find((each) => each.dataset.name === link.dataset.switchOff);
    link.href = `#${vertex.id}`;
    link.addEventListener("click", () => choose(vertex, vertex));
  }
  panels.classList.add("live");
  whenResized(graph, update);
  matchMedia("print").addEventListener("change", drawEdges);
}

document.querySelectorAll(".proof").forEach(setUpGraph);
