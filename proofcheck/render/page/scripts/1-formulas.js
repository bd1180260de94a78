// Evaluating the derived formulas. Each is a row of a table: an operation, and the rows of its operands.

/** Thrown where the update has no single value: "tie" or "none". */
class Stopped {
  constructor(reason) {
    this.reason = reason;
  }
}

function erf(x) {
  if (Math.abs(x) > 6) return Math.sign(x);
  let sum = 0;
  for (let n = 0, term = x; Math.abs(term) > 1e-18 * Math.abs(sum); n++) {
    sum += term;
    term *= (2 * x * x) / (2 * n + 3);
  }
  return (2 / Math.sqrt(Math.PI)) * Math.exp(-x * x) * sum;
}

/** The sign of a − b, where a slider that differs from a boundary only by rounding is on it. */
function order(a, b) {
  const size = Math.max(Math.abs(a), Math.abs(b));
  return a === b || (size < Infinity && Math.abs(a - b) <= 1e-13 * size) ? 0 : Math.sign(a - b);
}

function stop(reason) {
  throw new Stopped(reason);
}

const OPERATIONS = {
  Sum: (...terms) => {
    const total = terms.reduce((a, b) => a + b);
    return Math.abs(total) < 4e-16 * Math.max(...terms.map(Math.abs)) ? 0 : total;
  },
  Product: (...factors) => factors.reduce((a, b) => a * b),
  Negation: (x) => -x,
  Quotient: (a, b) => a / b,
  Power: Math.pow,
  Abbreviation: (x) => x,
  "<": (a, b) => order(a, b) < 0,
  "<=": (a, b) => order(a, b) <= 0,
  "==": (a, b) => order(a, b) === 0,
  "!=": (a, b) => order(a, b) !== 0,
  ">=": (a, b) => order(a, b) >= 0,
  ">": (a, b) => order(a, b) > 0,
  abs: Math.abs,
  min: Math.min,
  max: Math.max,
  sqrt: Math.sqrt,
  exp: Math.exp,
  log: Math.log,
  sign: Math.sign,
  erf,
  pi: () => Math.PI,
  infinity: () => Infinity,
  tie: () => stop("tie"),
  none: () => stop("none"),
};

/** A function from a row of the table to its value, for the names in the Map `scope`. A null row is NaN. */
function evaluator(table, scope) {
  const known = new Map([[null, NaN]]);
  function compute([operation, ...operands]) {
    if (operation === "number") return operands[0];
    if (operation === "name") return scope.get(operands[0]) ?? NaN;
    if (operation === "And") return operands.every(value);
    if (operation === "Or") return operands.some(value);
    if (operation !== "Piecewise") return OPERATIONS[operation](...operands.map(value));
    const branch = operands.slice(operands.length / 2).findIndex(value);
    return branch < 0 ? NaN : value(operands[branch]);
  }
  function value(row) {
    if (!known.has(row)) known.set(row, compute(table[row]));
    return known.get(row);
  }
  return value;
}

function extended(scope, names, values) {
  return new Map([...scope, ...names.map((name, index) => [name, values[index]])]);
}
