// Connects the controls to the charts and the list.

const painters = new Map([["histogram", histogram(refresh)]]);
if (data.timeline) painters.set("timeline", timeline(refresh));
for (const role of Object.keys(data.phrases)) painters.set(role, ranking(role, refresh));

function chip([role, phrase]) {
  const onclick = () => {
    chosenPhrases.delete(role);
    refresh();
  };
  return element("button", { type: "button", onclick }, `${role}: ${phraseOf(phrase, role)}`);
}

function refresh() {
  const tests = activeTests();
  const rows = rowsPassing(tests);
  for (const [owner, paint] of painters) paint(tests.has(owner) ? rowsPassing(tests, owner) : rows);
  byId("count").textContent = (tests.size ? `${thousands(rows.length)} of ` : "") + counted(allRows.length);
  byId("chips").replaceChildren(...Array.from(chosenPhrases, chip));
  byId("reset").hidden = !tests.size;
  listRows([...rows].sort(ORDERS[byId("order").value]));
}

document.querySelector("main").addEventListener("input", refresh);
byId("cards").addEventListener("click", onCardClick);
byId("cards").addEventListener("keydown", onCardKey);
byId("more").addEventListener("click", drawMore);
byId("download").addEventListener("click", downloadMarks);
byId("reset").addEventListener("click", () => {
  clearFilters();
  refresh();
});
byId("forget").addEventListener("click", () => {
  if (!confirm("Clear every mark on this page?")) return;
  for (const key of [...marks.keys()]) setMark(key, null);
  refresh();
});
addEventListener("storage", ({ key, newValue }) => {
  takeEntry(key, newValue);
  paintMarks();
});

const wide = matchMedia("(min-width: 60rem)");
wide.onchange = () => document.querySelectorAll(".ranking").forEach((each) => (each.open = wide.matches));
wide.onchange();
addColumnControls();
// Or the Back button would refill the controls and leave the list as it is.
for (const control of document.querySelectorAll("input, select")) control.autocomplete = "off";
loadMarks();
refresh();
