// The decision editor. Fields and buttons with data-action post their data attributes; links with
// data-show change what is on view. The server answers both with templates/decisions/editor/parts.html.
import { canvas } from "../trees/canvas.js";
import { enqueue, isBusy, settled } from "./queue.js";
import { isUnsaved, markFailed, updateMarks } from "./unsaved.js";

const editor = document.getElementById("editor");
const byId = (id) => document.getElementById(id);
let state = new URLSearchParams(editor.dataset.query);
let lastPicked;
// For each field with a save under way, the text that it sent.
const saving = new Map();
// The nodes whose deletion waits in the queue.
const deleting = new Set();

async function ask(verb, url, values = {}) {
  let answer;
  editor.addEventListener("htmx:afterRequest", (event) => (answer = event.detail.xhr), { once: true });
  await htmx.ajax(verb, url, { source: editor, swap: "none", values });
  await settled();
  // Signed out meanwhile: the page itself leads to the sign-in.
  const parts = new DOMParser().parseFromString(answer.responseText, "text/html").getElementById("parts");
  if (!parts && answer.status === 200) location.reload();
  return parts;
}

// Morphing keeps the focus, the caret and whatever has been typed since the request left.
function redraw(parts, saved) {
  const typed = new Map([...editor.querySelectorAll("input")].filter((field) => isUnsaved(field) && field !== saved).map((field) => [field, field.value]));
  const beforeNodeMorphed = (old, fresh) => {
    // Bootstrap keeps the state of a menu in its attributes.
    if (old.matches?.(".dropdown:has(.show)")) return false;
    if (!typed.has(old)) return true;
    old.defaultValue = fresh.defaultValue;
    return false;
  };
  for (const part of [...parts.children]) {
    if (part.id === "picture") byId("picture").replaceWith(part);
    else Idiomorph.morph(byId(part.id), part.outerHTML, { callbacks: { beforeNodeMorphed } });
  }
  state = new URLSearchParams(parts.dataset.query);
  history.replaceState(null, "", `?${state}`);
  updateMarks();
  if (parts.dataset.notice) treeweb.notify(parts.dataset.notice);
}

function edit(values, field) {
  return enqueue(async () => {
    let parts;
    try {
      const before = document.activeElement;
      parts = await ask("POST", `${editor.dataset.editUrl}?${state}`, { ...values, revision: byId("revision").value });
      if (!parts) return;
      const stayed = document.activeElement === before;
      redraw(parts, !parts.dataset.notice && field?.value === values.value ? field : null);
      if (stayed && parts.dataset.focus) byId(parts.dataset.focus)?.focus();
      else keepFocus(before);
    } finally {
      if (saving.get(field) === values.value) saving.delete(field);
      if (field && field.value === values.value && (!parts || parts.dataset.notice)) markFailed(field, parts?.dataset.notice);
    }
  });
}

function keepFocus(before) {
  if (!before.isConnected && document.activeElement === document.body) (byId("node-title") ?? byId("show-values")).focus();
}

// `change` is given the state as it is when the request's turn comes.
function show(change, keepsPicture = false) {
  enqueue(async () => {
    const query = new URLSearchParams(state);
    const before = document.activeElement;
    change(query);
    if (keepsPicture) query.set("drawn", byId("revision").value);
    const parts = await ask("GET", `${location.pathname}?${query}`);
    if (!parts) return;
    redraw(parts);
    keepFocus(before);
  });
}

function select(query, wanted) {
  query.delete("panel");
  query.delete("branch");
  for (const [name, value] of wanted) query.set(name, value);
}

function save(field) {
  if (field.value === (saving.get(field) ?? field.defaultValue)) return;
  saving.set(field, field.value);
  edit({ ...field.dataset, value: field.value }, field);
}

editor.addEventListener("focusout", ({ target }) => {
  if (target.matches("input[data-action]")) save(target);
  updateMarks();
});

editor.addEventListener("change", ({ target }) => {
  if (target.matches("select[data-action]")) edit({ ...target.dataset, value: target.value }, target);
});

// As in a spreadsheet, Enter and the arrows move within a column, and Escape takes back the typing.
editor.addEventListener("keydown", (event) => {
  const field = event.target;
  if (!field.matches("input[data-action]") || event.isComposing) return;
  if (event.key === "Escape") {
    field.value = field.defaultValue;
    updateMarks();
  }
  if (event.key === "Enter") save(field);
  const step = { Enter: event.shiftKey ? -1 : 1, ArrowDown: 1, ArrowUp: -1 }[event.key];
  const column = [...(field.closest("table")?.querySelectorAll(`[data-field="${field.dataset.field}"]`) ?? [])];
  const next = step && column[column.indexOf(field) + step];
  if (!next) return;
  event.preventDefault();
  next.focus();
  next.select();
});

// A bin that is pressed again before the answer comes has nothing more to delete.
function press({ ...values }) {
  if (values.action !== "delete") return edit(values);
  if (deleting.has(values.target)) return;
  deleting.add(values.target);
  edit(values).then(() => deleting.delete(values.target));
}

editor.addEventListener("click", (event) => {
  const button = event.target.closest("button[data-action]");
  const link = event.target.closest("a[data-show]");
  // By the second click of a double click, another row's button may lie under the pointer.
  if (button && event.detail < 2) press(button.dataset);
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const wanted = new URL(link.href).searchParams;
  show((query) => select(query, wanted));
});

// The shared undo and redo buttons take their turn in the queue too.
editor.addEventListener("htmx:confirm", (event) => {
  if (!event.target.matches("#undo, #redo")) return;
  event.preventDefault();
  edit({ action: event.target.value });
});

editor.addEventListener("canvas:select", ({ detail: { id } }) => {
  lastPicked = id;
  show((query) => select(query, [["node", id]]), true);
  // A save that was ahead in the queue has drawn the old selection.
  enqueue(() => lastPicked === id && canvas.mark(id));
});

editor.addEventListener("canvas:open", () => enqueue(() => editor.querySelector("#panel input")?.focus()));

editor.addEventListener("canvas:fold", ({ detail: { id, folded } }) => {
  show((query) => {
    select(query, [["node", id]]);
    query.delete(folded ? "open" : "fold", id);
    query.append(folded ? "fold" : "open", id);
  });
});

addEventListener("beforeunload", (event) => {
  if (isBusy() || [...editor.querySelectorAll("input")].some(isUnsaved)) event.preventDefault();
});

// Back from another page, the browser may show this one as it was long ago.
if (performance.getEntriesByType("navigation")[0]?.type === "back_forward") show(() => {});
