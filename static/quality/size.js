// The size curve's points and the options of #size-points are the same sizes in the same order.
(() => {
  const curve = document.querySelector(".size-curve.is-pickable");
  if (!curve) return;
  const field = document.querySelector(".size-form [name=rules]");
  const sizes = [...field.list.options].map((option) => option.value);
  const points = () => [...curve.querySelectorAll(".mark-symbol path")].slice(0, sizes.length);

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

  const markTyped = () => mark("is-picked", sizes.indexOf(field.value));

  curve.addEventListener("pointermove", (event) => mark("is-near", nearest(event)));
  curve.addEventListener("pointerleave", () => mark("is-near", -1));
  curve.addEventListener("click", (event) => {
    if (!points().length) return;
    field.value = sizes[nearest(event)];
    markTyped();
  });
  field.addEventListener("input", markTyped);
})();
