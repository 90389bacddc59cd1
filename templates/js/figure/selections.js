/** Carries what a reader has brushed, picked, zoomed to or chosen from one view of a chart into another. */

/**
 * Signals by their group, each with the scale in whose pixels it is, and the datasets of selections.
 * @typedef {{signals: Record<string, Record<string, string>>, stores: string[]}} Kept
 */

/** The signals to keep, in an order that all layouts share. @param {any} mark @param {Kept} kept @returns {{signal: any, scale: any}[]} */
function signalsIn(mark, kept) {
  if (mark.marktype !== "group") return [];
  return mark.items.flatMap((/** @type {any} */ { context, items }) => [
    ...Object.entries(kept.signals[mark.name] ?? {}).map(([name, scale]) => ({
      signal: context.signals[name],
      scale: context.scales[scale]?.value,
    })),
    ...items.flatMap((/** @type {any} */ inner) => signalsIn(inner, kept)),
  ]);
}

/** @param {any} view @param {Kept} kept */
export function readSelections(view, kept) {
  const signals = signalsIn(view.scenegraph().root, kept).map(({ signal, scale }) => ({ value: signal.value, scale }));
  return { kept, signals, stores: kept.stores.map((name) => [...view.data(name)]) };
}

/** @param {any} view @param {ReturnType<typeof readSelections>} selected */
export async function restoreSelections(view, { kept, signals, stores }) {
  if (!signals.length && !stores.length) return;
  signalsIn(view.scenegraph().root, kept).forEach(({ signal, scale }, index) => {
    const { value, scale: from } = signals[index];
    view.update(signal, scale ? value.map((/** @type {number} */ pixel) => moved(pixel, from, scale)) : value);
  });
  await view.runAsync();
  kept.stores.forEach((name, index) => view.data(name, stores[index]));
  await view.runAsync();
}

/** The same place on another scale. Categories have no values between them. @type {(pixel: number, from: any, to: any) => number} */
function moved(pixel, from, to) {
  return from.bandwidth ? (pixel * Math.max(...to.range())) / Math.max(...from.range()) : to(from.invert(pixel));
}
