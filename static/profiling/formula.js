// Puts a column or a function into the formula, at the cursor. A function goes around a selection.
document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-insert]");
  if (!button) return;
  const field = document.getElementById("id_formula");
  const { insert, after = "" } = button.dataset;
  const inside = after && field.value.slice(field.selectionStart, field.selectionEnd);
  field.setRangeText(insert + inside + after, field.selectionStart, field.selectionEnd, "end");
  field.selectionStart = field.selectionEnd -= after.length;
  field.focus();
  field.dispatchEvent(new Event("input", { bubbles: true }));
});

// As in a spreadsheet, Enter ends the formula. Shift+Enter starts a new line.
document.getElementById("id_formula").addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  event.target.form.requestSubmit();
});
