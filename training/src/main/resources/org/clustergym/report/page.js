// What the leaderboard's sections share.

const board = JSON.parse(byId("board").textContent);

function average(values) {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

/** What the reader has chosen. It lives in the address, so that a reload or a link keeps it. */
const chosen = new URLSearchParams(location.hash.slice(1));

function remember(key, value) {
  chosen.set(key, value);
  history.replaceState(null, "", `#${chosen}`);
}

/** Fills a select with values, and returns a function that gives the chosen position. */
function choose(id, values, standard, onChange, labels = values) {
  const select = byId(id);
  select.replaceChildren(...values.map((value, i) => element("option", { value }, labels[i])));
  const remembered = values.indexOf(chosen.get(id));
  select.selectedIndex = remembered >= 0 ? remembered : standard;
  select.onchange = () => {
    remember(id, select.value);
    onChange();
  };
  return () => select.selectedIndex;
}

/** The measures that have a better direction, and that some row has. */
function rankable(table) {
  return table.measures.filter(({ name, better }) => better !== "NEITHER" && table.rows.some((row) => name in row.measures));
}

/** An axis that fits its values: logarithmic where they span over two powers of ten. */
function fitted(values) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  return least > 0 && most > 100 * least ? { type: "log" } : { type: "value" };
}

/** The positions of the two rows to compare at first: the best other one, and the baseline. */
function firstPair(table, rows) {
  const baseline = Math.max(0, rows.findIndex((row) => row.name === table.baseline));
  const agent = rows.findIndex((row, i) => row.kind === "agent" && i !== baseline);
  return [agent >= 0 ? agent : Math.max(0, rows.findIndex((row, i) => i !== baseline)), baseline];
}

function start(sections) {
  const shown = () => (board.tables[chosen.get("table") - 1] ? chosen.get("table") - 1 : 0);
  function show() {
    [...byId("tabs").children].forEach((tab, i) => tab.setAttribute("aria-pressed", i === shown()));
    sections.forEach((section) => section(board.tables[shown()]));
  }
  byId("about").textContent = `Suite ${board.suite}, ClusterGym ${board.version}`;
  board.tables.forEach((table, i) => {
    const key = table.sweep || "cluster.machines";
    const label = `${table.scenario} ${table.split}${key in table.settings ? `, ${key}=${table.settings[key]}` : ""}`;
    const onclick = () => {
      remember("table", i + 1);
      show();
    };
    byId("tabs").append(element("button", { onclick }, label));
  });
  keepDrawn(show);
}
