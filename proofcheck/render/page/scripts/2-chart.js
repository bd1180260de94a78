// Axes and marks in SVG, drawn at the size at which they are shown.

const FAR = 1e5; // pixels; marks beyond are pulled in, since browsers drop huge paths
let clipCount = 0;

function svgElement(parent, tag, attributes = {}, text = "") {
  const element = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return element;
}

function formatted(x, digits = 3) {
  const rounded = Number(x.toPrecision(digits));
  const isPlain = rounded === 0 || (Math.abs(rounded) >= 1e-4 && Math.abs(rounded) < 1e6);
  return (isPlain ? String(rounded) : rounded.toExponential()).replaceAll("-", "−").replace("+", "");
}

function formattedPoint(point) {
  const text = point.slice(0, 4).map((x) => formatted(x)).join(", ") + (point.length > 4 ? ", …" : "");
  return point.length > 1 ? `(${text})` : text;
}

function spaced(low, high, count) {
  return Array.from({ length: count + 1 }, (_, index) => low + ((high - low) * index) / count);
}

function roundStep(span) {
  const power = 10 ** Math.floor(Math.log10(span / 5));
  return power * [1, 2, 5, 10].find((factor) => span / (power * factor) <= 6);
}

/** A range with round ends that holds the numbers. */
function roundRange(numbers, margin = 0.08) {
  const finite = numbers.filter((x) => Math.abs(x) < 1e100);
  const [low, high] = finite.length ? [Math.min(...finite), Math.max(...finite)] : [0, 1];
  const span = Math.max(high - low, 1e-6 * Math.abs(low)) || 1;
  const step = roundStep(span) / 2;
  return [Math.floor((low - margin * span) / step) * step, Math.ceil((high + margin * span) / step) * step];
}

function ticks([low, high], isLog) {
  const step = isLog ? Math.ceil(roundStep(high - low)) : roundStep(high - low);
  const first = Math.ceil(low / step - 1e-9);
  return Array.from({ length: Math.floor(high / step + 1e-9) - first + 1 }, (_, index) => (first + index) * step);
}

function star(x, y, size) {
  const corners = spaced(0, 2 * Math.PI, 10).map((angle, index) => {
    const radius = index % 2 ? 0.45 * size : size;
    return `${x + radius * Math.sin(angle)},${y - radius * Math.cos(angle)}`;
  });
  return `M${corners.join("L")}Z`;
}

function drawMark(parent, kind, x, y, radius) {
  if (kind === "optimum") return svgElement(parent, "path", { class: kind, d: star(x, y, 1.6 * radius) });
  return svgElement(parent, "circle", { class: kind, cx: x.toFixed(4), cy: y.toFixed(4), r: radius });
}

class Chart {
  /** With `isLog`, the range `y` is in powers of ten. `shape` is the height for each unit of width. */
  constructor(element, { title, x, y, xLabel, yLabel, isLog = false, shape = 0.66, size = element.clientWidth }) {
    const width = Math.max(size, 240);
    const height = Math.round(Math.min(shape * width, 400));
    const box = { left: 52, right: width - 10, top: 8, bottom: height - 38 };
    Object.assign(this, { x, y, box, isLog, width, svg: element.querySelector("svg") });
    this.legend = element.querySelector(".legend");
    this.legend?.replaceChildren();
    element.querySelector(".chart-title")?.replaceChildren(title);
    this.svg.replaceChildren();
    this.svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
    this.svg.setAttribute("aria-label", `${title}: ${yLabel} against ${xLabel}`);
    this.drawAxes(xLabel, yLabel, height);
    const id = (element.dataset.clip ??= `clip${clipCount++}`);
    const frame = { x: box.left - 7, y: 0, width: width - box.left + 7, height: box.bottom + 7 };
    svgElement(svgElement(this.svg, "clipPath", { id }), "rect", frame);
    this.marks = svgElement(this.svg, "g", { "clip-path": `url(#${id})` });
  }

  drawAxes(xLabel, yLabel, height) {
    const { svg, box } = this;
    for (const tick of ticks(this.x)) {
      const x = this.across(tick);
      svgElement(svg, "line", { class: "grid x", x1: x, x2: x, y1: box.top, y2: box.bottom, "data-value": tick });
      svgElement(svg, "text", { x, y: box.bottom + 18, "text-anchor": "middle" }, formatted(tick, 8));
    }
    for (const tick of ticks(this.y, this.isLog).map((y) => (this.isLog ? 10 ** y : y))) {
      const y = this.up(tick);
      svgElement(svg, "line", { class: "grid y", x1: box.left, x2: box.right, y1: y, y2: y, "data-value": tick });
      svgElement(svg, "text", { x: box.left - 7, y: y + 4, "text-anchor": "end" }, formatted(tick, 8));
    }
    svgElement(svg, "text", { x: (box.left + box.right) / 2, y: height - 4, "text-anchor": "middle" }, xLabel);
    const turned = `translate(12 ${(box.top + box.bottom) / 2}) rotate(-90)`;
    svgElement(svg, "text", { transform: turned, "text-anchor": "middle" }, yLabel);
  }

  across(x) {
    const { left, right } = this.box;
    return Math.max(-FAR, Math.min(FAR, left + ((right - left) * (x - this.x[0])) / (this.x[1] - this.x[0])));
  }

