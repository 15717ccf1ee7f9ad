// Mark the report's verdicts right or wrong, and download the marks as JSON Lines.
"use strict";

const source = document.getElementById("records");
const records = JSON.parse(source.textContent); // one for each row, or null if it can't be marked
const rows = [...document.querySelectorAll("tr.flagged, tr.passed, tr.blocked")];
const places = new Map(rows.map((row, at) => [row, at]));
const storageKey = `skadvtext ${source.dataset.key}`;
const marks = new Map();
let current = 0;
let isKept = true;

function decisionOn(at) {
  if (marks.get(at) === "right") return "right";
  return rows[at].classList.contains("passed") ? "missed" : "cleared";
}

function setMark(at, mark) {
  if (!records[at]) return;
  if (mark) marks.set(at, mark);
  else marks.delete(at);
  for (const button of rows[at].querySelectorAll("button")) {
    button.setAttribute("aria-pressed", button.value === mark);
  }
}

function showTally() {
  const counts = { right: 0, cleared: 0, missed: 0 };
  for (const at of marks.keys()) counts[decisionOn(at)] += 1;
  const parts = Object.entries(counts).map(([name, n]) => `${n.toLocaleString("en")} ${name}`);
  document.getElementById("tally").textContent = `Marked: ${parts.join(", ")}`;
  document.getElementById("download").disabled = !marks.size;
}

function copiesOf(row) {
  return row.nextElementSibling?.matches(".copies") ? row.nextElementSibling : null;
}

function decide(at, mark, isAlone) {
  const copies = isAlone ? null : copiesOf(rows[at]);
  setMark(at, mark);
  for (const row of copies?.querySelectorAll("tr") ?? []) setMark(places.get(row), mark);
  showTally();
  try {
    localStorage.setItem(storageKey, JSON.stringify([...marks]));
    isKept = true;
  } catch {
    isKept = false;
  }
}

function select(at) {
  rows[current].classList.remove("current");
  rows[(current = at)].classList.add("current");
}

function isShown(at) {
  return !rows[at].closest("details:not([open])");
}

function move(step, from = current) {
  let at = from + step;
  while (rows[at] && !isShown(at)) at += step;
  if (!rows[at]) return;
  select(at);
  rows[at].tabIndex = -1;
  rows[at].focus({ preventScroll: true });
  rows[at].scrollIntoView({ block: "nearest" });
}

function decideAndMove(mark, isAlone) {
  if (!isShown(current)) return; // never mark what can't be seen
  decide(current, mark, isAlone);
  const covered = isAlone ? null : copiesOf(rows[current])?.querySelectorAll("tr");
  move(1, current + (covered?.length ?? 0));
}

function toggleCopies() {
  const details = copiesOf(rows[current])?.querySelector("details");
  if (details) details.open = !details.open;
}

function download() {
  if (!marks.size) return;
  const lines = [...marks.keys()].map((at) => {
    const { row, columns, ...texts } = records[at];
    return `${JSON.stringify({ row, decision: decisionOn(at), ...texts, columns })}\n`;
  });
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(lines, { type: "application/jsonl" }));
  link.download = "decisions.jsonl";
  link.click();
  isKept = true;
}

const actions = {
  j: () => move(1),
  k: () => move(-1),
  arrowdown: () => move(1),
  arrowup: () => move(-1),
  r: (event) => decideAndMove("right", event.shiftKey),
  w: (event) => decideAndMove("wrong", event.shiftKey),
  u: (event) => isShown(current) && decide(current, null, event.shiftKey),
  o: toggleCopies,
  d: download,
};

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || !rows.length) return;
  // On a layout without Latin letters, go by the key's place.
  const name = /^[ -~]+$/.test(event.key) ? event.key : event.code.replace("Key", "");
  const action = actions[name.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  action(event);
});

document.addEventListener("click", (event) => {
  const at = places.get(event.target.closest("tr"));
  if (at === undefined) return;
  select(at);
  const mark = event.target.closest("button")?.value;
  if (mark) decide(at, marks.get(at) === mark ? null : mark, event.shiftKey);
});

document.addEventListener("focusin", (event) => {
  const at = places.get(event.target.closest("tr"));
  if (at !== undefined) select(at);
});

document.getElementById("download").addEventListener("click", download);
addEventListener("beforeunload", (event) => {
  if (!isKept && marks.size) event.preventDefault();
});

try {
  for (const [at, mark] of JSON.parse(localStorage.getItem(storageKey)) ?? []) setMark(at, mark);
} catch {
  // Some browsers keep nothing for a local file. Leaving with marks then asks first.
}
showTally();
if (rows.length) select(0);
