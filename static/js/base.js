// Behaviour that any page asks for with a data attribute.
(() => {
  const notices = document.getElementById("notices");

  function notify(text, level = "error") {
    const notice = document.getElementById("notice-template").content.firstElementChild.cloneNode(true);
    notice.className = `notice notice-${level}`;
    notice.querySelector("[data-text]").textContent = text;
    notices.replaceChildren(notice);
    fadeIfGoodNews(notice);
  }

  function fadeIfGoodNews(notice) {
    if (notice.matches(".notice-success")) setTimeout(() => notice.remove(), 8000);
  }

  function openDialog(button) {
    // A dialog gives the focus back to where it was, and by then the item's menu has closed.
    if (button === document.activeElement) button.closest(".dropdown")?.querySelector("[data-bs-toggle]").focus();
    document.getElementById(button.dataset.dialog).showModal();
  }

  const clickActions = {
    "data-dialog": openDialog,
    "data-close-dialog": (button) => button.closest("dialog").close(),
    "data-dismiss-notice": (button) => button.closest(".notice").remove(),
    "data-go-back": () => history.back(),
    "data-copy": async (button) => {
      const source = document.getElementById(button.dataset.copy);
      // A page on plain HTTP has no clipboard, and leaves the text selected for Ctrl+C.
      if (!navigator.clipboard) return source.select();
      await navigator.clipboard.writeText(source.value);
      notify(button.dataset.copied, "success");
    },
  };

  document.addEventListener("click", (event) => {
    for (const [attribute, act] of Object.entries(clickActions)) {
      const element = event.target.closest(`[${attribute}]`);
      if (element) act(element);
    }
  });

  document.addEventListener("change", (event) => {
    if (event.target.matches("[data-submit-on-change]")) event.target.form.requestSubmit();
  });

  // 422 carries a form with its errors, to be shown in place. Other failures become a notice.
  htmx.config.responseHandling.unshift({ code: "422", swap: true, error: false });
  document.addEventListener("htmx:sendError", () => notify(notices.dataset.offline));
  document.addEventListener("htmx:responseError", (event) => {
    const page = new DOMParser().parseFromString(event.detail.xhr.responseText, "text/html");
    notify(page.getElementById("problem")?.textContent ?? notices.dataset.failed);
  });

  [...notices.children].forEach(fadeIfGoodNews);
  window.treeweb = { notify };
})();
