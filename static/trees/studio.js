// Joins the canvas to the server. Every answer replaces parts of the page by their ids.
import { canvas } from "./canvas.js";
import { hasUnsavedText } from "./description.js";

const YEAR = 365 * 24 * 60 * 60;
const studio = document.getElementById("studio");
const part = (id) => document.getElementById(id);
// A request that fails has already been reported in a notice.
const show = (parts, values = {}) => htmx.ajax("GET", studio.dataset.url, { source: studio, swap: "none", values: { parts, ...values } }).catch(() => {});

// A stale edit is answered with the latest tree.
htmx.config.responseHandling.unshift({ code: "409", swap: true, error: false });

// The open panel stays as it is, unless the server finds it outdated.
const redraw = (parts, values) => show(parts, { panel: part("panel").dataset.view, column: part("panel").dataset.column, ...values });
const highlighted = () => part("picture").querySelector("[aria-selected=true]")?.dataset.node;
const panelIsBehind = () => ![undefined, part("panel").dataset.shows].includes(highlighted());

// The working stays open from node to node, so that a tree can be checked step by step.
let asked;
function showNode(id) {
  asked = id;
  show("panel", { node: id, panel: part("panel").dataset.view === "working" ? "working" : "node" });
}
studio.addEventListener("canvas:select", ({ detail }) => showNode(detail.id));
studio.addEventListener("canvas:open", () => part("panel").focus());
studio.addEventListener("canvas:fold", ({ detail }) => {
  const hidesSelection = detail.folded && canvas.lineage(canvas.selected?.parent).some((node) => node.id === detail.id);
  const values = { [detail.folded ? "fold" : "unfold"]: detail.id };
  if (hidesSelection) show("picture panel", values);
  else redraw("picture", values);
});

// After a failed click the panel is about another node than the highlighted one. It then edits
// nothing, and the next click or key asks for the right panel again.
for (const failure of ["htmx:sendError", "htmx:responseError"]) {
  studio.addEventListener(failure, () => part("panel").classList.toggle("is-behind", panelIsBehind()));
}
studio.addEventListener("htmx:confirm", (event) => {
  const { elt, verb } = event.detail;
  if (verb !== "post" || !elt.closest("#panel") || elt.id === "description" || !panelIsBehind()) return;
  event.preventDefault();
  showNode(highlighted());
});
canvas.frame.addEventListener("click", () => {
  if (part("panel").matches(".is-behind") && !studio.matches(".htmx-request")) showNode(highlighted());
});
// An earlier answer may have moved the highlight since the click that this panel answers.
studio.addEventListener("htmx:oobAfterSwap", ({ detail }) => {
  if (detail.target.id === "panel" && part("panel").dataset.shows === asked) {
    if (canvas.nodes.has(asked)) canvas.mark(asked);
    asked = undefined;
  }
  if (detail.target.id === "score" && part("find").value) htmx.trigger("#find", "search");
});

// A page that is opened later is shown a failed growth again, so each is told once in a tab.
studio.addEventListener("job:finished", (event) => {
  event.preventDefault();
  const { job, state, result } = event.target.dataset;
  const failure = event.target.querySelector("[role=alert]");
  for (const box of part("growing").querySelectorAll(`.growing:has([data-job="${job}"])`)) box.remove();
  if (failure && !sessionStorage.getItem(job)) treeweb.notify(failure.textContent);
  if (failure) sessionStorage.setItem(job, "told");
  const told = new URL(result, location).searchParams;
  // New figures or a new sample change the node's panel too. A form that is open stays as typed.
  const parts = told.has("sampled") && part("panel").dataset.view === "node" ? "picture panel score" : "picture score";
  if (state === "done") redraw(parts, told.has("partly") ? { partly: 1 } : {});
  else if (failure) redraw("picture");
});

// By the second click of a double click, the panel may have another button under the pointer.
addEventListener("click", (event) => {
  if (event.detail < 2 || !event.target.closest?.("#panel :is(a, button)")) return;
  event.preventDefault();
  event.stopPropagation();
}, { capture: true });

studio.addEventListener("click", (event) => {
  const link = event.target.closest("[data-go-to]");
  if (link && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    canvas.frame.focus();
    show("picture panel", { node: link.dataset.goTo });
  }
  const saver = event.target.closest("[data-save-picture]");
  if (saver) {
    const source = new URL(saver.dataset.source, location);
    for (const field of part("view-state").children) source.searchParams.set(field.name, field.value);
    canvas.act(saver.dataset.savePicture, { ...saver.dataset, source: source.href });
  }
  const chooser = event.target.closest("[data-layout]");
  if (chooser) {
    const { layout } = chooser.dataset;
    document.cookie = `tree-layout=${layout}; path=/; max-age=${layout ? YEAR : 0}; samesite=lax`;
    for (const each of studio.querySelectorAll("[data-layout]")) each.ariaPressed = each === chooser;
    canvas.act("refit");
    redraw("picture", layout ? {} : { layout, opened: "", closed: "" });
  }
});

studio.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !event.target.closest("dialog, .dropdown:has(.show)")) {
    if (event.target.closest("#panel") && !hasUnsavedText()) part("panel-back")?.click();
    canvas.frame.focus();
  }
  if (!event.target.closest(".finder")) return;
  const stops = [part("find"), ...part("found").querySelectorAll("a")];
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) stops[stops.indexOf(event.target) + step]?.focus();
  else if (event.key === "Enter" && event.target === stops[0]) stops[1]?.click();
  else return;
  event.preventDefault();
});

// Keep the keyboard's place when the part that held it is replaced.
let view = part("panel").dataset.view;
let touched = false;
studio.addEventListener("htmx:oobAfterSwap", ({ detail }) => {
  if (detail.target.id !== "panel") return;
  const panel = part("panel");
  const opened = panel.dataset.view !== view && panel.dataset.view !== "node";
  view = panel.dataset.view;
  if (opened) (panel.querySelector("[data-first]") ?? panel).focus({ preventScroll: true });
});
document.addEventListener("htmx:afterSettle", () => {
  const lost = document.activeElement === document.body || document.activeElement.disabled;
  if (lost && touched) (view === "node" ? canvas.frame : part("panel")).focus({ preventScroll: true });
});
studio.addEventListener("focusin", () => (touched = true));

// The form for a split asks for its preview as it changes.
let typing;
let outdated = false;
const previewSoon = (delay) => {
  clearTimeout(typing);
  outdated = true;
  typing = setTimeout(() => part("draft-watcher") && htmx.trigger("#draft-watcher", "draft:changed"), delay);
};
studio.addEventListener("input", (event) => {
  if (!event.target.closest("#draft") || event.target.id === "keep") return;
  previewSoon(event.isTrusted && event.target.matches("input:not([type=radio])") ? 150 : 20);
});
studio.addEventListener("htmx:beforeSend", ({ target }) => target.id === "draft-watcher" && (outdated = false));
// A preview that arrives after a further change would take that change back.
studio.addEventListener("htmx:beforeSwap", ({ detail }) => {
  const source = detail.requestConfig.elt;
  if (source.id === "draft-watcher" && (outdated || !source.isConnected)) detail.shouldSwap = false;
});
studio.addEventListener("submit", () => clearTimeout(typing));
studio.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.matches("#draft [type=search]")) event.preventDefault();
});
