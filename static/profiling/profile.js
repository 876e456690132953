// The preparation forms: moving a value up or down its list, ticking a whole list, and searching it.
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

// A search replaces the list. Its ticks wait under "Also ticked" until they are listed again.
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.target.id !== "found" || !detail.shouldSwap) return;
  const ticked = [...detail.target.querySelectorAll("label:has(:checked)")];
  document.getElementById("also-ticked").append(...ticked);
});

document.addEventListener("htmx:afterSwap", ({ detail }) => {
  if (detail.target.id !== "found") return;
  const identity = (box) => `${box.name}=${box.value}`;
  const waiting = new Map([...document.querySelectorAll("#also-ticked input")].map((box) => [identity(box), box]));
  for (const box of detail.target.querySelectorAll("input")) {
    const earlier = waiting.get(identity(box));
    box.checked = earlier?.checked ?? false;
    earlier?.closest("label").remove();
  }
});