  up(value) {
    const { top, bottom } = this.box;
    const y = this.isLog ? Math.log10(value) : value;
    return Math.max(-FAR, Math.min(FAR, bottom - ((bottom - top) * (y - this.y[0])) / (this.y[1] - this.y[0])));
  }

  /** The place under a pointer. */
  locate(event) {
    const { left, right, top, bottom } = this.box;
    const frame = this.svg.getBoundingClientRect();
    const [x, y] = [event.clientX - frame.left, event.clientY - frame.top].map((v) => (v * this.width) / frame.width);
    return [
      this.x[0] + ((x - left) / (right - left)) * (this.x[1] - this.x[0]),
      this.y[0] + ((bottom - y) / (bottom - top)) * (this.y[1] - this.y[0]),
    ];
  }

  /** A line through the points, lifted wherever one is not a number. */
  line(kind, points, label) {
    let d = "";
    let move = "M";
    for (const [x, y] of points) {
      const isDrawn = x !== null && y !== null && !Number.isNaN(x + y);
      if (isDrawn) d += `${move}${this.across(x).toFixed(2)},${this.up(y).toFixed(2)}`;
      move = isDrawn ? "L" : "M";
    }
    const sample = { class: kind, d: ["sharp", "printed"].includes(kind) ? "M2,2H20V12H2Z" : "M2,7H20" };
    const key = label && svgElement(this.key(label), "path", sample);
    return [svgElement(this.marks, "path", { class: kind, d }), key].filter(Boolean);
  }

  dots(kind, points, radius, label) {
    if (label && points.length) drawMark(this.key(label), kind, 11, 7, 4.5);
    return points.filter(([x, y]) => !Number.isNaN(x + y)).map(([x, y]) => drawMark(this.marks, kind, this.across(x), this.up(y), radius));
  }

  /** An arrowhead midway from one point to another, if there is room for one. */
  arrow([x0, y0], [x1, y1]) {
    const [across, down] = [this.across(x1) - this.across(x0), this.up(y1) - this.up(y0)];
    if (!(Math.hypot(across, down) > 36)) return;
    const place = `translate(${this.across(x0) + 0.4 * across} ${this.up(y0) + 0.4 * down})`;
    const transform = `${place} rotate(${(Math.atan2(down, across) * 180) / Math.PI})`;
    svgElement(this.marks, "path", { class: "arrow", d: "M5,0L-5,4.5V-4.5Z", transform });
  }

  note(text, x, y, anchor = "middle") {
    svgElement(this.marks, "text", { class: "note", x: this.across(x), y: this.up(y) - 7, "text-anchor": anchor }, text);
  }

  key(label) {
    const entry = document.createElement("span");
    const sample = svgElement(entry, "svg", { viewBox: "0 0 22 14", "aria-hidden": "true" });
    entry.append(label);
    this.legend?.append(entry);
    return sample;
  }
}

/** The sliders of a figure. They keep a value between their steps until they are moved. */
class Sliders {
  constructor(figure, redraw) {
    this.redraw = redraw;
    this.inputs = [...figure.querySelectorAll("input")];
    for (const input of this.inputs) {
      input.addEventListener("input", () => this.set(input, Number(input.value)));
    }
  }

  named(name) {
    return this.inputs.find((input) => input.name === name);
  }

  value(input) {
    return Number(input.dataset.exact ?? input.value);
  }

  set(input, value) {
    input.value = value;
    input.dataset.exact = Math.max(Number(input.min), Math.min(Number(input.max), value));
    this.redraw();
  }

  /** To the nearest step. */
  slide(input, value) {
    input.value = value;
    this.set(input, Number(input.value));
  }

  scope() {
    return new Map(this.inputs.filter((input) => input.name).map((input) => [input.name, this.value(input)]));
  }

  show(describe = () => undefined) {
    for (const input of this.inputs) {
      const text = describe(input) ?? formatted(this.value(input));
      input.nextElementSibling.textContent = text;
      input.setAttribute("aria-valuetext", text);
    }
  }
}

/** Calls `move` while a pointer presses on the chart. A touch that scrolls the page moves nothing. */
function onDrag(element, move) {
  const svg = element.querySelector("svg");
  element.classList.add("draggable");
  svg.addEventListener("pointerdown", (event) => svg.setPointerCapture(event.pointerId));
  svg.addEventListener("pointerup", (event) => svg.hasPointerCapture(event.pointerId) && move(event));
  svg.addEventListener("pointermove", (event) => {
    if (svg.hasPointerCapture(event.pointerId) && event.pointerType !== "touch") move(event);
  });
}

/** Calls `draw` now, and whenever the element's width changes. */
function whenResized(element, draw) {
  let width = element.clientWidth;
  draw();
  new ResizeObserver(() => {
    if (element.clientWidth !== width) requestAnimationFrame(draw);
    width = element.clientWidth;
  }).observe(element);
}

/** Fills a caption: a coloured opening, then plain sentences. */
function say(element, status, opening, ...sentences) {
  const bold = document.createElement("b");
  bold.textContent = opening;
  element.dataset.status = status;
  element.replaceChildren(bold, " ", sentences.filter(Boolean).join(" "));
}
