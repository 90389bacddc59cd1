/** Makes a chapter's figures live, after main.js, so that its sentences do not wait for this script. */

import { part } from "./dom.js";
import { startFigures } from "./figure/index.js";
import { keepFiguresInSight } from "./sight.js";

const { page, painted } = /** @type {any} */ (part("main")).exports;
const { explorable } = /** @type {any} */ (window);

keepFiguresInSight(page);
explorable.starting = Promise.all([explorable.starting, startFigures(page, painted)]).then(() => {});
