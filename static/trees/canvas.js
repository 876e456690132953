// A picture of a tree that can be moved, zoomed and walked with the keyboard.
//
//   <div class="canvas" data-canvas tabindex="0" role="tree" aria-label="…">
//     <div class="canvas-sheet"><div data-selected="ID"><svg>…</svg></div></div>
//   </div>
//
// Nodes are <g class="node" data-node data-parent> with a <title>, in depth-first order. Replace the
// element with data-selected at any time: the selected node stays where it is on the screen, unless
// its data-view or its direction changes. The canvas fires canvas:select, canvas:open and canvas:fold with {id}.
// A tree that grows to the right has data-sideways on its <svg> or on the canvas.
import { copyPng, savePng, saveSvg } from "./picture-file.js";
import "./shortcuts.js";
import { Viewport } from "./viewport.js";

const DRAG = 5;
const PAN_STEP = 80;
const ARROWS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

class Canvas {
  constructor(frame) {
    this.frame = frame;
    this.sheet = frame.querySelector(".canvas-sheet");
    this.viewport = new Viewport(frame, this.sheet);
    this.nodes = new Map();
    new MutationObserver(() => this.adopt()).observe(this.sheet, { childList: true });
    new ResizeObserver(() => this.selected && this.viewport.reveal(this.selected.box, false)).observe(frame);
    frame.addEventListener("pointerdown", (event) => (this.pressed = event), { capture: true });
    frame.addEventListener("click", (event) => this.click(event));
    frame.addEventListener("dblclick", (event) => this.doubleClick(event));
    frame.addEventListener("keydown", (event) => this.key(event));
    // Panzoom sets its own starting view in a timer.
    setTimeout(() => this.adopt());
  }

  get size() {
    return this.svg.viewBox.baseVal;
  }

  adopt() {
    const holder = this.sheet.querySelector("[data-selected]");
    const svg = holder?.querySelector("svg");
    if (!svg || svg === this.svg) return;
    const before = this.nodes;
    const sideways = svg.closest("[data-sideways]") !== null;
    const sameView = before.size > 0 && this.view === holder.dataset.view && sideways === this.viewport.sideways && !this.refit;
    this.viewport.sideways = sideways;
    this.refit = false;
    this.svg = svg;
    this.view = holder.dataset.view;
    this.nodes = this.readNodes();
    this.mark(holder.dataset.selected);

    const anchor = this.lineage(this.nodes.get(this.held) ?? this.selected).find((node) => before.has(node.id));
    if (sameView && anchor) this.viewport.pin(anchor.box, this.viewport.toScreen(before.get(anchor.id).box));
    else if (!this.viewport.fit(this.size, true)) this.openAt(this.nodes.values().next().value);
    const shown = this.nodes.get(this.held) ?? this.selected;
    const fresh = shown?.children.filter((child) => sameView && !before.has(child.id)) ?? [];
    for (const node of [fresh.at(-1), fresh[0], shown]) if (node) this.viewport.reveal(node.box, false);
    this.held = null;
    this.frame.classList.add("is-ready");
  }

  readNodes() {
    const nodes = new Map();
    this.svg.setAttribute("role", "none");
    const elements = [...this.svg.querySelectorAll("[data-node]")];
    const boxes = elements.map((element) => {
      const { x, y, width, height } = element.getBBox();
      const place = element.transform.baseVal.consolidate()?.matrix ?? { e: 0, f: 0 };
      return { x: x + place.e, y: y + place.f, width, height };
    });
    elements.forEach((element, i) => {
      const parent = nodes.get(element.dataset.parent);
      const node = { id: element.dataset.node, element, parent, children: [], level: (parent?.level ?? 0) + 1, box: boxes[i] };
      parent?.children.push(node);
      nodes.set(node.id, node);
      element.id = `canvas-node-${node.id}`;
      element.setAttribute("role", "treeitem");
      element.setAttribute("aria-level", node.level);
      element.setAttribute("aria-selected", false);
      if (element.dataset.folded) element.setAttribute("aria-expanded", element.dataset.folded === "false");
    });
    return nodes;
  }

  lineage(node) {
    const nodes = [];
    for (; node; node = node.parent) nodes.push(node);
    return nodes;
  }

