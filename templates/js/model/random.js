// numpy's two bit generators, PCG64 and the Mersenne Twister. It is part of the model of a page that draws.
// A generator is an array: the high and the low 32 bits of the last draw and the double that they make, two slots for
// a value kept for later, and then the state. PCG64's state and increment are four 32-bit words each.

/** @typedef {import("./arrays.js").Value} Value */

/** @param {{empty: typeof import("./arrays.js").empty}} core */
export function library({ empty }) {
  const STATE = 5;
  const PCG_LENGTH = STATE + 8;
  const [M0, M1, M2, M3] = [0x9fccf645, 0x4385df64, 0x1fc65da4, 0x2360ed05];
  const UNIT = 2 ** -32;

  /** What a column of a long multiplication carries, from its sum as a double, which is a little off, and its exact
   * low word. @type {(sum: number, low: number) => number} */
  const carry = (sum, low) => Math.floor((sum - (low >>> 0)) * UNIT + 0.5);

  /** state = state * M + increment, modulo 2^128. @param {Float64Array} g */
  function stepPcg(g) {
    const { imul } = Math;
    const s0 = g[STATE];
    const s1 = g[STATE + 1];
    const s2 = g[STATE + 2];
    let added = g[STATE + 4];
    const word0 = (imul(s0, M0) + added) | 0;
    added = g[STATE + 5] + carry(s0 * M0 + added, word0);
    const word1 = (imul(s0, M1) + imul(s1, M0) + added) | 0;
    added = g[STATE + 6] + carry(s0 * M1 + s1 * M0 + added, word1);
    const word2 = (imul(s0, M2) + imul(s1, M1) + imul(s2, M0) + added) | 0;
    added = g[STATE + 7] + carry(s0 * M2 + s1 * M1 + s2 * M0 + added, word2);
    g[STATE + 3] = (imul(s0, M3) + imul(s1, M2) + imul(s2, M1) + imul(g[STATE + 3], M0) + added) >>> 0;
    g[STATE + 2] = word2 >>> 0;
    g[STATE + 1] = word1 >>> 0;
    g[STATE] = word0 >>> 0;
  }

  /** The state's halves, xored and rotated by its top six bits. @param {Float64Array} g */
  function drawPcg(g) {
    stepPcg(g);
    const turn = g[STATE + 3] >>> 26;
    const swap = turn >>> 5;
    const low = g[STATE + swap] ^ g[STATE + 2 + swap];
    const high = g[STATE + 1 - swap] ^ g[STATE + 3 - swap];
    // A shift counts modulo 32, so two are needed to move a word right out.
    g[0] = ((high >>> turn) | ((low << 1) << ~turn)) >>> 0;
    g[1] = ((low >>> turn) | ((high << 1) << ~turn)) >>> 0;
    g[2] = (g[0] * 2 ** 21 + (g[1] >>> 11)) / 2 ** 53;
  }

  /** @param {Float64Array} g */
  function drawTwister(g) {
    const key = STATE + 1;
    if (g[STATE] >= 624) {
      for (let i = 0; i < 624; i++) {
        const y = (g[key + i] & 0x80000000) | (g[key + ((i + 1) % 624)] & 0x7fffffff);
        g[key + i] = (g[key + ((i + 397) % 624)] ^ (y >>> 1) ^ (y & 1 ? 0x9908b0df : 0)) >>> 0;
      }
      g[STATE] = 0;
    }
    let y = g[key + g[STATE]++];
    y ^= y >>> 11;
    y ^= (y << 7) & 0x9d2c5680;
    y ^= (y << 15) & 0xefc60000;
    return (y ^ (y >>> 18)) >>> 0;
  }

  /** A draw of 32 bits is left in the low word. @type {(bits: number, generator: Value) => void} */
  function advanceInPlace(bits, { data: g }) {
    if (g.length !== PCG_LENGTH) {
      if (bits === 64) g[0] = drawTwister(g);
      g[1] = drawTwister(g);
      g[2] = ((g[0] >>> 5) * 2 ** 26 + (g[1] >>> 6)) / 2 ** 53;
    } else if (bits === 32 && g[3]) {
      g[1] = g[4];
      g[3] = 0;
    } else {
      drawPcg(g);
      if (bits === 64) return;
      g[3] = 1;
      g[4] = g[0];
    }
  }

  /** `default_rng(words)`: numpy's SeedSequence, and PCG64's seeding from it. @type {(g: Float64Array, words: number[]) => void} */
  function seedPcg(g, words) {
    /** @type {(start: number, factor: number) => (word: number) => number} */
    const hasher = (start, factor) => (word) => {
      word = Math.imul(word ^ start, (start = Math.imul(start, factor)));
      return word ^ (word >>> 16);
    };
    const [hash, generate] = [hasher(0x43b0d7e5, 0x931e8875), hasher(0x8b51f9dd, 0x58f38ded)];
    const pool = [0, 1, 2, 3].map((i) => hash(words[i] ?? 0));
    for (let from = 0; from < Math.max(words.length, 4); from++) {
      for (let to = 0; to < 4; to++) {
        if (from === to) continue;
        const mixed =
          Math.imul(0xca01f9dd, pool[to]) - Math.imul(0x4973f715, hash(from < 4 ? pool[from] : words[from]));
        pool[to] = mixed ^ (mixed >>> 16);
      }
    }
    const seeds = [0, 1, 2, 3, 0, 1, 2, 3].map((i) => BigInt(generate(pool[i]) >>> 0));
    const [start, sequence] = [0, 4].map(
      (i) => (seeds[i + 1] << 96n) | (seeds[i] << 64n) | (seeds[i + 3] << 32n) | seeds[i + 2],
    );
    const increment = (sequence << 1n) | 1n;
    for (let limb = 0n; limb < 4; limb++) {
      g[STATE + Number(limb)] = Number(((increment + start) >> (32n * limb)) & 0xffffffffn);
      g[STATE + 4 + Number(limb)] = Number((increment >> (32n * limb)) & 0xffffffffn);
    }
    stepPcg(g);
  }

  /** The Twister's seeding from one word. @type {(key: Float64Array, word: number) => void} */
  function seedTwister(key, word) {
    key[0] = word;
    for (let i = 1; i < 624; i++) key[i] = (spread(key[i - 1], 1812433253) + i) >>> 0;
  }

  /** @type {(word: number, factor: number) => number} */
  const spread = (word, factor) => Math.imul(word ^ (word >>> 30), factor);

  /** Its seeding from several, which Python's `random` always uses. @type {(key: Float64Array, words: number[]) => void} */
  function seedTwisterByArray(key, words) {
    let at = 1;
    /** @type {(factor: number, added: number) => void} */
    const stir = (factor, added) => {
      key[at] = ((key[at] ^ spread(key[at - 1], factor)) + added) >>> 0;
      if (++at === 624) [key[0], at] = [key[623], 1];
    };
    seedTwister(key, 19650218);
    for (let i = 0; i < Math.max(624, words.length); i++) stir(1664525, words[i % words.length] + (i % words.length));
    for (let i = 0; i < 623; i++) stir(1566083941, -at);
    key[0] = 2 ** 31;
  }

  return {
    advanceInPlace,
    /** @type {(bits: number, generator: Value) => Value} */
    advance(bits, generator) {
      const next = { ...generator, data: generator.data.slice() };
      advanceInPlace(bits, next);
      return next;
    },
    /** @type {(method: "sequence" | "legacy" | "array", words: Value) => Value} */
    seed(method, { data: words }) {
      const generator = empty("f", [method === "sequence" ? PCG_LENGTH : STATE + 625]);
      const g = generator.data;
      if (method === "sequence") seedPcg(g, [...words]);
      else {
        g[STATE] = 624;
        if (method === "legacy") seedTwister(g.subarray(STATE + 1), words[0]);
        else seedTwisterByArray(g.subarray(STATE + 1), [...words]);
      }
      return generator;
    },
  };
}
