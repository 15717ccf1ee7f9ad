// Keep a moderator's marks, by text, and turn them into JSON Lines. The browser's storage gets one
// entry for each mark, so that tabs never overwrite each other, and no message.
"use strict";

const source = document.getElementById("records");
const records = JSON.parse(source.textContent); // one for each row
const earlier = new Map(JSON.parse(document.getElementById("earlier")?.textContent ?? "[]"));
const listed = new Set(records.filter(Boolean).map((record) => record.id));
const sample = records.filter((record) => record?.isInSample);
const scope = `skadvtext ${source.dataset.scope} `; // that of the file's name, whatever the filter
const prefix = `${scope}${source.dataset.filter} `;
const marks = new Map();
const typed = new Map(); // the names that were changed, which are no marks
// Decisions on a sample show the whole traffic only if hardly any text was skipped.
const MOST_SKIPPED = 0.1;
let isKept = true;

function isNew(id) {
  return marks.has(id) && !(Date.parse(earlier.get(id)?.time) >= Date.parse(marks.get(id).time));
}

// Returns this page's mark, or else what an earlier file or the guard knows of the text.
function decisionOn({ id, stop }) {
  if (isNew(id)) return marks.get(id);
  const known = { stop, ...earlier.get(id), isOwn: true };
  return typeof known.stop === "boolean" ? known : null;
}

function store(id, mark) {
  if (mark) marks.set(id, mark);
  else marks.delete(id);
  try {
    if (mark) localStorage.setItem(prefix + id, JSON.stringify(mark));
    else localStorage.removeItem(prefix + id);
  } catch {
    isKept = false; // some browsers keep nothing for a local file
  }
}

// Returns the names that a moderator chose for a text, or undefined if they are the suggested ones.
function namesOf(record) {
  return decisionOn(record)?.names ?? typed.get(record.id);
}

function keepNames(id, names) {
  typed.set(id, names);
  try {
    localStorage.setItem(`names ${prefix}${id}`, JSON.stringify(names));
  } catch {} // they last as long as the page
}

// Returns the marks on these texts that another page of this file's name has not downloaded.
function foreignMarks() {
  const found = new Map();
  try {
    for (const key of Object.keys(localStorage)) {
      const id = key.split(" ").pop();
      if (!key.startsWith(scope) || key.startsWith(prefix) || !listed.has(id) || marks.has(id)) continue;
      const mark = JSON.parse(localStorage.getItem(key));
      if (!mark.isDownloaded) found.set(id, mark);
    }
  } catch {}
  return found;
}

function setMarks(changes) {
  const time = new Date().toISOString();
  for (const [id, mark] of changes) store(id, mark && { ...mark, time, isDownloaded: false });
}

// Reads one stored mark again, or all. Returns their texts' ids.
function readMarks(key) {
  const ids = key ? [key.replace(prefix, "")].filter((id) => listed.has(id)) : [...listed];
  try {
    for (const id of ids) {
      const mark = JSON.parse(localStorage.getItem(prefix + id));
      if (mark) marks.set(id, mark);
      else if (key) marks.delete(id);
      const names = JSON.parse(localStorage.getItem(`names ${prefix}${id}`));
      if (names) typed.set(id, names);
    }
  } catch {
    isKept = false;
  }
  return ids;
}

// Returns the ids in the longest start of the sample that has few gaps.
function decidedInOrder() {
  let [n, end] = [0, 0];
  sample.forEach((record, at) => {
    if (decisionOn(record) && ++n >= (1 - MOST_SKIPPED) * (at + 1)) end = at + 1;
  });
  return new Set(sample.slice(0, end).map((record) => record.id));
}

function hasSkippedMany() {
  const counted = decidedInOrder();
  return sample.some((record) => decisionOn(record) && !counted.has(record.id));
}

function nNotDownloaded() {
  return [...marks].filter(([id, mark]) => isNew(id) && !mark.isDownloaded).length;
}

// Returns the earlier decisions and the new ones, one line for each text.
function takeLines(verdicts) {
  const [lines, counted] = [new Map(earlier), decidedInOrder()];
  for (const { id, row, text, first, second, columns } of records.filter(Boolean).reverse()) {
    if (!isNew(id)) continue;
    const { stop, time, names } = marks.get(id);
    const decision = stop === verdicts.get(id) ? "right" : stop ? "missed" : "cleared";
    const drawn = [counted.has(id) && { sample: true, draw: source.dataset.draw }, marks.get(id), earlier.get(id)];
    const { sample = false, draw } = drawn.find((one) => one?.sample) ?? {};
    lines.set(id, { row, decision, text, first, second, stop, sample, time, names, columns, draw });
    store(id, { ...marks.get(id), sample, draw, isDownloaded: true });
  }
  return [...lines.values()].map((line) => `${JSON.stringify(line)}\n`);
}

function keepPlace(place) {
  try {
    sessionStorage.setItem(`skadvtext ${source.dataset.key}`, JSON.stringify(place));
  } catch {}
}

function keptPlace() {
  try {
    return JSON.parse(sessionStorage.getItem(`skadvtext ${source.dataset.key}`));
  } catch {
    return null;
  }
}

addEventListener("beforeunload", (event) => {
  if (!isKept && nNotDownloaded()) event.preventDefault();
});
readMarks();
