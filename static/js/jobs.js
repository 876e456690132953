// Follows every job shown by templates/jobs/progress.html: often at first, then once a second.
(() => {
  const UNFINISHED = ["queued", "running"];
  const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

  async function fetchPanel(url) {
    try {
      const response = await fetch(url);
      // Signed out, or the job is gone: the page itself says which.
      if (response.redirected || response.status === 404) location.reload();
      const page = new DOMParser().parseFromString(await response.text(), "text/html");
      return page.querySelector("[data-job]");
    } catch {
      return null; // The server may be restarting, and the job survives that.
    }
  }

  function showProgress(panel, fresh) {
    // Only these parts change, so the Cancel button keeps its focus.
    const share = fresh.querySelector("progress").getAttribute("value");
    if (share) panel.querySelector("progress").value = share;
    panel.querySelector(".job-words").textContent = fresh.querySelector(".job-words").textContent;
  }

  function finish(panel) {
    const { state, result } = panel.dataset;
    const event = new CustomEvent("job:finished", { bubbles: true, cancelable: true, detail: { state, result } });
    if (!panel.dispatchEvent(event)) return;
    if (!result) panel.querySelector("[data-download]")?.click();
    else if (new URL(result, location).href === location.href) location.reload();
    else location.replace(result);
  }

  async function follow(panel) {
    const started = performance.now();
    while (UNFINISHED.includes(panel.dataset.state)) {
      await pause(Math.min(1000, 40 + (performance.now() - started) / 20));
      const fresh = await fetchPanel(panel.dataset.job);
      if (!panel.isConnected) return;
      if (!fresh) continue;
      if (UNFINISHED.includes(fresh.dataset.state)) showProgress(panel, fresh);
      else {
        panel.replaceWith(fresh);
        panel = fresh;
      }
    }
    finish(panel);
  }

  // Having to wait for the engine is no error. A part of a page asks again by itself.
  document.addEventListener("htmx:beforeSwap", async ({ detail }) => {
    const seconds = detail.xhr.getResponseHeader("Retry-After");
    if (detail.xhr.status !== 503 || !seconds) return;
    detail.isError = false;
    const { verb, elt, path } = detail.requestConfig;
    if (verb !== "get" || !document.getElementById("engine-note")) {
      const page = new DOMParser().parseFromString(detail.xhr.responseText, "text/html");
      treeweb.notify(page.getElementById("problem").textContent, "info");
    }
    await pause(1000 * seconds);
    if (verb === "get" && elt.isConnected) htmx.ajax(verb, path, { source: elt });
  });

  async function reloadWhenReady() {
    do await pause(2000);
    while ((await fetch(location.href, { method: "HEAD" })).status === 503);
    location.reload();
  }
  if (document.querySelector("[data-reload-when-ready]")) reloadWhenReady();

  // The top bar's sign. It stays to say "Finished", unless the page shows the job itself.
  async function followSign(sign) {
    while (sign.dataset.running !== "0") {
      await pause(2000);
      if (document.hidden) continue;
      const page = await fetch(sign.href).then((response) => response.text(), () => null);
      if (page === null) continue;
      const fresh = new DOMParser().parseFromString(page, "text/html").getElementById(sign.id);
      if (!fresh) return sign.remove();
      sign.dataset.running = fresh.dataset.running;
      sign.querySelector("[data-text]").textContent = fresh.hidden ? sign.dataset.finished : fresh.textContent;
      sign.hidden = fresh.hidden && (sign.hidden || document.querySelector("[data-job]") !== null);
    }
  }
  const sign = document.getElementById("running-jobs");
  if (sign) followSign(sign);

  const followed = new WeakSet();
  htmx.onLoad((content) => {
    for (const panel of [content, ...content.querySelectorAll("[data-job]")]) {
      if (!panel.matches("[data-job]") || followed.has(panel)) continue;
      followed.add(panel);
      follow(panel);
      if (sign?.dataset.running === "0" && UNFINISHED.includes(panel.dataset.state)) {
        sign.dataset.running = "1";
        followSign(sign);
      }
    }
  });
})();
