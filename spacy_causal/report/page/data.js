// The table that payload.py wrote. A row is a claim, or a sentence where the scan gave sentences.
// Its text reaches the page only through textContent and attributes, never as markup.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const allRows = Array.from(data.probability.keys());
const thousands = (number) => number.toLocaleString("en");
const counted = (number) => `${thousands(number)} ${data.noun}${number === 1 ? "" : "s"}`;

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** The sentence of a row, as stretches of {text, roles, opens}. */
function runsOf(row) {
  // Python counts code points, and a string's own indices count UTF-16 units.
  const characters = Array.from(data.texts[data.text[row]]);
  const flat = data.runs[row];
  const runs = [];
  for (let i = 0, start = 0; i < flat.length; start += flat[i], i += 2) {
    const [roles, opens] = data.styles[flat[i + 1]];
    runs.push({ text: characters.slice(start, start + flat[i]).join(""), roles, opens });
  }
  return runs;
}

function phraseOf(row, role) {
  const runs = runsOf(row).filter((run) => run.roles.includes(role));
  return runs.map((run) => run.text).join("");
}
