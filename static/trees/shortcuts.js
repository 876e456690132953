// data-key="ctrl+z" presses its button from anywhere outside a text field. A key without ctrl works
// only while the canvas has the focus. Several keys are parted by spaces.
document.addEventListener("keydown", (event) => {
  const control = event.ctrlKey || event.metaKey;
  const typing = event.target.matches("textarea, input:not([type=radio], [type=checkbox])");
  if (typing || event.altKey || !event.key || document.querySelector("dialog[open]")) return;
  if (!control && !event.target.matches("[data-canvas]")) return;
  const name = (control ? `ctrl+${event.shiftKey ? "shift+" : ""}` : "") + event.key.toLowerCase();
  const target = [...document.querySelectorAll("[data-key]")].find((element) => element.dataset.key.split(" ").includes(name));
  if (!target) return;
  event.preventDefault();
  if (target.matches("input")) target.focus();
  else target.click();
});
