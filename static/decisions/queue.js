// Runs the editor's requests one after the other, so that each names the revision that the last one made.
let last = Promise.resolve();
let released = Promise.resolve();
let waiting = 0;

// A press takes the focus from a field, which saves it. Redrawing before the release would lose the click.
document.addEventListener("pointerdown", (event) => {
  if (event.button !== 0 || event.target.closest("select, input")) return;
  released = new Promise((resolve) => {
    const done = new AbortController();
    for (const name of ["pointerup", "pointercancel", "keydown"]) {
      addEventListener(name, () => { done.abort(); setTimeout(resolve); }, { capture: true, signal: done.signal });
    }
  });
}, { capture: true });

export const settled = () => released;
export const isBusy = () => waiting > 0;

export function enqueue(task) {
  const show = (change) => document.getElementById("editor").setAttribute("aria-busy", (waiting += change) > 0);
  show(1);
  // A request that fails has been reported by the page's own handlers; the next one may still work.
  last = last.then(task).catch((error) => error && reportError(error)).finally(() => show(-1));
  return last;
}

// Leaving the page waits for the saves, so that the next page or file has them.
document.addEventListener("click", (event) => {
  const leaving = event.target.closest("a[href]:not([data-show]), form[method=post] button:not([type=button])");
  if (!leaving || !isBusy()) return;
  event.preventDefault();
  last.then(() => leaving.click());
});
