/** Players for live sounds. One sounds only after a press, and follows the controls while it does. */

import { all, data, one, setText } from "./dom.js";

/** @typedef {import("./page.js").Page} Page */
/** @typedef {{source: AudioBufferSourceNode, gain: GainNode, began: number, seconds: number}} Playing */

const COLUMNS = 240; // of the outline, as the build draws it
const FADE = 0.01; // seconds; a sound that is cut off at once clicks

/** @type {AudioContext | undefined} */
let context;
/** Stops whichever player is sounding. */
let silence = () => {};

/** @param {Page} page */
export function startSounds(page) {
  for (const element of all("[data-sound]")) player(page, element);
  addEventListener("pagehide", () => silence());
}

/** The channels, within -1 to 1, and their rate. @param {Page} page @param {number[]} slots @param {boolean} normalize */
function read({ model }, slots, normalize) {
  const { shape, data: items } = model.evaluate(slots[0]);
  const samples = Float32Array.from(items).map((sample) => (Number.isFinite(sample) ? sample : 0));
  const peak = samples.reduce((most, sample) => Math.max(most, Math.abs(sample)), normalize ? 0 : 1) || 1;
  const scaled = samples.map((sample) => sample / peak);
  const channels = Array.from({ length: shape[0] }, (_, at) => scaled.subarray(at * shape[1], (at + 1) * shape[1]));
  const rate = Number(model.read(slots[1]));
  return { channels, rate, seconds: shape[1] / rate };
}

/** @param {Float32Array} samples */
function outline(samples) {
  const [tops, bottoms] = /** @type {string[][]} */ ([[], []]);
  for (let x = 0; x < COLUMNS; x++) {
    const [from, to] = [x, x + 1].map((edge) => Math.floor((edge * samples.length) / COLUMNS));
    let [low, high] = [samples[from] ?? 0, samples[from] ?? 0];
    for (let at = from; at < to; at++) [low, high] = [Math.min(low, samples[at]), Math.max(high, samples[at])];
    tops.push(`${x},${Math.round(-20 * high)}`);
    bottoms.unshift(`${x},${Math.round(-20 * low)}`);
  }
  return [...tops, ...bottoms].join(" ");
}

/** @param {Page} page @param {HTMLElement} element */
function player(page, element) {
  /** @type {number[]} */
  const slots = JSON.parse(data(element, "sound"));
  const [button, loop, cursor] = [".play", ".loop", "svg > path"].map((selector) => one(selector, element));
  /** @type {Playing | undefined} */
  let playing;
  let frame = 0;

  /** Show the present sound, and return it unless it cannot be computed. */
  function refresh() {
    try {
      const sound = read(page, slots, "normalize" in element.dataset);
      one("polygon", element).setAttribute("points", outline(sound.channels[0]));
      setText(one(".length", element), page.word("sound", { seconds: Number(sound.seconds.toPrecision(3)) }));
      return sound;
    } catch (error) {
      one("polygon", element).setAttribute("points", "");
      setText(one(".length", element), page.inPlaceOf(error));
      return undefined;
    }
  }

  const elapsed = () => (playing && context ? (context.currentTime - playing.began) % playing.seconds : 0);

  /** @param {Playing | undefined} next */
  function replace(next) {
    if (playing && context) {
      playing.source.onended = null;
      playing.gain.gain.setTargetAtTime(0, context.currentTime, FADE / 3);
      playing.source.stop(context.currentTime + 3 * FADE);
    }
    playing = next;
    button.classList.toggle("playing", Boolean(playing));
    setText(one("span", button), page.word(playing ? "stop" : "play"));
    cancelAnimationFrame(frame);
    moveCursor();
  }

  function moveCursor() {
    cursor.setAttribute("d", playing ? `M${(elapsed() / playing.seconds) * (COLUMNS - 1)},-22v44` : "");
    if (playing) frame = requestAnimationFrame(element.closest("[hidden]") ? stop : moveCursor);
  }

  function stop() {
    replace(undefined);
  }

  /** @param {ReturnType<typeof refresh>} sound @param {number} from seconds */
  function play(sound, from) {
    if (!context || !sound?.seconds) return stop();
    const { channels, rate, seconds } = sound;
    // Browsers need only take buffers at these rates.
    const sampleRate = Math.min(Math.max(rate, 8000), 96_000);
    const buffer = context.createBuffer(channels.length, channels[0].length, sampleRate);
    channels.forEach((samples, channel) => buffer.getChannelData(channel).set(samples));
    const playbackRate = rate / sampleRate;
    const source = new AudioBufferSourceNode(context, { buffer, playbackRate, loop: loop.ariaPressed === "true" });
    const gain = new GainNode(context, { gain: 0 });
    gain.gain.setTargetAtTime(1, context.currentTime, FADE / 3);
    source.connect(gain).connect(context.destination);
    source.onended = stop;
    source.start(0, (from % seconds) * playbackRate);
    replace({ source, gain, began: context.currentTime - (from % seconds), seconds });
  }

  button.onclick = async () => {
    if (playing) return stop();
    silence();
    silence = stop;
    // Before any wait, since a browser allows sound only as the answer to a press.
    (context ??= new AudioContext()).resume();
    await page.model.prepare(slots);
    play(refresh(), 0);
  };
  loop.onclick = () => {
    loop.ariaPressed = String(loop.ariaPressed !== "true");
    if (playing) playing.source.loop = loop.ariaPressed === "true";
  };

  // A sound has many samples, so one that is silent and out of sight is left until it is next seen.
  let [isSeen, isStale] = [true, false];
  function catchUp() {
    if (isStale) refresh();
    isStale = false;
  }
  new IntersectionObserver((entries) => {
    if ((isSeen = entries[entries.length - 1].isIntersecting)) catchUp();
  }).observe(element);
  addEventListener("beforeprint", catchUp);
  page.follow(slots, () => {
    if (playing && element.closest("[hidden]")) stop();
    isStale = !playing;
    if (playing) play(refresh(), elapsed());
    else if (isSeen) catchUp();
  });
}
