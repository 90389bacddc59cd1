/** Matching and ranking. Words match inside longer ones, so search works in any language. */

/**
 * @typedef {{url: string, id: string, title: string, heading: string, text: string, folded: string[]}} Section
 * @typedef {[url: string, title: string, sections: [id: string, heading: string, text: string][]]} Chapter
 */

// Of a match in a section's heading, in its chapter's title, and in its text.
const WEIGHTS = [10, 4, 1];
const BEFORE = 50;
const LENGTH = 170;

/** Without case, accents or curly apostrophes. @param {string} text */
function fold(text) {
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\u0300-\u036f]/g, "")
    .replaceAll("’", "'")
    .replaceAll("ς", "σ");
}

/** @param {Chapter[]} chapters @returns {Section[]} */
export function indexSections(chapters) {
  return chapters.flatMap(([url, title, sections]) =>
    (sections.length ? sections : [["", "", ""]]).map(([id, heading, text]) => {
      return { url, id, title, heading, text, folded: [heading, title, text].map(fold) };
    }),
  );
}

/** Words and "quoted phrases", without the punctuation around them. @param {string} query */
export function searchTerms(query) {
  const typed = [...fold(query).matchAll(/["“„«]([^"“”«»]+)["“”»]|\S+/g)];
  const terms = typed.map(([word, phrase]) => (phrase ? trimmed(phrase).replace(/\s+/g, " ") : stem(trimmed(word))));
  return terms.some(Boolean) ? terms.filter(Boolean) : typed.map(([word]) => word);
}

/** @param {string} text */
function trimmed(text) {
  return text.replace(/^[\p{P}\s]+|[\p{P}\s]+$/gu, "");
}

/**
 * A word without an ending that English adds, so that "flips" and "flipped" find "flip". What is left is the start
 * of the word, so in any language it still finds all that the whole word would.
 * @param {string} word
 */
function stem(word) {
  const [, start] = word.match(/^(.{4,}?)(?:'s|ies|es|y|(?<=(.))\2?(?:ing|ed))$/) ?? word.match(/^(.{2,}[^s])s$/) ?? [];
  return start ?? word;
}

/** The sections that hold every term, best first. @param {Section[]} sections @param {string[]} terms */
export function find(sections, terms) {
  const phrase = terms.join(" ");
  const scored = sections
    .filter(({ folded }) => terms.length && terms.every((term) => folded.some((text) => text.includes(term))))
    .map((section) => ({ section, score: [phrase, ...terms].reduce((sum, term) => sum + score(section, term), 0) }));
  return scored.sort((a, b) => b.score - a.score).map(({ section }) => section);
}

/** A match at the start of a word counts double. @param {Section} section @param {string} term */
function score({ folded }, term) {
  return folded.reduce((sum, text, field) => {
    const matches = Number(text.includes(term)) + Number(text.startsWith(term) || text.includes(` ${term}`));
    return sum + WEIGHTS[field] * matches;
  }, 0);
}

/** Words, and what stands between them. Scripts that leave no spaces are cut into short runs. @param {string} text */
function words(text) {
  return text.match(/[^\s.,;:!?()“”](\S{0,28}[^\s.,;:!?()“”])?|[^]/gu) ?? [];
}

/** A phrase's shortest words would match everywhere. @param {string} word @param {string[]} terms */
function matches(word, terms) {
  const folded = fold(word);
  return terms.some(
    (term) => folded.includes(term) || term.split(" ").some((part) => part.length > 2 && folded.includes(part)),
  );
}

/** The text in pieces, of which every second one is a word that matches. @param {string} text @param {string[]} terms */
export function markedPieces(text, terms) {
  const pieces = [""];
  for (const word of words(text)) {
    if (matches(word, terms)) pieces.push(word, "");
    else pieces[pieces.length - 1] += word;
  }
  return pieces;
}

/** The stretch of text around the first match. @param {string} text @param {string[]} terms */
export function excerpt(text, terms) {
  if (text.length <= LENGTH) return text;
  const all = words(text);
  let start = Math.max(
    0,
    all.findIndex((word) => matches(word, terms)),
  );
  for (let length = 0; start > 0 && length < BEFORE;) length += all[--start].length;
  let end = start;
  for (let length = 0; end < all.length && length < LENGTH;) length += all[end++].length;
  return (start ? "… " : "") + all.slice(start, end).join("") + (end < all.length ? " …" : "");
}
