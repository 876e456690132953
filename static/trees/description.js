// Keeps a name or note that is typed but not saved, for when its form is opened again.
const FIELDS = ["name", "note", "was_name", "was_note"];
const unsaved = new Map();

const form = () => document.getElementById("description");
const node = () => document.getElementById("panel").dataset.shows;

export function hasUnsavedText() {
  const fields = form()?.elements;
  return Boolean(fields) && (fields.name.value !== fields.was_name.value || fields.note.value !== fields.was_note.value);
}

function keep() {
  if (hasUnsavedText()) unsaved.set(node(), FIELDS.map((name) => form().elements[name].value));
  else unsaved.delete(node());
  document.getElementById("not-saved").hidden = !hasUnsavedText();
}

document.addEventListener("input", ({ target }) => target.closest("#description") && keep());
document.addEventListener("htmx:oobAfterSwap", ({ detail }) => {
  if (detail.target.id !== "panel" || !form()) return;
  unsaved.get(node())?.forEach((value, i) => (form().elements[FIELDS[i]].value = value));
  keep();
});
// Cancel gives the text up. The answer to Save has stored it, or shows it again.
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.shouldSwap && detail.requestConfig.elt.closest("#description")) unsaved.delete(node());
});
addEventListener("beforeunload", (event) => unsaved.size && event.preventDefault());
