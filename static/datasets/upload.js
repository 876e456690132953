// The first page: a file that is chosen, dropped or pasted anywhere on it is sent at once.
(() => {
  // Looked up each time, because htmx replaces the form when it comes back with errors.
  const form = () => document.getElementById("upload");
  const part = (selector) => form().querySelector(selector);
  const carriesFiles = (event) => event.dataTransfer.types.includes("Files");

  function showError(text) {
    part("[data-upload-error]").textContent = text;
    part("[data-upload-error]").hidden = !text;
  }

  function showSending(sending) {
    part(".drop-zone").hidden = sending;
    part(".sending").hidden = !sending;
    // Or choosing the same file again would not count as a change.
    if (!sending) part("[type=file]").value = "";
  }

  function send(files) {
    const { largest, tooLarge, onlyOne } = form().dataset;
    if (!files.length || !part(".sending").hidden) return;
    const size = [...files].reduce((sum, file) => sum + file.size, 0);
    const refusal = (files.length > 1 && onlyOne) || (size > Number(largest) ? tooLarge : "");
    showError(refusal);
    if (refusal) return showSending(false);
    part("[type=file]").files = files;
    if (!form().reportValidity()) return showSending(false);
    part("[data-file-name]").textContent = [...files].map((file) => file.name).join(", ");
    showSending(true);
    form().requestSubmit();
  }

  document.addEventListener("change", (event) => {
    if (event.target.matches("#upload [type=file]")) send(event.target.files);
  });

  document.addEventListener("dragover", (event) => {
    if (!carriesFiles(event)) return;
    event.preventDefault();
    part(".drop-zone").classList.add("is-over");
  });

  document.addEventListener("dragleave", (event) => {
    if (!event.relatedTarget) part(".drop-zone").classList.remove("is-over");
  });

  document.addEventListener("drop", (event) => {
    if (!carriesFiles(event)) return;
    event.preventDefault();
    part(".drop-zone").classList.remove("is-over");
    send(event.dataTransfer.files);
  });

  document.addEventListener("paste", (event) => {
    if (event.target.closest("input:not([type=file]), textarea")) return;
    // Excel puts a picture of the cells on the clipboard as well, so text comes first.
    const text = event.clipboardData.getData("text/plain");
    const panel = document.getElementById("paste");
    if (!text.trim().includes("\n")) return send(event.clipboardData.files);
    if (!panel) return;
    event.preventDefault();
    panel.open = true;
    document.querySelector("[name=cells]").value = text;
    document.querySelector("#paste-form > button").focus();
  });

  document.addEventListener("click", (event) => {
    if (event.target.closest("[data-cancel-upload]")) htmx.trigger(form(), "htmx:abort");
  });

  document.addEventListener("htmx:xhr:progress", ({ target, detail }) => {
    if (target === form() && detail.total) part("progress").value = detail.loaded / detail.total;
  });

  for (const failure of ["htmx:sendAbort", "htmx:sendError", "htmx:responseError"]) {
    document.addEventListener(failure, () => showSending(false));
  }
  // Back can bring the page out of the browser's cache as it was left.
  window.addEventListener("pageshow", (event) => event.persisted && showSending(false));
})();
