// Which rows the controls let through, and in what order.

const chosenPhrases = new Map();
const columnControls = new Map();
const MOST_OPTIONS = 300;

/** Ignore case, accents, the shape of quotation marks and the kind of space. */
function fold(text) {
  const bare = text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  return bare.replace(/[‘’]/g, "'").replace(/[“”]/g, '"').replace(/\s{2,}|[^\S ]/g, " ");
}

function addColumnControls() {
  for (const column of data.columns.filter((column) => column.name !== data.timeline?.column)) {
    let control = element("input", { type: "search", placeholder: "contains" });
    if (column.name !== "id" && column.values.length <= MOST_OPTIONS) {
      const options = column.values.map((value, code) => new Option(value || "(empty)", code));
      options.sort((a, b) => a.text.localeCompare(b.text, "en", { numeric: true }));
      control = element("select", {}, new Option("All", ""), ...options);
    }
    control.ariaLabel = column.name;
    columnControls.set(column, control);
    byId("columns").append(element("label", {}, column.name, control));
  }
}

let foldedTexts;
function searchTest(query) {
  const found = fold(query).matchAll(/"([^"]+)"|[^\s"]+/g);
  const terms = Array.from(found, (match) => match[1] ?? match[0]);
  foldedTexts ??= data.texts.map(fold);
  return (row) => terms.every((term) => foldedTexts[data.text[row]].includes(term));
}

function columnTest({ values, codes }, { tagName, value }) {
  if (tagName === "SELECT") return (row) => codes[row] === Number(value);
  const wanted = fold(value);
  const passes = values.map((each) => fold(each).includes(wanted));
  return (row) => passes[codes[row]];
}

/** The filters in use, as a Map from the control or chart that owns each to its test of a row. */
function activeTests() {
  const tests = new Map();
  const [query, lowest, highest, since, until, marked] = [
    "search", "lowest", "highest", "since", "until", "marked",
  ].map((id) => byId(id)?.value.trim());
  if (query) tests.set("search", searchTest(query));
  if (lowest || highest) {
    const [low, high] = [Number(lowest), Number(highest || 1)];
    tests.set("histogram", (row) => low <= data.probability[row] && data.probability[row] <= high);
  }
  if (since || until) {
    const { days, day } = data.timeline;
    const passes = days.map((each) => each && each >= since && each <= (until || each));
    tests.set("timeline", (row) => passes[day[row]]);
  }
  if (marked) tests.set("marked", (row) => (markOf(row) ?? "none") === marked);
  for (const [role, phrase] of chosenPhrases) {
    tests.set(role, (row) => data.phrases[role][row] === phrase);
  }
  for (const [column, control] of columnControls) {
    if (control.value) tests.set(control, columnTest(column, control));
  }
  return tests;
}

/** A chart ignores its own filter, so that it still shows what else could be chosen. */
function rowsPassing(tests, ignored) {
  let rows = allRows;
  for (const [owner, test] of tests) if (owner !== ignored) rows = rows.filter(test);
  return rows;
}

const lots = data.texts.map(Math.random);
const ORDERS = {
  scanned: (a, b) => a - b,
  highest: (a, b) => data.probability[b] - data.probability[a],
  lowest: (a, b) => data.probability[a] - data.probability[b],
  shuffled: (a, b) => lots[data.text[a]] - lots[data.text[b]],
};

function clearFilters() {
  chosenPhrases.clear();
  for (const control of document.querySelectorAll("main input, main select:not(#order)")) {
    control.value = "";
  }
}
