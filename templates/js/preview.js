/** Added to each page by `explorable serve`: reloads when the site changes, and shows the build's problems. */

/** @typedef {{message: string, line: number, source: string}} Problem */

const { events, version } = /** @type {HTMLScriptElement} */ (document.currentScript).dataset;
const SCROLLED = "explorable-preview-scrolled";
const STYLE = `position: fixed; inset: 1rem 1rem auto; z-index: 9999; max-height: 70vh; overflow: auto; padding: 1rem;
  border: 3px solid #ff8a80; border-radius: 6px; background: #1c1212; color: #fff; font: 14px/1.5 monospace`;

const STOPPED = "The preview has stopped, so this page no longer follows your edits. Run `explorable serve` again.";

/** The page itself keeps its controls. A renamed chapter comes back under another address, so its place is kept here. */
function reload() {
  sessionStorage.setItem(SCROLLED, String(scrollY));
  location.reload();
}

function resume() {
  const top = sessionStorage.getItem(SCROLLED);
  sessionStorage.removeItem(SCROLLED);
  if (top) scrollTo({ top: Number(top), behavior: "instant" });
}

/** @param {string} tag @param {string} text @param {string} style */
function element(tag, text, style) {
  const made = document.createElement(tag);
  made.textContent = text;
  made.style.cssText = style;
  return made;
}

/** @param {Problem[]} problems */
function show(problems) {
  document.getElementById("_problems")?.remove();
  if (!problems.length) return;
  const overlay = element("div", "", STYLE);
  overlay.id = "_problems";
  overlay.role = "alert";
  const hide = element("button", "Hide", "float: right");
  hide.addEventListener("click", () => overlay.remove());
  overlay.append(hide);
  for (const { message, line, source } of problems) {
    overlay.append(element("div", message, "white-space: pre-wrap; overflow-wrap: anywhere"));
    const quoted = source ? `${line} | ${source}` : "";
    overlay.append(element("div", quoted, "white-space: pre-wrap; margin: 0.5rem 0 1rem; color: #ffd180"));
  }
  document.body.append(overlay);
}

/** @type {EventSource | undefined} */
let stream;

/** A browser allows a server only a few connections, so hidden tabs give theirs up. */
function listen() {
  stream?.close();
  if (document.hidden) return;
  stream = new EventSource(String(events));
  let failures = 0;
  // One failure may only mean that the reader is leaving the page. The browser keeps trying by itself.
  stream.addEventListener("error", () => ++failures === 2 && show([{ message: STOPPED, line: 0, source: "" }]));
  stream.addEventListener("message", ({ data }) => {
    failures = 0;
    const news = JSON.parse(data);
    if (news.version === version) show(news.problems);
    else reload();
  });
}

document.addEventListener("visibilitychange", listen);
listen();
addEventListener("load", resume);
