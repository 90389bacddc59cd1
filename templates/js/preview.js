/** Added to each page by `explorable serve`: reloads when the site changes, and shows the build's problems. */

/** @typedef {{message: string, line: number, source: string}} Problem */

const { events, version } = /** @type {HTMLScriptElement} */ (document.currentScript).dataset;
const KEPT = `explorable-preview:${location.pathname}`;
const STYLE = `position: fixed; inset: 1rem 1rem auto; z-index: 9999; max-height: 70vh; overflow: auto; padding: 1rem;
  border: 3px solid #ff8a80; border-radius: 6px; background: #1c1212; color: #fff; font: 14px/1.5 monospace`;

/** The address follows the controls only after a pause, so their latest values are kept here too. */
const moved = {};
document.addEventListener("explorable:change", (event) =>
  Object.assign(moved, /** @type {CustomEvent} */ (event).detail),
);

function reload() {
  sessionStorage.setItem(KEPT, JSON.stringify({ moved, top: scrollY }));
  location.reload();
}

async function resume() {
  const kept = sessionStorage.getItem(KEPT);
  if (!kept) return;
  sessionStorage.removeItem(KEPT);
  const { moved, top } = JSON.parse(kept);
  scrollTo({ top, behavior: "instant" });
  const { explorable } = /** @type {any} */ (window);
  // One by one, since the edit may have removed a control.
  await Promise.allSettled(Object.entries(moved).map(([name, value]) => explorable?.set({ [name]: value })));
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
  stream.addEventListener("message", ({ data }) => {
    const news = JSON.parse(data);
    if (news.version === version) show(news.problems);
    else reload();
  });
}

document.addEventListener("visibilitychange", listen);
listen();
addEventListener("load", resume);
