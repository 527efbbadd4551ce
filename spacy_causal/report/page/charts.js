// The histogram, the timeline and the rankings. Every bar is a button that filters.

const RANKED = 30;

function countBy(rows, size, placeOf) {
  const counts = new Uint32Array(size);
  for (const row of rows) {
    const place = placeOf(row);
    if (place !== null) counts[place]++;
  }
  return counts;
}

/** Build a bar chart whose bins {label, first, last} set two inputs. Returns its painter. */
function barChart(id, [from, to], bins, ticks, binOf, onChange) {
  const part = (name) => byId(id).querySelector(name);
  const bars = bins.map(({ first, last }) => {
    const onclick = () => {
      const again = from.value === first && to.value === last;
      [from.value, to.value] = again ? ["", ""] : [first, last];
      onChange();
    };
    return element("button", { type: "button", onclick });
  });
  part(".bars").append(...bars);
  part(".axis").append(...ticks.map((textContent) => element("span", { textContent })));
  const before = from.type === "number" ? (a, b) => Number(a) < Number(b) : (a, b) => a < b;

  return (rows) => {
    const counts = countBy(rows, bins.length, binOf);
    const peak = Math.max(1, ...counts);
    part(".peak").textContent = thousands(peak);
    bins.forEach(({ label, first, last }, bin) => {
      const bar = bars[bin];
      const outside = (from.value && before(last, from.value)) || (to.value && before(to.value, first));
      bar.title = `${label}: ${counted(counts[bin])}`;
      bar.disabled = !counts[bin];
      bar.classList.toggle("outside", Boolean(outside));
      bar.style.setProperty("--share", counts[bin] / peak);
    });
  };
}

function histogram(onChange) {
  const { bins, ticks, bin } = data.histogram;
  const inputs = [byId("lowest"), byId("highest")];
  return barChart("histogram", inputs, bins, ticks, (row) => bin[row], onChange);
}

function timeline(onChange) {
  const { bins, ticks, bin, day } = data.timeline;
  const inputs = [byId("since"), byId("until")];
  return barChart("timeline", inputs, bins, ticks, (row) => bin[day[row]], onChange);
}

/** A phrase is known by the first row that has it. */
function ranking(role, onChange) {
  const list = byId(`${role}s`).querySelector("ol");

  function entry(phrase, count, peak) {
    const chosen = chosenPhrases.get(role) === phrase;
    const title = phraseOf(phrase, role);
    const onclick = () => {
      if (chosen) chosenPhrases.delete(role);
      else chosenPhrases.set(role, phrase);
      onChange();
      list.querySelector(`[value="${phrase}"]`)?.focus({ preventScroll: true });
      byId("count").scrollIntoView({ block: "nearest" });
    };
    const button = element(
      "button",
      { type: "button", value: phrase, title, onclick, ariaPressed: String(chosen) },
      element("span", {}, title),
      element("b", {}, thousands(count)),
    );
    button.style.setProperty("--share", count / peak);
    return element("li", {}, button);
  }

  return (rows) => {
    const counts = countBy(rows, allRows.length, (row) => data.phrases[role][row]);
    const found = allRows.filter((phrase) => counts[phrase]);
    const top = found.sort((a, b) => counts[b] - counts[a]).slice(0, RANKED);
    list.replaceChildren(...top.map((phrase) => entry(phrase, counts[phrase], counts[top[0]])));
  };
}
