/**
 * Shows one page of a book that was exported as a single file. A link to another page reloads the file with that
 * page's path in the query, so Back, anchors and the controls' state work as they do on the site.
 */

import { all, make, one } from "./dom.js";

// No control can have this name.
const KEY = "-page";

/** @type {{pages: Record<string, string>, files: Record<string, string>, maths: string}} */
const { pages, files, maths } = JSON.parse(one("script[type='application/json']").textContent ?? "");
const asked = new URLSearchParams(location.search).get(KEY) ?? "";
const path = Object.hasOwn(pages, asked) ? asked : "index.html";
const base = new URL(path.split("/").map(encodeURIComponent).join("/"), "https://book.invalid/");

/** @param {string} path */
function blobAddress(path) {
  const [, type, encoded] = files[path].split(/^data:|;base64,/);
  return URL.createObjectURL(new Blob([Uint8Array.from(atob(encoded), (byte) => byte.charCodeAt(0))], { type }));
}

/** @param {Element} element @param {string} attribute */
function redirect(element, attribute) {
  const written = element.getAttribute(attribute) ?? "";
  if (written.startsWith("#") || !URL.canParse(written, base)) return;
  const { origin, pathname, search, hash } = new URL(written, base);
  if (origin !== base.origin) return;
  const target = decodeURIComponent(pathname.slice(1));
  if (Object.hasOwn(pages, target)) {
    element.setAttribute(attribute, `?${KEY}=${encodeURIComponent(target)}${search.replace("?", "&")}${hash}`);
  } else if (Object.hasOwn(files, target)) {
    // Browsers will not follow a link to a data: address.
    const isLink = element instanceof HTMLAnchorElement;
    element.setAttribute(attribute, isLink ? blobAddress(target) : files[target] + hash);
    if (isLink && !/^data:(text\/plain|image|application\/pdf)/.test(files[target])) {
      element.download = target.replace(/.*\//, "");
    }
  }
}

const page = new DOMParser().parseFromString(pages[path], "text/html");
// Any page prints the whole book, and it is too late to load the maths font then.
if (files[maths]) page.head.append(make("link", { rel: "stylesheet", href: `/${maths}` }));
for (const attribute of ["href", "src", "poster"]) {
  for (const element of all(`[${attribute}]`, page)) redirect(element, attribute);
}
page.querySelector("dialog.search")?.setAttribute("data-root", `?${KEY}=`);
document.write(page.documentElement.outerHTML);

// On paper the file is the whole book. That stands ready as the text for readers without scripts.
addEventListener("beforeprint", () => {
  const whole = make("div", { className: "for-print" });
  whole.innerHTML = one("noscript#whole-book").textContent ?? "";
  document.body.append(whole);
  addEventListener("afterprint", () => whole.remove(), { once: true });
});
