// Mark the report's verdicts right or wrong. marks.js keeps the marks, and this file shows them.

const rows = [...document.querySelectorAll("tr.flagged, tr.passed, tr.blocked")];
const recordOf = new Map(rows.map((row, at) => [row, records[at]])); // null if it can't be marked
const rowsOf = Map.groupBy(rows.filter((row) => recordOf.get(row)), (row) => recordOf.get(row).id);
const toolbar = document.querySelector(".toolbar");
const undone = [];
const strays = foreignMarks();
const folds = [...document.querySelectorAll(".queue details:not(.more)")];
let current = null;
let openBeforeSearch = null;
let isFinished = false;

const isStopped = (row) => !row.matches(".passed");
const decisionOf = (row) => recordOf.get(row) && decisionOn(recordOf.get(row));
const copiesOf = (row) => (row.nextElementSibling?.matches(".copies") ? row.nextElementSibling : null);
const listedCopies = (row) => [...(copiesOf(row)?.querySelectorAll("tr:not([hidden])") ?? [])].filter((one) => recordOf.get(one));
// A group's first row may have been decided by itself, as one of the sample.
const isDone = (row) => decisionOf(row) && listedCopies(row).every(decisionOf);
const isShown = (row) => !row.closest("details:not([open]), [hidden]");

function isInView(row) {
  const { top, bottom } = row.getBoundingClientRect();
  return isShown(row) && bottom > toolbar.getBoundingClientRect().bottom + 12 && top < innerHeight - 12;
}

function showRow(row) {
  const decision = decisionOf(row);
  const pressed = decision && (decision.stop === isStopped(row) ? "right" : "wrong");
  for (const button of row.querySelectorAll("button")) {
    button.setAttribute("aria-pressed", button.value === pressed);
  }
  const names = row.querySelector(".teaches input");
  if (!names) return;
  const chosen = namesOf(recordOf.get(row));
  names.parentElement.hidden = decision ? !decision.stop : !(names.defaultValue || chosen);
  if (names !== document.activeElement) names.value = chosen?.join(", ") ?? names.defaultValue;
}

function showExceptions(copies) {
  const first = decisionOf(copies.previousElementSibling);
  const own = [...copies.querySelectorAll("tr")].map(decisionOf);
  const n = own.filter((one) => one && one.stop !== first?.stop).length;
  const nOpen = first ? own.filter((one) => one === null).length : 0;
  const notes = [n && `, ${n} marked ${first ? "otherwise" : "singly"}`, nOpen && `, ${nOpen} undecided`];
  copies.querySelector(".exceptions").textContent = notes.filter(Boolean).join("");
}

function showProgress() {
  const parts = [...document.querySelectorAll("details[data-progress]")].map((section) => {
    const own = [...section.querySelectorAll("tr")].filter((row) => recordOf.get(row));
    return `${section.dataset.progress}: ${own.filter(decisionOf).length} of ${own.length} done.`;
  });
  const unsaved = nNotDownloaded();
  document.getElementById("tally").textContent = [...parts, unsaved ? `${unsaved} to download.` : ""].join(" ").trim();
  const foreign = document.getElementById("foreign");
  const nForeign = [...strays.keys()].filter((id) => !marks.has(id)).length;
  foreign.hidden = !nForeign;
  foreign.firstChild.textContent = `This browser has marks on ${nForeign} of these texts that were never downloaded.`;
  document.getElementById("skipped").hidden = !hasSkippedMany();
  document.getElementById("download").disabled = !marks.size && !earlier.size;
}

function show(ids) {
  const changed = ids.flatMap((id) => rowsOf.get(id) ?? []);
  changed.forEach(showRow);
  for (const copies of new Set(changed.map((row) => copiesOf(row) ?? row.closest(".copies")))) {
    if (copies) showExceptions(copies);
  }
  showProgress();
}