  // A tree too large to fit opens at its top.
  openAt({ box }) {
    const { clientWidth, clientHeight } = this.frame;
    const { sideways, scale } = this.viewport;
    const above = Math.min(Math.max((box.y + box.height / 2) * scale - clientHeight / 2, 0), Math.max(this.size.height * scale - clientHeight, 0));
    if (sideways) this.viewport.pin({ x: 0, y: 0 }, { x: 12, y: 12 - above });
    else if (this.size.width * scale > clientWidth) this.viewport.pin({ x: box.x + box.width / 2, y: 0 }, { x: clientWidth / 2, y: 12 });
  }

  mark(id) {
    this.selected?.element.setAttribute("aria-selected", false);
    this.selected = this.nodes.get(id);
    this.selected?.element.setAttribute("aria-selected", true);
    if (this.selected) this.frame.setAttribute("aria-activedescendant", this.selected.element.id);
    else this.frame.removeAttribute("aria-activedescendant");
    const path = new Set(this.lineage(this.selected).map((node) => node.id));
    for (const edge of this.svg.querySelectorAll("[data-to]")) edge.classList.toggle("on-path", path.has(edge.dataset.to));
  }

  select(node) {
    if (!node || node === this.selected) return;
    this.mark(node.id);
    this.viewport.reveal(node.box);
    this.fire("select", node);
  }

  fold(node) {
    if (!node?.element.dataset.folded) return;
    this.held = node.id;
    this.fire("fold", node, { folded: node.element.dataset.folded === "false" });
  }

  fire(name, node, more = {}) {
    this.frame.dispatchEvent(new CustomEvent(`canvas:${name}`, { bubbles: true, detail: { id: node.id, ...more } }));
  }

  nodeAt(event) {
    return this.nodes.get(event.target.closest("[data-node]")?.dataset.node);
  }

  click(event) {
    this.frame.focus({ preventScroll: true, focusVisible: false });
    const from = event.detail ? this.pressed : event;
    if (Math.hypot(event.clientX - from.clientX, event.clientY - from.clientY) > DRAG) return;
    if (event.target.closest(".fold-handle")) this.fold(this.nodeAt(event));
    else this.select(this.nodeAt(event));
  }

  doubleClick(event) {
    if (!event.target.closest(".fold-handle")) this.fold(this.nodeAt(event));
  }

  neighbour(step) {
    const level = [...this.nodes.values()].filter((node) => node.level === this.selected.level);
    return level[level.indexOf(this.selected) + step];
  }

  key(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || !this.nodes.size) return;
    const root = this.nodes.values().next().value;
    const node = this.selected ?? root;
    const { sideways } = this.viewport;
    const walk = (find) => () => this.select(this.selected ? find() : root);
    const descend = () => (node.element.dataset.folded === "true" ? this.fold(node) : node.children[0]);
    const actions = {
      [sideways ? "ArrowLeft" : "ArrowUp"]: walk(() => node.parent),
      [sideways ? "ArrowRight" : "ArrowDown"]: walk(descend),
      [sideways ? "ArrowUp" : "ArrowLeft"]: walk(() => this.neighbour(-1)),
      [sideways ? "ArrowDown" : "ArrowRight"]: walk(() => this.neighbour(1)),
      Home: () => this.select(root),
      Enter: () => this.fire("open", node),
      " ": () => this.fold(node),
      "+": () => this.act("zoom-in"),
      "=": () => this.act("zoom-in"),
      "-": () => this.act("zoom-out"),
      0: () => this.act("fit"),
    };
    const arrow = event.shiftKey && ARROWS[event.key];
    if (arrow) this.viewport.moveBy(arrow[0] * PAN_STEP, arrow[1] * PAN_STEP);
    else if (event.key in actions) actions[event.key]();
    else return;
    event.preventDefault();
  }

  act(action, { filename, source, ...words } = {}) {
    if (!this.svg) return;
    if (action === "zoom-in") this.viewport.zoomBy(1.25);
    if (action === "zoom-out") this.viewport.zoomBy(0.8);
    if (action === "fit") this.viewport.fit(this.size);
    if (action === "refit") this.refit = true;
    if (action === "svg") saveSvg(source ?? this.svg, filename);
    if (action === "png") savePng(source ?? this.svg, filename);
    if (action === "copy") copyPng(source ?? this.svg, filename, words);
  }
}

const frame = document.querySelector("[data-canvas]");
export const canvas = frame && new Canvas(frame);

// "svg" and "png" save the picture under data-filename, and "copy" copies it: as it is shown, or from
// the address data-source. After "refit", the next picture is fitted to the frame.
document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-canvas-action]");
  if (button) canvas.act(button.dataset.canvasAction, button.dataset);
});
