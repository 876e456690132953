// One case through the preparation steps and the tree, as `predict` takes it.
// A blank is null. Dates are seconds since 1970.
"use strict";

const model = JSON.parse(document.getElementById("model").textContent);

// The spellings of one value: see tables/notation/spelling.py.
const plainer = new Map(Object.entries(model.spelling.plainer));
const spaced = (text) => text.split(/\s+/).filter(Boolean).join(" ");

function tidy(raw) {
  const text = spaced([...raw].map((each) => plainer.get(each) ?? each).join("").normalize("NFC"));
  if (/^=".*"$/.test(text)) return text.slice(2, -1).trim();
  return /^'.*'$/.test(text) ? text.slice(1, -1).replaceAll("''", "'").trim() : text;
}

function mergeKey(text) {
  let key = tidy(text).toUpperCase().toLowerCase().replaceAll("ς", "σ").normalize("NFD");
  for (const [early, late] of Object.entries(model.spelling.tones)) key = key.replaceAll(early, late);
  return key.replace(/([^0-9.])\.$/, "$1").normalize("NFC");
}

function valueKey(text) {
  const key = mergeKey(text);
  const code = /^'?(-?)(?=[0-9])0*([0-9]*)(?:[.,]([0-9]*?)0*)?$/.exec(key);
  return code ? `${code[1]}${code[2]}.${code[3] ?? ""}` : key.replaceAll(" -", "-").replaceAll("- ", "-");
}

function respelled(text, spellings, markers) {
  const plain = tidy(text);
  const isMarker = markers.some((marker) => tidy(marker).toLowerCase() === plain.toLowerCase());
  if (!plain || isMarker || model.spelling.errors.includes(plain)) return null;
  const keys = [text.trim(), plain, mergeKey(text), valueKey(text)];
  return keys.map((key, i) => new Map(spellings[i]).get(key)).find(Boolean) ?? text;
}

// The operations of formulas: see tables/formulas/scalars.py. There a blank is NaN or "".
const unlessBlank = (operate) => (a, b) => (Number.isNaN(a) || Number.isNaN(b) ? NaN : Number(operate(a, b)));
const operations = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  abs: Math.abs,
  floor: Math.floor,
  divide: (a, b) => (b === 0 ? NaN : a / b),
  power: unlessBlank(Math.pow),
  ln: (a) => (a > 0 ? Math.log(a) : NaN),
  less: unlessBlank((a, b) => a < b),
  equal: unlessBlank((a, b) => a === b),
  missing: (a) => Number(Number.isNaN(a)),
  otherwise: (a, b) => (Number.isNaN(a) ? b : a),
  choose: (test, yes, no) => (Number.isNaN(test) ? (typeof yes === "string" ? "" : NaN) : test ? yes : no),
  join: (a, b) => a + b,
  part: (text, start, count) => [...text].slice(start - 1).slice(0, count).join(""),
  length: (text) => [...text].length,
  spell: (whole) => whole.toFixed(0).replace(/^-0$/, "0"),
  same: (a, b) => Number(mergeKey(a) === mergeKey(b)),
  precedes: (a, b) => Number(mergeKey(a).normalize("NFD") < mergeKey(b).normalize("NFD")),
};

function calculate(step, values) {
  const found = [];
  for (const [operation, operands, value, isText] of step.terms) {
    if (operation === "constant") found.push(value ?? NaN);
    else if (operation !== "column") found.push(operations[operation](...operands.map((place) => found[place])));
    else found.push(isText ? tidy(values.get(value) ?? "") : (values.get(value) ?? NaN));
  }
  const result = found.at(-1);
  if (step.kind === "category") return respelled(spaced(result), step.spellings, []);
  return Number.isNaN(result) ? null : result;
}

const rangeOf = (cuts, value) => cuts.filter((cut) => cut <= value).length;

function asLabel(value, kind) {
  if (typeof value === "string") return value;
  if (kind === "date") return new Date(value * 1000).toISOString().slice(0, 19).replace("T", " ").replace(" 00:00:00", "");
  return value.toLocaleString("en", { useGrouping: false, maximumSignificantDigits: 21 });
}

function prepared(typed) {
  const values = new Map(typed);
  const kinds = new Map(model.inputs.map(({ name, kind }) => [name, kind]));
  for (const step of model.steps) {
    const value = values.get(step.column);
    if (step.step === "formula") {
      values.set(step.name, calculate(step, values));
      kinds.set(step.name, step.kind);
    } else if (value === null) {
      values.set(step.name ?? step.column, null);
    } else if (step.step === "band") {
      values.set(step.column, step.labels[rangeOf(step.cuts, value)]);
    } else if (step.step === "derive") {
      const day = new Date(value * 1000);
      values.set(step.name, step.labels[step.part === "month" ? day.getUTCMonth() : (day.getUTCDay() + 6) % 7]);
    } else {
      // Merging and ordering both make a category.
      const label = asLabel(value, kinds.get(step.column));
      values.set(step.column, step.values?.includes(label) ? step.into : label);
    }
  }
  return values;
}

function branchOf(split, value) {
  if (value === null) return split.blank_branch;
  if (split.kind === "cuts") return rangeOf(split.cuts, value);
  const branch = split.groups.findIndex((group) => group.includes(value));
  return branch < 0 ? split.unseen_branch : branch;
}

// The nodes from the root to the case's leaf, and the columns in which it was blank on the way.
function score(typed) {
  const values = prepared(typed);
  const path = [model.nodes[0]];
  const blanks = new Set();
  for (let node = path[0]; node.split; node = path.at(-1)) {
    const value = values.get(node.split.column);
    if (value === null) blanks.add(node.split.column);
    path.push(model.nodes[node.children[branchOf(node.split, value)]]);
  }
  return { path, blanks: [...blanks], rule: model.rules[path.at(-1).rule - 1] };
}
