// Sends each change once, however often its button is pressed. `data-repeatable` lifts this.
(() => {
  const SENDERS = "button[hx-post], button[data-action], form:is([method=post], [hx-post]) button:not([type=button])";
  // A page is not told of every way in which its leaving can fail.
  const LEAVING_MILLISECONDS = 20_000;
  const underWay = new Map();

  function contents(sender, submitter) {
    if (!(sender instanceof HTMLFormElement)) return "";
    const fields = [...new FormData(sender, submitter)].map(([name, value]) => [name, value.name ?? value]);
    return JSON.stringify([submitter?.getAttribute("formaction"), fields]);
  }

  function drop(event) {
    event.preventDefault();
    event.stopImmediatePropagation();
  }

  // By the second click of a double click, the next row's button may be under the pointer.
  addEventListener("click", (event) => {
    const button = event.target.closest?.(SENDERS);
    if (!button || button.matches("[data-repeatable]")) return;
    if (event.detail > 1 || underWay.has(button)) drop(event);
  }, { capture: true });

  addEventListener("submit", (event) => {
    if (underWay.get(event.target) === contents(event.target, event.submitter)) drop(event);
  }, { capture: true });

  const releaseIfStillHere = (sender) => setTimeout(() => underWay.delete(sender), LEAVING_MILLISECONDS);

  addEventListener("submit", ({ target, submitter, defaultPrevented }) => {
    if (defaultPrevented || !target.matches("[method=post]")) return;
    underWay.set(target, contents(target, submitter));
    releaseIfStillHere(target);
  });

  addEventListener("htmx:beforeSend", ({ detail: { xhr, requestConfig: { elt, verb, triggeringEvent } } }) => {
    if (verb !== "post") return;
    underWay.set(elt, contents(elt, triggeringEvent?.submitter));
    xhr.addEventListener("loadend", () => {
      if (xhr.getResponseHeader("HX-Redirect")) releaseIfStillHere(elt);
      else underWay.delete(elt);
    });
  });

  addEventListener("pageshow", ({ persisted }) => persisted && underWay.clear());
  // Esc stops a page from leaving.
  addEventListener("keydown", ({ key }) => key === "Escape" && underWay.clear());

  // Reloading the answer to a form then asks for the page, and does not send the form again.
  if (document.body.matches("[data-answers-form]")) history.replaceState(history.state, "", location.href);
})();
