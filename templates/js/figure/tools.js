/** What the buttons under a chart do. Each export is named by a button's `data-tool`. */

import { data, make, one } from "../dom.js";
import { EXACT, accuracyOf, shown, written } from "./digits.js";
import { isAuthors, rowsOf } from "./rows.js";
import { withColours } from "./scene.js";

/**
 * @typedef {import("./index.js").Figure} Figure
 * @typedef {import("./digits.js").Accuracy} Accuracy
 * @typedef {{row: Record<string, unknown>, accuracy: Record<string, Accuracy>}} Entry
 * @typedef {{entries: Entry[], headings: Record<string, string>}} Table
 */

const MOST_ROWS = 1000;
const PNG_ZOOM = 2;

/** @type {WeakSet<Figure>} */
const following = new WeakSet();

/** @param {Figure} figure @param {HTMLElement} button */
export async function table(figure, button) {
  const region = one(".chart-data", figure.element);
  const show = async () => region.replaceChildren(...(await tablesOf(figure)).map((each) => tableOf(figure, each)));
  if (!following.has(figure))
    figure.page.subscribe(({ dragging }) => (region.hidden || dragging ? undefined : show()), figure.needs);
  following.add(figure);
  if (region.hidden) await show();
  region.hidden = !region.hidden;
  button.ariaExpanded = String(!region.hidden);
}

/** @param {Figure} figure @param {HTMLElement} button */
export async function csv(figure, button) {
  const entries = (await tablesOf(figure)).flatMap((each) => each.entries);
  const names = namesOf(entries);
  const lines = entries.map(({ row, accuracy }) =>
    names.map((name) =>
      typeof row[name] === "number" ? written(row[name], accuracy[name] ?? EXACT) : cell(row[name]),
    ),
  );
  const text = [names.map(cell), ...lines].map((line) => `${line.join(",")}\r\n`).join("");
  // Without a byte-order mark, Excel misreads all but ASCII.
  save(button, new Blob([/[^\0-\x7f]/.test(text) ? "\ufeff" : "", text], { type: "text/csv" }));
}

/** @param {Figure} figure @param {HTMLElement} button */
export async function svg(figure, button) {
  save(button, new Blob([await picture(figure)], { type: "image/svg+xml" }));
}

/** @param {Figure} figure @param {HTMLElement} button */
export async function png(figure, button) {
  const image = make("img", { src: `data:image/svg+xml,${encodeURIComponent(await picture(figure))}` });
  await image.decode();
  const canvas = make("canvas", { width: image.width * PNG_ZOOM, height: image.height * PNG_ZOOM });
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  canvas.toBlob((blob) => blob && save(button, blob));
}

/** @param {Figure} figure @returns {Promise<Table[]>} */
async function tablesOf(figure) {
  const { page, plan } = figure;
  const { model } = page;
  if (plan.rasters.length) await figure.catchUp();
  const images = (figure.rasters ?? []).map((raster) => {
    const { values } = raster.source.slots;
    const accuracy = { [raster.source.title]: accuracyOf(model, values) };
    const [rows, columns] = model.evaluate(values).shape;
    const pixel = (/** @type {unknown} */ _, /** @type {number} */ at) => ({
      row: raster.describe(Math.floor(at / columns), at % columns),
      accuracy,
    });
    return { headings: {}, entries: Array.from({ length: rows * columns }, pixel) };
  });
  await model.prepare(plan.tables.flatMap(({ parts }) => parts.flatMap(Object.values)));
  const live = plan.tables.map(({ parts, headings }) => ({
    headings,
    entries: parts.flatMap((part) => {
      const accuracy = Object.fromEntries(Object.entries(part).map(([name, slot]) => [name, accuracyOf(model, slot)]));
      return rowsOf(model, part).map((row) => ({ row, accuracy }));
    }),
  }));
  const fixed = Object.entries(plan.datasets)
    .filter(([, rows]) => Array.isArray(rows))
    .map(([name, rows]) => ({
      headings: plan.headings[name],
      entries: rows.map((/** @type {any} */ row) => ({
        row: typeof row === "object" ? row : { data: row },
        accuracy: {},
      })),
    }));
  return [...images, ...live, ...fixed].filter(({ entries }) => namesOf(entries).length);
}

/** @param {Entry[]} entries */
function namesOf(entries) {
  return [...new Set(entries.flatMap(({ row }) => Object.keys(row)))].filter(isAuthors);
}

/** @param {Figure} figure @param {Table} table */
function tableOf({ page }, { entries, headings: titles }) {
  const names = namesOf(entries);
  const headings = names.map((name) => make("th", { scope: "col" }, Object.hasOwn(titles, name) ? titles[name] : name));
  const rows = entries.slice(0, MOST_ROWS).map(({ row, accuracy }) => {
    const texts = names.map((name) =>
      typeof row[name] === "number" ? shown(row[name], accuracy[name] ?? EXACT) : plain(row[name]),
    );
    return make("tr", {}, ...texts.map((text) => make("td", {}, text)));
  });
  const table = make("table", {}, make("thead", {}, make("tr", {}, ...headings)), make("tbody", {}, ...rows));
  if (entries.length > MOST_ROWS)
    table.createCaption().append(page.word("more_rows", { shown: MOST_ROWS, count: entries.length }));
  return table;
}

/** @param {unknown} value */
function plain(value) {
  if (value && typeof value === "object") return JSON.stringify(value);
  return String(value ?? "").replace(/^(\d{4}-\d\d-\d\d)T00:00:00(\.0+)?$/, "$1");
}

/** A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first. @param {unknown} value */
function cell(value) {
  const text = plain(value).replace(/^(?=\s*[=+\-@]|[\t\r])/, "'");
  return text && `"${text.replaceAll('"', '""')}"`;
}

/** The figure as it stands, on the page's background. @param {Figure} figure */
async function picture(figure) {
  await figure.catchUp();
  await (await figure.load()).follow();
  let drawing = await figure.chart?.view.toSVG();
  for (const raster of figure.rasters ?? []) {
    const address = new RegExp(`( ${raster.source.name}_marks"[^>]*><image[^>]*href=")[^"]*`);
    drawing = drawing.replace(address, `$1${raster.picture()}`);
  }
  return withColours(drawing.replace(">", '><rect width="100%" height="100%" fill="var(--paper)"/>'), figure.stage);
}

/** @param {HTMLElement} button @param {Blob} blob */
function save(button, blob) {
  const href = URL.createObjectURL(blob);
  make("a", { href, download: `${data(button, "file")}.${data(button, "tool")}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
