// The tree to fold, the case to try and the tables to sort.

const AT_FIRST = { ends: 24, depth: 5 };
const EVERYTHING = { ends: 3000, depth: Infinity };
const byId = (id) => document.getElementById(id);
const { nodes, words } = model;
const captions = new Map(model.captions);
const opened = new Set();
let lit = [];

function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children.filter(Boolean));
  return made;
}

function pathTo(node) {
  const path = [node];
  while (path[0].parent) path.unshift(path[0].parent);
  return path;
}

// The nodes with most rows first, while no more than so many boxes are at the ends.
function unfold(most) {
  opened.clear();
  let ends = 1;
  for (const node of nodes.filter((each) => each.split).sort((a, b) => b.rows - a.rows)) {
    if (node.parent && (!opened.has(node.parent) || ends + node.children.length - 1 > most.ends)) continue;
    if (pathTo(node).length > most.depth) continue;
    opened.add(node);
    ends += node.children.length - 1;
  }
  drawTree();
}

function branch(node) {
  const [value, ...others] = node.figures;
  const box = element(
    "button",
    { className: "box", onclick: () => describe(node) },
    node.name && element("b", {}, node.name),
    element("span", {}, node.condition),
    element("span", { className: "row" }, element("b", {}, value), ...[...others, node.tag].map((text) => text && element("span", {}, text))),
  );
  box.style.background = node.fill;
  box.classList.toggle("picked", node.picked);
  box.classList.toggle("lit", lit.includes(node));
  const item = element("li", {}, box);
  node.box = box;
  if (!node.split) return item;
  const isOpen = opened.has(node);
  const handle = element("button", { className: "handle", ariaLabel: words.fold, ariaExpanded: isOpen }, isOpen ? "−" : "+");
  handle.onclick = () => {
    if (!opened.delete(node)) opened.add(node);
    const redrawn = branch(node);
    item.replaceWith(redrawn);
    redrawn.querySelector(".handle").focus();
  };
  item.append(handle);
  if (isOpen) item.append(element("ul", {}, ...node.children.map((child) => branch(nodes[child]))));
  return item;
}

function drawTree() {
  byId("canvas").replaceChildren(element("ul", {}, branch(nodes[0])));
}

function light(path) {
  for (const node of lit) node.box?.classList.remove("lit");
  lit = path;
  for (const node of lit) node.box?.classList.add("lit");
  const shown = path.length > 1 ? path.slice(1) : path;
  byId("about").replaceChildren(element("b", {}, shown.map((node) => node.condition).join(" → ")), path.at(-1).about);
}

const describe = (node) => light(pathTo(node));

// A control for one column, and how to read it. What cannot be read is undefined.
function control(input, place) {
  if (input.spellings) {
    const list = element("datalist", { id: `labels-${place}` }, ...input.labels.map((label) => new Option(label)));
    const field = element("input", {});
    field.setAttribute("list", list.id);
    return { parts: [field, list], read: () => respelled(field.value.trim(), input.spellings, model.spelling.markers) };
  }
  if (input.kind === "category") {
    // No label is empty, so an empty text is in no group.
    const values = [null, ...input.labels, ""];
    const field = element("select", {}, ...[words.blank, ...input.captions, words.other].map((text) => new Option(text)));
    return { parts: [field], read: () => values[field.selectedIndex] };
  }
  const isDate = input.kind === "date";
  const field = element("input", isDate ? { type: input.has_times ? "datetime-local" : "date" } : { type: "number" });
  field.step = isDate ? 1 : "any";
  const value = () => (field.value ? field.valueAsNumber / (isDate ? 1000 : 1) : null);
  return { parts: [field], read: () => (field.validity.badInput ? undefined : value()) };
}

function answer(controls, showPath) {
  const typed = controls.map(({ read }, place) => [model.inputs[place].name, read()]);
  const unread = model.inputs[typed.findIndex(([, value]) => value === undefined)];
  if (unread) return byId("answer").replaceChildren(words.unreadable.replace("%(name)s", () => unread.caption));
  const { path, blanks, rule } = score(typed);
  byId("answer").dataset.results = JSON.stringify(rule.results);
  byId("answer").replaceChildren(
    element("b", {}, rule.answer),
    element("p", {}, rule.sentence),
    element("p", { className: "note" }, rule.title),
    blanks.length ? element("p", { className: "blanks" }, words.left_blank.replace("%(names)s", () => blanks.map((each) => captions.get(each)).join(", "))) : "",
  );
  if (!showPath) return;
  for (const node of path) opened.add(node);
  drawTree();
  light(path);
}

function offerCase(form) {
  const controls = model.inputs.map(control);
  form.append(...controls.map(({ parts }, place) => element("label", {}, element("span", {}, model.inputs[place].caption), ...parts)));
  form.oninput = () => answer(controls, true);
  form.onsubmit = (event) => event.preventDefault();
  answer(controls, false);
}

function sortBy(title) {
  const table = title.closest("table");
  const cells = [...table.tBodies[0].rows].map((row) => row.cells[title.cellIndex]);
  const hasValues = cells.some((cell) => cell.dataset.value);
  const falls = title.ariaSort ? title.ariaSort === "ascending" : hasValues;
  const value = (cell) => Number(cell.dataset.value ?? -Number.MAX_VALUE);
  const collator = new Intl.Collator(document.documentElement.lang, { numeric: true });
  const compare = hasValues ? (a, b) => value(a) - value(b) : (a, b) => collator.compare(a.textContent, b.textContent);
  cells.sort(falls ? (a, b) => compare(b, a) : compare);
  table.tBodies[0].append(...cells.map((cell) => cell.parentElement));
  for (const each of title.parentElement.cells) each.ariaSort = null;
  title.ariaSort = falls ? "descending" : "ascending";
}

for (const node of nodes) for (const child of node.children) nodes[child].parent = node;
for (const button of document.querySelectorAll(".sortable th button")) button.onclick = () => sortBy(button.parentElement);
byId("unfold").onclick = () => unfold(EVERYTHING);
byId("fold").onclick = () => unfold(AT_FIRST);
unfold(AT_FIRST);
if (byId("inputs")) offerCase(byId("inputs"));
