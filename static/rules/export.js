// The export dialog saves the title and conclusion first, and is then told what to download.
document.addEventListener("export-ready", ({ detail }) => location.assign(detail.url));
