// The list. A card is one sentence of one document, written out once for each of its claims.

const CARDS_AT_ONCE = 50;
let listed = [];
let drawn = 0;

function reading(row) {
  const spans = runsOf(row).map(({ text, roles, opens }) => {
    if (!roles.length) return text;
    const span = element("span", { className: roles.join(" "), title: roles.join(", ") }, text);
    span.dataset.opens = opens.join(" ");
    return span;
  });
  return element("p", {}, ...spans);
}

function card(rows) {
  const [row] = rows;
  const made = byId("card").content.firstElementChild.cloneNode(true);
  made.dataset.key = markKey(row);
  made.querySelector(".readings").append(...rows.map(reading));
  made.querySelector(".probability b").append(data.probability[row].toFixed(3));
  made.querySelector(".meter").style.setProperty("--share", data.probability[row]);
  for (const { name, values, codes } of data.columns) {
    const value = values[codes[row]];
    const shown = name === "id" ? `id ${value}` : value;
    if (value) made.querySelector(".fields").append(element("span", { title: name }, shown));
  }
  return made;
}

function listRows(rows) {
  [listed, drawn] = [rows, 0];
  byId("cards").replaceChildren();
  byId("nothing").hidden = rows.length > 0;
  drawMore();
}

function drawMore() {
  for (let cards = 0; cards < CARDS_AT_ONCE && drawn < listed.length; cards++) {
    const rows = [listed[drawn++]];
    while (data.card[listed[drawn]] === data.card[rows[0]]) rows.push(listed[drawn++]);
    byId("cards").append(card(rows));
  }
  byId("more").hidden = drawn === listed.length;
  paintMarks();
}

function paintMarks() {
  for (const each of byId("cards").children) {
    each.dataset.mark = marks.get(Number(each.dataset.key)) ?? "";
    for (const button of each.querySelectorAll("button")) {
      button.ariaPressed = String(button.value === each.dataset.mark);
    }
  }
  const ones = [...marks.values()].filter((mark) => mark === "1").length;
  const [yes, no] = data.answers.map((answer) => answer.toLowerCase());
  const tally = `${thousands(ones)} ${yes}, ${thousands(marks.size - ones)} ${no}`;
  byId("tally").textContent = marks.size ? tally : "No marks yet";
  byId("download").disabled = !marks.size;
  byId("forget").hidden = !marks.size;
}

function onCardClick({ target }) {
  if (!target.matches("button")) return;
  const { key, mark } = target.closest(".card").dataset;
  setMark(Number(key), target.value === mark ? null : target.value);
  paintMarks();
}

function onCardKey({ target, key, ctrlKey, metaKey, altKey, repeat }) {
  if (!["1", "0"].includes(key) || ctrlKey || metaKey || altKey || repeat) return;
  const current = target.closest(".card");
  setMark(Number(current.dataset.key), key);
  paintMarks();
  if (!current.nextElementSibling) drawMore();
  current.nextElementSibling?.focus();
}
