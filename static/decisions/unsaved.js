// A field whose text was refused or never arrived keeps it, and stays marked until it is saved or taken back.
const failed = new Map();

export const isUnsaved = (field) => field.matches("input[data-action]") && field.value !== field.defaultValue;

export function markFailed(field, reason = "") {
  // A list has no typing to keep, so it goes back to what is saved.
  if (field.matches("select")) for (const option of field.options) option.selected = option.defaultSelected;
  else failed.set(field, reason);
  updateMarks();
}

export function updateMarks() {
  for (const field of failed.keys()) {
    const stays = field.isConnected && isUnsaved(field);
    field.classList.toggle("is-unsaved", stays);
    field.setAttribute("aria-invalid", stays || field.matches(".is-faulty"));
    if (!stays) failed.delete(field);
  }
  document.getElementById("unsaved").hidden = failed.size === 0;
  document.getElementById("unsaved-reason").textContent = [...failed.values()].at(-1) ?? "";
}
