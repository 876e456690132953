// Handles for the cuts in a column's chart. The text field is what is sent: dragging writes to it,
// and the handles follow the server's reading of what is typed. No number is formatted or parsed here.
const LEAP = 10;

class CutChart {
  constructor(figure) {
    this.figure = figure;
    this.plot = figure.querySelector(".cut-plot");
    this.field = document.getElementById("cuts");
    const { low, high, stops, separator } = JSON.parse(figure.dataset.axis);
    Object.assign(this, { low, high, separator, cuts: [] });
    this.stops = stops.map(([place, value, text]) => ({ place, value, text }));
    this.plot.addEventListener("pointerdown", (event) => this.press(event));
    this.plot.addEventListener("pointermove", (event) => this.dragged && this.move(this.dragged, this.stopAt(event)));
    this.plot.addEventListener("lostpointercapture", () => (this.dragged = null));
    figure.closest("form").querySelector("[data-add-cut]").addEventListener("click", () => this.addInWidestGap());
  }

  place(value) {
    return Math.min(1, Math.max(0, (value - this.low) / (this.high - this.low)));
  }

  // Take the cuts from a preview, unless the handles are ahead of it.
  follow(json) {
    if (!json || this.dragged || this.field.value === this.written) return;
    for (const cut of this.cuts) cut.handle.remove();
    this.cuts = [];
    for (const [value, text] of JSON.parse(json)) this.add({ value, text });
  }

  add(stop) {
    const handle = Object.assign(document.createElement("div"), { className: "cut-handle", tabIndex: 0, role: "slider" });
    handle.ariaLabel = this.figure.dataset.cutLabel;
    handle.ariaValueMin = this.low;
    handle.ariaValueMax = this.high;
    handle.append(document.createElement("span"));
    const cut = { handle };
    handle.addEventListener("keydown", (event) => this.key(cut, event));
    this.plot.append(handle);
    this.cuts.push(cut);
    this.set(cut, stop);
    return cut;
  }

  set(cut, { value, text }) {
    Object.assign(cut, { value, text });
    cut.handle.style.setProperty("--place", this.place(value));
    cut.handle.firstChild.textContent = cut.handle.ariaValueText = text;
    cut.handle.ariaValueNow = value;
  }

  move(cut, stop) {
    if (!stop || this.cuts.some((other) => other.value === stop.value)) return;
    this.set(cut, stop);
    this.write();
  }

  write() {
    const texts = this.cuts.toSorted((a, b) => a.value - b.value).map((cut) => cut.text);
    this.field.value = this.written = texts.join(this.separator);
    this.field.dispatchEvent(new Event("input", { bubbles: true }));
  }

  nearest(items, place) {
    const distance = (item) => Math.abs(this.place(item.value) - place);
    return items.reduce((best, item) => (best && distance(best) <= distance(item) ? best : item), null);
  }

  placeOf(event) {
    const { left, width } = this.plot.getBoundingClientRect();
    return (event.clientX - left) / width;
  }

  stopAt(event) {
    return this.nearest(this.stops, this.placeOf(event));
  }

  press(event) {
    event.preventDefault();
    const grabbed = this.cuts.find((cut) => cut.handle.contains(event.target));
    this.dragged = grabbed ?? this.nearest(this.cuts, this.placeOf(event)) ?? this.add(this.stopAt(event));
    this.plot.setPointerCapture(event.pointerId);
    this.dragged.handle.focus({ preventScroll: true });
    if (grabbed) return;
    this.move(this.dragged, this.stopAt(event));
    this.write();
  }

  addInWidestGap() {
    const taken = [0, 1, ...this.cuts.map((cut) => this.place(cut.value))];
    const room = (stop) => Math.min(...taken.map((place) => Math.abs(place - stop.place)));
    const free = this.stops.filter((stop) => !this.cuts.some((cut) => cut.value === stop.value));
    if (!free.length) return;
    this.add(free.reduce((best, stop) => (room(stop) > room(best) ? stop : best))).handle.focus();
    this.write();
  }

  key(cut, event) {
    const steps = { ArrowRight: 1, ArrowUp: 1, PageUp: LEAP, End: Infinity, ArrowLeft: -1, ArrowDown: -1, PageDown: -LEAP, Home: -Infinity }[event.key];
    if (steps) {
      const ahead = steps > 0 ? this.stops.filter((stop) => stop.value > cut.value) : this.stops.filter((stop) => stop.value < cut.value).reverse();
      const free = ahead.filter((stop) => !this.cuts.some((other) => other.value === stop.value));
      this.move(cut, free[Math.min(Math.abs(steps), free.length) - 1]);
    } else if (event.key === "Delete" || event.key === "Backspace") {
      this.cuts = this.cuts.filter((other) => other !== cut);
      (this.cuts[0]?.handle ?? this.field).focus();
      cut.handle.remove();
      this.write();
    } else if (event.key === "Enter") this.field.form.requestSubmit();
    else return;
    event.preventDefault();
  }
}

let chart;
function refresh() {
  const figure = document.querySelector(".cut-chart");
  if (!figure) return;
  if (chart?.figure !== figure) chart = new CutChart(figure);
  chart.follow(document.getElementById("draft-fields").dataset.cuts);
}
document.addEventListener("htmx:oobAfterSwap", refresh);
document.addEventListener("input", (event) => event.isTrusted && chart && (chart.written = null));
refresh();
