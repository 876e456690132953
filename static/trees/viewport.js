// Pan and zoom. A point p of the picture is shown at (p + pan) * scale from the frame's corner.
const EDGE = 24;
const LEGIBLE = 0.7;
// An upright tree stays under life size, so that one built from its root has room for a few levels.
const LARGEST_FIT = { upright: 0.9, sideways: 1.2 };

export class Viewport {
  constructor(frame, sheet) {
    this.frame = frame;
    this.sheet = sheet;
    this.sideways = false;
    this.panzoom = Panzoom(sheet, { canvas: true, origin: "0 0", minScale: 0.02, maxScale: 3, cursor: "grab" });
    frame.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
  }

  get scale() {
    return this.panzoom.getScale();
  }

  // The height that the zoom buttons leave free, if they lie over the frame.
  get clearHeight() {
    const tools = this.frame.parentElement.querySelector(".canvas-tools");
    return Math.min(this.frame.clientHeight, tools.getBoundingClientRect().top - this.frame.getBoundingClientRect().top);
  }

  // A mouse wheel and a pinch zoom; two fingers moving sideways on a touchpad pan.
  wheel(event) {
    event.preventDefault();
    if (event.deltaX && !event.ctrlKey) return this.moveBy(-event.deltaX, -event.deltaY);
    const corner = this.frame.getBoundingClientRect();
    const step = Math.max(-0.25, Math.min(0.25, -event.deltaY * (event.deltaMode || event.ctrlKey ? 0.02 : 0.002)));
    this.zoomBy(Math.exp(step), { x: event.clientX - corner.x, y: event.clientY - corner.y });
  }

  toScreen({ x, y }) {
    const pan = this.panzoom.getPan();
    return { x: (x + pan.x) * this.scale, y: (y + pan.y) * this.scale };
  }

  // Show a point of the picture at a point of the frame.
  pin(point, screen, scale = this.scale, animate = false) {
    this.panzoom.zoom(scale, { animate });
    this.panzoom.pan(screen.x / this.scale - point.x, screen.y / this.scale - point.y, { animate });
  }

  moveBy(x, y, animate = false) {
    this.panzoom.pan(x / this.scale, y / this.scale, { relative: true, animate });
  }

  zoomBy(factor, screen = { x: this.frame.clientWidth / 2, y: this.frame.clientHeight / 2 }) {
    const pan = this.panzoom.getPan();
    this.pin({ x: screen.x / this.scale - pan.x, y: screen.y / this.scale - pan.y }, screen, this.scale * factor);
  }

  // All of the picture or, to stay `legible`, as much as fits.
  fit({ width, height }, legible = false) {
    const { sideways, frame: { clientWidth } } = this;
    const room = this.clearHeight - EDGE;
    const whole = Math.min((clientWidth - EDGE) / width, room / height, LARGEST_FIT[sideways ? "sideways" : "upright"]);
    const scale = legible ? Math.max(whole, LEGIBLE) : whole;
    const spare = sideways ? Math.max(room - height * scale, 0) / 2 : 0;
    this.pin({ x: width / 2, y: 0 }, { x: clientWidth / 2, y: EDGE / 2 + spare }, scale);
    return scale === whole;
  }

  // Move as little as it takes to bring a box of the picture into the frame.
  reveal(box, animate = true) {
    const near = this.toScreen(box);
    const far = this.toScreen({ x: box.x + box.width, y: box.y + box.height });
    const shift = (from, to, room) => (from < 0 ? EDGE - from : to > room ? Math.max(room - EDGE - to, EDGE - from) : 0);
    const x = shift(near.x, far.x, this.frame.clientWidth);
    const y = shift(near.y, far.y, this.clearHeight);
    if (x || y) this.moveBy(x, y, animate);
  }
}
