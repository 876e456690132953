// The size curve's points and the options of #size-point are the same sizes in the same order.
(() => {
  const curve = document.querySelector(".size-curve.is-pickable");
  const select = document.getElementById("size-point");
  if (!curve || !select) return;
  const points = () => [...curve.querySelectorAll(".mark-symbol path")].slice(0, select.length);

  function nearest(event) {
    const distances = points().map((point) => {
      const { left, right } = point.getBoundingClientRect();
      return Math.abs((left + right) / 2 - event.clientX);
    });
    return distances.indexOf(Math.min(...distances));
  }

  function mark(name, index) {
    points().forEach((point, i) => point.classList.toggle(name, i === index));
  }

  curve.addEventListener("pointermove", (event) => mark("is-near", nearest(event)));
  curve.addEventListener("pointerleave", () => mark("is-near", -1));
  curve.addEventListener("click", (event) => {
    if (!points().length) return;
    select.selectedIndex = nearest(event);
    mark("is-picked", select.selectedIndex);
  });
  select.addEventListener("change", () => mark("is-picked", select.selectedIndex));
})();
