// Saving or copying a picture. Its colours are attributes, so the file is the light one in either theme.
const PIXELS_PER_POINT = 2;
// Browsers draw nothing on a canvas past these.
const LONGEST_SIDE = 16000;
const MOST_PIXELS = 160e6;

// From an <svg> element or from an address.
async function markup(source) {
  if (typeof source === "string") {
    const response = await fetch(source);
    if (!response.ok || response.redirected) throw new Error(response.statusText);
    return response.text();
  }
  const copy = source.cloneNode(true);
  for (const handle of copy.querySelectorAll(".fold-handle")) handle.remove();
  return new XMLSerializer().serializeToString(copy);
}

async function toPng(svg) {
  const image = new Image();
  image.src = `data:image/svg+xml;charset=utf-8,${encodeURIComponent(svg)}`;
  await image.decode();
  const { width, height } = image;
  const scale = Math.min(PIXELS_PER_POINT, LONGEST_SIDE / Math.max(width, height), Math.sqrt(MOST_PIXELS / (width * height)));
  const surface = new OffscreenCanvas(Math.ceil(width * scale), Math.ceil(height * scale));
  surface.getContext("2d").drawImage(image, 0, 0, surface.width, surface.height);
  return surface.convertToBlob();
}

function save(making, filename) {
  making.then(
    (blob) => {
      const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: filename });
      link.click();
      setTimeout(() => URL.revokeObjectURL(link.href), 60000);
    },
    () => treeweb.notify(document.getElementById("notices").dataset.failed),
  );
}

export const saveSvg = (source, name) => save(markup(source).then((svg) => new Blob([svg], { type: "image/svg+xml" })), `${name}.svg`);
export const savePng = (source, name) => save(markup(source).then(toPng), `${name}.png`);

// Safari copies only within the click, so the clipboard is handed a picture that is still being made.
// A page that is served without HTTPS has no clipboard at all.
export async function copyPng(source, name, { copied, notCopied }) {
  const making = markup(source).then(toPng);
  try {
    await navigator.clipboard.write([new ClipboardItem({ "image/png": making })]);
    treeweb.notify(copied, "success");
  } catch {
    save(making, `${name}.png`);
    making.then(() => treeweb.notify(notCopied, "warning"), () => {});
  }
}
