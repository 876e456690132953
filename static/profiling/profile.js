// The preparation forms: moving a value up or down its list, and ticking a whole list.
document.addEventListener("click", (event) => {
  const mover = event.target.closest("[data-move]");
  if (mover) {
    // The neighbour moves instead, so the button keeps its focus for the next press.
    const item = mover.closest("li");
    const up = mover.dataset.move === "up";
    const neighbour = up ? item.previousElementSibling : item.nextElementSibling;
    if (neighbour) item[up ? "after" : "before"](neighbour);
    item.scrollIntoView({ block: "nearest" });
  }

  const ticker = event.target.closest("[data-tick-all]");
  if (ticker) {
    const boxes = [...ticker.closest("fieldset").querySelectorAll("[type=checkbox]")];
    const ticked = !boxes.every((box) => box.checked);
    for (const box of boxes) box.checked = ticked;
  }
});
