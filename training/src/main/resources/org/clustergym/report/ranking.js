// The sortable table, and what its columns mean.

const MEANINGS = [
  [/^#$/, "The rank by the table's own measure. Reference lines, and entries that break a limit, have none."],
  [/^Mean$/, "The mean over the episodes and any training seeds, with its interval."],
  [/^(Log scale|Interval)$/, "The same mean and interval, drawn."],
  [/^IQM$/, "The mean of the middle half of the episodes, which the few worst cannot move."],
  [/^Difference$/, "The mean less the baseline's, on the same episodes. A lead counts only if its interval leaves out zero."],
  [/^P\(better\)$/, "The chance of beating the baseline in an episode. A draw counts half."],
  [/^gap closed/, "How far the entry's mean score has come from the best heuristic's, at 0, to the bound that no policy can beat, at 100."],
  [/^score$/, "The scenario's own score."],
  [/^unplaceable$/, "Tasks or jobs that the cluster could never run."],
  [/^mean wait/, "The mean time from arrival to start."],
  [/^p50 wait/, "The median wait."],
  [/^p99 wait/, "The wait that 99% of an episode's tasks or jobs stay within."],
  [/^size weighted wait/, "The mean wait, with large tasks counting for more. It rises when a policy starves them."],
  [/^max wait/, "An episode's longest wait."],
  [/^energy/, "The energy that the machines drew in an episode."],
  [/^utilisation/, "The share that is allocated, over time."],
  [/^stranded/, "The share that is free, but that the lack of another resource makes useless."],
  [/^evictions$/, "Running tasks that were stopped, and had to start over."],
  [/^fairness$/, "Jain's index over the queues' shares: 100% is fair."],
  [/^late/, "The mean time by which jobs missed their deadline."],
  [/decision$/, "The time that the policy takes to decide, on the machine that made this page."],
];

function remarks(row, measure) {
  const small = (text) => [element("small", {}, text)];
  const seeds = row.runs.map((run) => run.result.means[measure]).filter((mean) => mean !== undefined);
  return [
    ...(["heuristic", "agent"].includes(row.kind) ? [] : small(row.kind)),
    ...(seeds.length > 1 ? small(`${seeds.length} training seeds: ${number(Math.min(...seeds))} to ${number(Math.max(...seeds))}`) : []),
    ...(row.breaks.length ? small(`worse than the baseline in ${row.breaks.join(", ")}`) : []),
  ];
}

/** Waits span orders of magnitude, so their bars are on a log scale. */
function bars(table) {
  const scale = table.higher_is_better ? (value) => value : Math.asinh;
  const least = Math.min(...table.rows.map((row) => scale(row.mean.low ?? row.mean.value)));
  const span = Math.max(...table.rows.map((row) => scale(row.mean.high ?? row.mean.value))) - least || 1;
  const at = (value) => 4 + (92 * (scale(value) - least)) / span;
  return ({ mean }) => [
    element(
      "div",
      { className: "bar" },
      element("span", { className: "range", style: `left:${at(mean.low ?? mean.value)}%;right:${100 - at(mean.high ?? mean.value)}%` }),
      element("span", { className: "point", style: `left:${at(mean.value)}%` }),
    ),
  ];
}

/** For another measure than the table's own, there are its mean and its paired difference. */
function columnsOf(table, measure, ranked) {
  const own = measure.name === table.ranked_by;
  const score = (value) => number(value, measure.unit === "%" ? 2 : undefined);
  const signed = (value) => (value > 0 ? "+" : "") + score(value);
  const estimate = (title, of, text, paired) => ({
    title,
    key: (row) => of(row)?.value ?? Infinity,
    cell: (row) => {
      const { value, low = null, high } = of(row) ?? {};
      return value === undefined || (paired && row.name === table.baseline)
        ? ["–"]
        : [text(value), ...(low === null ? [] : [element("small", {}, `${text(low)} to ${text(high)}`)])];
    },
  });
  const text = (key) => (table.measures.some(({ name, unit }) => name === key && unit === "share") ? (share) => `${number(100 * share, 1)}%` : number);
  const others = Object.entries(table.titles).filter(([key]) => table.rows.some((row) => row.measures[key]));
  const place = (row) => (own ? (row.rank ? (row.tied ? "=" : "") + row.rank : "") : row.rank ? String(ranked.filter((each) => each.rank).indexOf(row) + 1) : "");
  return [
    { title: "#", key: (row) => ranked.indexOf(row), cell: (row) => [place(row)] },
    { title: "Policy", key: (row) => row.name.toLowerCase(), cell: (row) => [row.name, ...remarks(row, measure.name)] },
    estimate("Mean", (row) => (own ? row.mean : { value: row.measures[measure.name] }), score),
    own && { title: table.higher_is_better ? "Interval" : "Log scale", key: (row) => row.mean.value, cell: bars(table) },
    own && estimate("IQM", (row) => row.iqm, score),
    estimate("Difference", (row) => row.differences[measure.name], signed, true),
    own && estimate("P(better)", (row) => row.improvement, (chance) => number(chance, 2), true),
    ...others.map(([key, title]) => ({
      title,
      key: (row) => row.measures[key] ?? Infinity,
      cell: (row) => [key in row.measures ? text(key)(row.measures[key]) : "–"],
    })),
  ].filter(Boolean);
}

function fillRanking(table, columns, sortedBy, sign) {
  const { key } = columns[sortedBy];
  const rows = [...table.rows].sort((a, b) => sign * ((key(a) > key(b)) - (key(a) < key(b))));
  const heads = columns.map(({ title }, i) => {
    const onclick = () => {
      fillRanking(table, columns, i, i === sortedBy ? -sign : 1);
      byId("ranking").querySelectorAll("th button")[i].focus();
    };
    const ariaSort = i === sortedBy ? (sign > 0 ? "ascending" : "descending") : "none";
    return element("th", { scope: "col", ariaSort, title: meaningOf(title) }, element("button", { onclick }, title));
  });
  const line = (row) => element("tr", { className: row.kind }, ...columns.map(({ cell }) => element("td", {}, ...cell(row))));
  byId("ranking").replaceChildren(element("thead", {}, element("tr", {}, ...heads)), element("tbody", {}, ...rows.map(line)));
}

function meaningOf(title) {
  return MEANINGS.find(([pattern]) => pattern.test(title))?.[1] ?? "";
}

function summaryOf(table, measure) {
  const settings = Object.entries(table.settings).map(([key, value]) => `, ${key}=${value}`).join("");
  return [
    `${table.episodes} episodes of seed ${table.seed}${settings}.`,
    ...table.altered.map((change) => `The trace is altered: ${change}.`),
    table.independent_episodes < table.episodes && `They overlap, and count as ${number(table.independent_episodes)}.`,
    table.rows.some((row) => row.mean.low === null) && "There is too little independent data for intervals or ranks.",
    `Ranked by ${measure.name}, of which ${measure.better.toLowerCase()} is better.`,
    `Differences are paired, against ${table.baseline}.`,
    table.gap_remark,
    measure.name !== table.ranked_by && `For ties and exports by this measure, run the leaderboard with --rank-by ${measure.name}.`,
  ].filter(Boolean).join(" ");
}

function showRanking(table) {
  const measures = table.rows.length ? rankable(table) : table.measures;
  const names = measures.map(({ name }) => name);
  const by = choose("rank-by", names, names.indexOf(table.ranked_by), fill);

  function fill() {
    const measure = measures[by()];
    const cost = (row) => (measure.better === "HIGHER" ? -1 : 1) * (row.measures[measure.name] ?? NaN);
    const last = (row) => !["heuristic", "agent"].includes(row.kind) || isNaN(cost(row));
    const ranked = measure.name === table.ranked_by ? table.rows : [...table.rows].sort((a, b) => last(a) - last(b) || cost(a) - cost(b) || 0);
    const columns = columnsOf(table, measure, ranked);
    fillRanking(table, columns, 0, 1);
    byId("summary").textContent = summaryOf(table, measure);
    const explained = columns.filter(({ title }) => meaningOf(title));
    byId("meanings").replaceChildren(...explained.flatMap(({ title }) => [element("dt", {}, title), element("dd", {}, meaningOf(title))]));
  }
  fill();

  const oneLine = (name) => name.replace(/\s+/g, " ");
  const commands = ({ name, runs }) => runs.map((run, seed) => `# ${oneLine(name)}${runs.length > 1 ? `, run ${seed + 1}` : ""}\n${run.result.command}`);
  byId("title").textContent = `${table.scenario}, ${table.split} split`;
  byId("save-latex").onclick = () => save("table.tex", "text/plain", table.latex);
  byId("save-markdown").onclick = () => save("table.md", "text/markdown", table.markdown);
  byId("absent").replaceChildren(...table.absent.map(({ name, status, reason }) => element("li", {}, `${name} (${status}): ${reason}`)));
  byId("fingerprint").textContent = `Trace fingerprint: ${table.trace_fingerprint}`;
  byId("commands").textContent = table.rows.flatMap(commands).join("\n");
}
