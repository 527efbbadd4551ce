// Marks: "1" or "0" for each sentence, however many rows repeat it.
// Each has its own entry in localStorage, so two tabs never overwrite each other's work.

const marks = new Map();
const markPrefix = `spacy-causal:1:${data.digest}:`;
const markKey = (row) => data.sameText[data.text[row]];
const markOf = (row) => marks.get(markKey(row));

function withStorage(use) {
  try {
    use(localStorage);
  } catch {
    byId("unsaved").hidden = false;
  }
}

function takeEntry(name, mark) {
  if (!name?.startsWith(markPrefix)) return;
  const key = Number(name.slice(markPrefix.length));
  if (mark) marks.set(key, mark);
  else marks.delete(key);
}

function loadMarks() {
  withStorage((storage) => Object.entries(storage).forEach((entry) => takeEntry(...entry)));
}

function setMark(key, mark) {
  const name = markPrefix + key;
  takeEntry(name, mark);
  withStorage((storage) => (mark ? storage.setItem(name, mark) : storage.removeItem(name)));
}

function downloadMarks() {
  const lines = [...marks]
    .sort(([a], [b]) => a - b)
    .map(([key, mark]) => `"${(data.cells[key] ?? data.texts[key]).replaceAll('"', '""')}",${mark}`);
  // Without the byte-order mark, Excel does not take the file for UTF-8.
  const csv = ["\ufefftext,label", ...lines, ""].join("\r\n");
  const href = URL.createObjectURL(new Blob([csv], { type: "text/csv" }));
  element("a", { href, download: "marks.csv" }).click();
}
