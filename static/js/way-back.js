// A link with data-return opens its page as this tab last showed it: folds, filters, sort and page.
// What the link's own address says comes first, and an empty value there takes that setting away.
// A form with data-return tells the server how the page at that address was last shown.
// A page names in data-forget the settings that are not to come back.
(() => {
  const key = ({ pathname }) => `shown:${pathname}`;

  function remember() {
    const query = new URLSearchParams(location.search);
    for (const name of document.querySelector("[data-forget]")?.dataset.forget.split(" ") ?? []) query.delete(name);
    sessionStorage.setItem(key(location), query);
  }

  function restore(event) {
    const link = event.target.closest?.("a[data-return]");
    if (!link) return;
    remember();
    const url = new URL((link.dataset.return ||= link.href));
    const query = new URLSearchParams(sessionStorage.getItem(key(url)) ?? "");
    for (const [name, value] of url.searchParams) {
      if (value) query.set(name, value);
      else query.delete(name);
    }
    url.search = query;
    link.href = url;
  }

  addEventListener("formdata", ({ target, formData }) => {
    if (!target.matches("[data-return]")) return;
    remember();
    formData.set("last_shown", sessionStorage.getItem(key(new URL(target.dataset.return, location))) ?? "");
  });
  addEventListener("pagehide", remember);
  for (const type of ["click", "auxclick"]) addEventListener(type, restore, { capture: true });
})();
