/** Matching and ranking. Words match inside longer ones, so search needs no rules for any one language. */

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

/** @param {string} query */
export function searchTerms(query) {
  return fold(query).split(/\s+/).filter(Boolean);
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

/**
 * The stretch of text around the first match, in pieces of which every second one is a word that matches.
 * @param {string} text
 * @param {string[]} terms
 */
export function excerpt(text, terms) {
  // Scripts that leave no spaces are cut into short runs.
  const words = text.match(/\S{1,30}|\s+/gu) ?? [];
  const matches = (/** @type {string} */ word) => terms.some((term) => fold(word).includes(term));
  let index = text.length > LENGTH ? Math.max(0, words.findIndex(matches)) : 0;
  for (let length = 0; index > 0 && length < BEFORE;) length += words[--index].length;
  const pieces = [index ? "… " : ""];
  for (let length = 0; index < words.length && length < LENGTH; length += words[index++].length) {
    if (matches(words[index])) pieces.push(words[index], "");
    else pieces[pieces.length - 1] += words[index];
  }
  if (index < words.length) pieces[pieces.length - 1] += " …";
  return pieces;
}
