// data-key="ctrl+z" presses its button from anywhere outside a text field. A key without ctrl works
// only while the canvas has the focus. Several keys are parted by spaces.
const PATIENCE = 3000;

const buttonFor = (name) => [...document.querySelectorAll("[data-key]")].find((element) => element.dataset.key.split(" ").includes(name));
const isBusy = () => document.querySelector(".htmx-request") !== null;

// A key pressed while the page is being redrawn is meant for the page that is coming.
async function press(name, pressedAt) {
  const fresh = () => performance.now() - pressedAt < PATIENCE;
  while (isBusy() && fresh()) await new Promise((resolve) => setTimeout(resolve, 10));
  if (!fresh() || !(name.startsWith("ctrl+") || document.activeElement.matches("[data-canvas]"))) return;
  buttonFor(name)?.click();
}

let turn = Promise.resolve();
document.addEventListener("keydown", (event) => {
  const control = event.ctrlKey || event.metaKey;
  const typing = event.target.matches("textarea, input:not([type=radio], [type=checkbox])");
  if (typing || event.altKey || !event.key || document.querySelector("dialog[open]")) return;
  if (!control && !event.target.matches("[data-canvas]")) return;
  const name = (control ? `ctrl+${event.shiftKey ? "shift+" : ""}` : "") + event.key.toLowerCase();
  const target = buttonFor(name);
  if (target) event.preventDefault();
  if (target?.matches("input")) target.focus();
  else if (!event.repeat || !isBusy()) turn = turn.then(() => press(name, event.timeStamp));
});
