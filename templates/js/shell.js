/** What every page does, with or without a model. */

import { startFolds } from "./shell/folds.js";
import { startNavigation } from "./shell/navigation.js";
import { startScrollers } from "./shell/scrollers.js";
import { keepButtonsSteady } from "./shell/steady.js";
import { startSteps } from "./shell/steps.js";
import { startThemeSwitch } from "./shell/theme-switch.js";

function nothingLive() {
  throw new Error("This page has no controls or variables.");
}

// main.js replaces these on a page that has a model.
Object.assign(/** @type {any} */ (window).explorable, { get: nothingLive, set: async () => nothingLive() });

startThemeSwitch();
startFolds();
startSteps();
startNavigation();
startScrollers();
keepButtonsSteady();
