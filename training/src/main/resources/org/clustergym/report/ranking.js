// The table, which the reader can sort and choose the columns of. What is saved is the sheet that is shown.

/** By a column's key. */
const MEANINGS = [
  [/^rank$/, "The rank by the chosen measure. “=” marks a tie. Reference lines, and entries that break a limit, have none."],
  [/^mean$/, "The mean over the episodes and any training seeds, with its interval. In a pool it is the ratio to the baseline's mean."],
  [/^over_logs$/, "The same ratio. Its interval also covers the choice of the logs, so it says what to expect of others like them."],
  [/^iqm$/, "The mean of the middle half of the episodes, which the few worst cannot move."],
  [/^difference$/, "The mean less the baseline's, on the same episodes. A lead counts only if its interval leaves out zero."],
  [/^improvement$/, "The chance of beating the baseline in an episode. A draw counts half."],
  [/^gap_closed/, "How far the entry's mean score has come from the best heuristic's, at 0, to the bound that no policy can beat, at 100."],
  [/^unplaceable$/, "Tasks or jobs that the cluster could never run."],
  [/^mean_wait/, "The mean time from arrival to start."],
  [/^p50_wait/, "The median wait."],
  [/^p99_wait/, "The wait that 99% of an episode's tasks or jobs stay within."],
  [/^size_weighted_wait/, "The mean wait, with large tasks counting for more. It rises when a policy starves them."],
  [/^max_wait/, "An episode's longest wait."],
  [/^energy/, "The energy that the machines drew in an episode."],
  [/^utilisation/, "The share that is allocated, over time."],
  [/^stranded/, "The share that is free, but that the lack of another resource makes useless."],
  [/^evictions$/, "Running tasks that were stopped, and had to start over."],
  [/^fairness$/, "Jain's index over the queues' shares: 100% is fair."],
  [/^late/, "The mean time by which jobs missed their deadline."],
  [/decision$/, "The time that the policy takes to decide, on the machine that made this page."],
];

function meaningOf(key) {
  return MEANINGS.find(([pattern]) => pattern.test(key))?.[1] ?? "";
}

/** Draws means and their intervals. Waits span orders of magnitude, so where lower is better the scale is logarithmic. */
function bars(view) {
  const scale = view.higher_is_better ? (value) => value : Math.asinh;
  const least = Math.min(...view.means.map((mean) => scale(mean.low ?? mean.value)));
  const span = Math.max(...view.means.map((mean) => scale(mean.high ?? mean.value))) - least || 1;
  const at = (value) => 4 + (92 * (scale(value) - least)) / span;
  return (mean) =>
    element(
      "div",
      { className: "bar", ariaHidden: "true" },
      element("span", { className: "range", style: `left:${at(mean.low ?? mean.value)}%;right:${100 - at(mean.high ?? mean.value)}%` }),
      element("span", { className: "point", style: `left:${at(mean.value)}%` }),
    );
}

/** Empty cells come last either way. */
function compareCells(a, b, sign) {
  if (!a.text || !b.text) return !a.text - !b.text;
  return sign * (a.order === null ? a.text.localeCompare(b.text, "en") : a.order - b.order);
}

/** The view's sheet with the reader's columns and order. A sort is a column's key, after "-" if it descends. */
function shownSheet(view) {
  const { columns, lines } = view.sheet;
  const keys = chosen.get("columns")?.split(",");
  const isShown = (column, i) => i < LEADING_COLUMNS || (keys ? keys.includes(column.key) || keys.includes("all") : column.chosen);
  const kept = columns.flatMap((column, i) => (isShown(column, i) ? [i] : []));
  const sort = [chosen.get("sort"), "rank"].find((each) => kept.some((i) => [columns[i].key, `-${columns[i].key}`].includes(each)));
  const by = columns.findIndex(({ key }) => [key, `-${key}`].includes(sort));
  const sign = sort === columns[by].key ? 1 : -1;
  const sorted = lines.map((line, i) => ({ ...line, mean: view.means[i] })).sort((a, b) => compareCells(a.cells[by], b.cells[by], sign));
  return { ...view.sheet, sort, columns: kept.map((i) => columns[i]), lines: sorted.map((line) => ({ ...line, cells: kept.map((i) => line.cells[i]) })) };
}

function fillTable(view, sheet, redraw) {
  const heading = ({ key, title }, i) => {
    const onclick = () => {
      remember("sort", sheet.sort === key ? `-${key}` : key);
      redraw();
      byId("ranking").querySelectorAll("th button")[i].focus();
    };
    const ariaSort = sheet.sort === key ? "ascending" : sheet.sort === `-${key}` ? "descending" : "none";
    return element("th", { scope: "col", ariaSort, title: meaningOf(key) }, element("button", { onclick }, title));
  };
  const bar = bars(view);
  const cell = (line, { text, note }, i) => {
    const figures = element("div", {}, text, ...(note ? [element("small", {}, note)] : []));
    return element("td", {}, sheet.columns[i].key === "mean" ? element("div", { className: "barred" }, bar(line.mean), figures) : figures);
  };
  const row = (line) => element("tr", { className: line.kind }, ...line.cells.map((each, i) => cell(line, each, i)));
  byId("ranking").replaceChildren(element("thead", {}, element("tr", {}, ...sheet.columns.map(heading))), element("tbody", {}, ...sheet.lines.map(row)));
}

function fillColumnChoices(view, sheet, redraw) {
  const shown = sheet.columns.slice(LEADING_COLUMNS).map(({ key }) => key);
  const box = ({ key, title }, i) => {
    const onchange = () => {
      remember("columns", shown.includes(key) ? shown.filter((each) => each !== key) : [...shown, key]);
      redraw();
      byId("columns").querySelectorAll("input")[i].focus();
    };
    return element("label", {}, element("input", { type: "checkbox", checked: shown.includes(key), onchange }), ` ${title}`);
  };
  byId("columns").replaceChildren(...view.sheet.columns.slice(LEADING_COLUMNS).map(box));
  byId("all-columns").onclick = () => {
    remember("columns", "all");
    redraw();
  };
}

function showRanking(table, measure) {
  const view = table.views[measure];
  const sheet = shownSheet(view);
  const redraw = () => showRanking(table, measure);
  fillTable(view, sheet, redraw);
  fillColumnChoices(view, sheet, redraw);
  const explained = view.sheet.columns.filter(({ key }) => meaningOf(key));
  byId("title").textContent = table.label;
  byId("summary").textContent = sheet.title;
  byId("absent").replaceChildren(...sheet.notes.map((note) => element("li", {}, note)));
  byId("meanings").replaceChildren(...explained.flatMap(({ key, title }) => [element("dt", {}, title), element("dd", {}, meaningOf(key))]));
  byId("save-latex").onclick = () => save(fileName(table, measure, "table.tex"), "text/plain", latexOf(sheet));
  byId("save-markdown").onclick = () => save(fileName(table, measure, "table.md"), "text/markdown", markdownOf(sheet));
}

function showCommands(table) {
  byId("fingerprint").textContent = `Trace fingerprint: ${table.trace_fingerprint}`;
  byId("commands").textContent = table.rows.flatMap((row) => row.runs.map((run) => `# ${runName(row, run)}\n${run.command}`)).join("\n");
}
