/** What every page does, with or without a model. */

import { startNavigation } from "./shell/navigation.js";
import { startPrint } from "./shell/print.js";
import { startScrollers } from "./shell/scrollers.js";
import { startStages } from "./shell/stages.js";
import { startSteps } from "./shell/steps.js";
import { startThemeSwitch } from "./shell/theme-switch.js";

function nothingLive() {
  throw new Error("This page has no controls or variables.");
}

// main.js replaces these on a page that has a model.
Object.assign(/** @type {any} */ (window).explorable, { get: nothingLive, set: async () => nothingLive() });

startThemeSwitch();
startSteps();
startNavigation();
startScrollers();
startStages();
startPrint();
