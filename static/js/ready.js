// Hides the page until its scripts have run, so that no click comes before what answers it.
(() => {
  const root = document.documentElement;
  const show = () => root.classList.remove("is-loading");

  root.classList.add("is-loading");
  document.addEventListener("DOMContentLoaded", show);
  // A load that the user stops ends without that event.
  document.addEventListener("readystatechange", () => document.readyState === "complete" && show());
})();