function change(row, changes) {
  if (!changes.size) return;
  undone.push({ row, before: new Map([...changes.keys()].map((id) => [id, marks.get(id)])) });
  setMarks(changes);
  show([...changes.keys()]);
}

// A group's mark leaves alone the copies that were decided by themselves, or that a search hides.
function decide(row, stop, isAlone) {
  const changes = new Map();
  const mark = (one, isOwn) => {
    const record = recordOf.get(one);
    const names = namesOf(record) ?? (recordOf.get(row) && namesOf(recordOf.get(row))) ?? undefined;
    changes.set(record.id, stop === null ? undefined : { stop, isOwn, names });
  };
  for (const copy of isAlone ? [] : listedCopies(row)) {
    if (decisionOf(copy)?.isOwn !== true) mark(copy, false);
  }
  if (recordOf.get(row)) mark(row, true);
  change(row, changes);
}

// A name makes no mark. It passes to the group's copies, unless they have names of their own.
function rename(row, names) {
  const before = String(namesOf(recordOf.get(row)));
  const copies = rowsOf.get(recordOf.get(row).id).flatMap(listedCopies).map((copy) => recordOf.get(copy));
  const alike = copies.filter((copy) => !namesOf(copy) || String(namesOf(copy)) === before);
  const changes = new Map();
  for (const record of [...alike, recordOf.get(row)]) {
    keepNames(record.id, names);
    if (decisionOn(record)?.stop) changes.set(record.id, { ...decisionOn(record), names });
  }
  change(row, changes);
  show([...alike, recordOf.get(row)].map((record) => record.id));
}

function undo() {
  const last = undone.pop();
  if (!last) return;
  setMarks(last.before);
  show([...last.before.keys()]);
  for (let up = last.row; (up = up.parentElement?.closest("details")); ) up.open = true;
  goTo(last.row);
}

function select(row) {
  current?.classList.remove("current");
  (current = row).classList.add("current");
}

function goTo(row) {
  select(row);
  row.tabIndex = -1;
  row.focus({ preventScroll: true });
  row.scrollIntoView({ block: "nearest" });
}

function followView() {
  const row = current && isInView(current) ? current : rows.find(isInView);
  if (row) select(row);
  return row;
}

function move(step, isWanted = isShown) {
  let at = rows.indexOf(current) + step;
  while (rows[at] && !isWanted(rows[at])) at += step;
  if (rows[at]) goTo(rows[at]);
  return rows[at];
}

function decideAndMove(isRight, isAlone) {
  const row = followView();
  if (!row || isFinished) return;
  decide(row, isRight === isStopped(row), isAlone);
  // At the end, one key too many must not change the last mark.
  isFinished = !move(1, (one) => isShown(one) && recordOf.get(one) && !isDone(one));
}

const plainly = (text) => text.normalize("NFKC").toLowerCase();

// Returns what the sender and the user wrote, and none of the page's own words.
function searchedIn(row) {
  const { text, first, second, folded } = recordOf.get(row) ?? {};
  const parts = row.querySelectorAll(recordOf.get(row) ? ".repaired, .columns bdi" : ".written, .columns bdi");
  const shown = [...parts].map((part) => {
    const copy = part.cloneNode(true);
    copy.querySelectorAll("summary, .gap, .field").forEach((own) => own.remove());
    return copy.textContent;
  });
  return plainly([text, first, second, folded, row.querySelector(".teaches input")?.value, ...shown].join(" "));
}

