// Joins the canvas to the server. Every answer replaces parts of the page by their ids.
import { canvas } from "./canvas.js";

const studio = document.getElementById("studio");
const part = (id) => document.getElementById(id);
const show = (parts, values = {}) => htmx.ajax("GET", studio.dataset.url, { source: studio, swap: "none", values: { parts, ...values } });

// A stale edit is answered with the latest tree.
htmx.config.responseHandling.unshift({ code: "409", swap: true, error: false });

// The working stays open from node to node, so that a tree can be checked step by step.
studio.addEventListener("canvas:select", ({ detail }) => {
  show("panel", { node: detail.id, panel: part("panel").dataset.view === "working" ? "working" : "node" });
});
studio.addEventListener("canvas:open", () => part("panel").focus());
studio.addEventListener("canvas:fold", ({ detail }) => {
  const hidesSelection = detail.folded && canvas.lineage(canvas.selected?.parent).some((node) => node.id === detail.id);
  show(hidesSelection ? "picture panel" : "picture", { [detail.folded ? "fold" : "unfold"]: detail.id });
});

studio.addEventListener("job:finished", (event) => {
  event.preventDefault();
  const failure = part("growing").querySelector("[role=alert]");
  if (failure) treeweb.notify(failure.textContent);
  part("growing").replaceChildren();
  if (event.detail.state === "done") show("picture panel score");
});

studio.addEventListener("click", (event) => {
  const link = event.target.closest("[data-go-to]");
  if (link && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    canvas.frame.focus();
    show("picture panel", { node: link.dataset.goTo });
  }
  const saver = event.target.closest("[data-save-picture]");
  if (saver) {
    const view = new URLSearchParams([...part("view-state").children].map((field) => [field.name, field.value]));
    canvas.act(saver.dataset.savePicture, { filename: saver.dataset.filename, source: `${saver.dataset.source}?${view}` });
  }
});

studio.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !event.target.closest("dialog, .dropdown:has(.show)")) {
    if (event.target.closest("#panel")) part("panel-back")?.click();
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