function filter() {
  const words = plainly(document.getElementById("search").value).split(/\s+/).filter(Boolean);
  const wanted = document.getElementById("filter").value;
  for (const row of rows) {
    const content = words.length ? searchedIn(row) : "";
    const state = decisionOf(row) ? (decisionOf(row).stop ? "stop" : "pass") : "undecided";
    row.hidden = !words.every((word) => content.includes(word)) || Boolean(wanted && wanted !== state);
  }
  document.getElementById("nothing").hidden = rows.some((row) => !row.hidden);
  if (words.length || wanted) {
    openBeforeSearch ??= folds.map((fold) => fold.open);
    for (const fold of folds) fold.open = Boolean(fold.querySelector("td.text:not([hidden] *)"));
  } else {
    openBeforeSearch?.forEach((isOpen, at) => (folds[at].open = isOpen));
    openBeforeSearch = null;
  }
  for (const copies of document.querySelectorAll(".copies")) {
    copies.style.display = copies.querySelector("tr:not([hidden])") ? "" : "none";
  }
  isFinished = false;
  followView();
}

function download() {
  if (!marks.size && !earlier.size) return;
  const link = document.createElement("a");
  const verdicts = new Map([...rowsOf].map(([id, [row]]) => [id, isStopped(row)]));
  link.href = URL.createObjectURL(new Blob(takeLines(verdicts), { type: "application/jsonl" }));
  link.download = source.dataset.file;
  link.click();
  showProgress();
}

function step(by) {
  isFinished = false;
  if (current && isInView(current)) move(by);
  else if (!followView()) move(by);
}

const moves = { j: 1, k: -1, arrowdown: 1, arrowup: -1 };
const actions = {
  r: (event) => decideAndMove(true, event.shiftKey),
  w: (event) => decideAndMove(false, event.shiftKey),
  u: () => ((isFinished = false), undo()),
  o: () => followView() && copiesOf(current)?.querySelector("details").toggleAttribute("open"),
  d: download,
  "/": () => document.getElementById("search").focus(),
};

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input, select")) {
    if (["Enter", "Escape"].includes(event.key)) event.target.blur();
    return;
  }
  // On a layout without Latin letters, go by the key's place.
  const name = (/^[ -~]+$/.test(event.key) ? event.key : event.code.replace("Key", "")).toLowerCase();
  if (!Object.hasOwn(moves, name) && !Object.hasOwn(actions, name)) return;
  event.preventDefault();
  if (moves[name]) step(moves[name]);
  else if (!event.repeat) actions[name](event);
});

document.addEventListener("click", (event) => {
  const row = event.target.closest("tr");
  if (!recordOf.has(row)) return;
  select(row);
  isFinished = false;
  const button = event.target.closest("button");
  if (!button || event.detail > 1) return;
  const isWhole = event.shiftKey || isDone(row);
  const isTakenBack = button.ariaPressed === "true" && isWhole && marks.has(recordOf.get(row).id);
  decide(row, isTakenBack ? null : (button.value === "right") === isStopped(row), event.shiftKey);
});

document.addEventListener("input", (event) => {
  const row = event.target.closest(".teaches")?.closest("tr");
  if (!row) return filter();
  rename(row, event.target.value.split(",").map((name) => name.trim()).filter(Boolean));
});

document.addEventListener("focusin", (event) => {
  if (recordOf.has(event.target.closest("tr"))) select(event.target.closest("tr"));
});
document.getElementById("download").addEventListener("click", download);
document.getElementById("adopt").addEventListener("click", () => {
  const taken = [...strays].filter(([id]) => !marks.has(id));
  change(current, new Map(taken.map(([id, { stop, isOwn, names }]) => [id, { stop, isOwn, names }])));
});
addEventListener("scrollend", followView);
addEventListener("storage", (event) => show(readMarks(event.key)));

addEventListener("pagehide", () => {
  keepPlace({ at: rows.indexOf(current), open: openBeforeSearch ?? folds.map((fold) => fold.open) });
});

show([...rowsOf.keys()]);
const place = keptPlace();
place?.open.forEach((isOpen, at) => (folds[at].open = isOpen));
history.scrollRestoration = "manual";
const first = rows[place?.at] ?? rows.find((row) => isShown(row) && !isDone(row)) ?? rows[0];
if (first) (first === rows[0] ? select : goTo)(first);
