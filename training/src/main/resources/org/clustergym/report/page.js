// What the leaderboard's sections share: the reader's choices, and the table and measure that are shown.

const board = JSON.parse(byId("board").textContent);

/** All that the reader has chosen. It lives in the address, so that a reload or a link shows the same view. */
let chosen = new URLSearchParams(location.hash.slice(1));

/** The choices that another measure makes anew. */
const FOLLOWING_THE_MEASURE = ["sort", "paired-other", "trade-x", "trade-y", "policy-1", "episode"];

function remember(key, value, forgotten = []) {
  forgotten.forEach((each) => chosen.delete(each));
  chosen.set(key, value);
  history.replaceState(null, "", `#${chosen}`);
}

/** Fills a select, and returns the chosen value. */
function choose(id, values, standard, onChange, labels = values, forgotten = []) {
  const select = byId(id);
  select.replaceChildren(...values.map((value, i) => element("option", { value }, labels[i])));
  select.selectedIndex = Math.max(0, values.indexOf(values.includes(chosen.get(id)) ? chosen.get(id) : standard));
  select.onchange = () => {
    remember(id, select.value, forgotten);
    onChange();
  };
  return values[select.selectedIndex];
}

/** A name for a saved file, as in "Batch-v0_test_p99_wait_s_table.tex". */
function fileName(table, measure, ending) {
  return `${table.label} ${measure} ${ending}`.replace(/[^\w.-]+/g, "_");
}

/** Each section is a function of a table and a measure. A pool has only its ranking. */
function start(ranking, sections) {
  function show() {
    const pool = board.tables.findIndex((table) => !table.scenario);
    const position = board.tables[chosen.get("table") - 1] ? chosen.get("table") - 1 : Math.max(0, pool);
    const table = board.tables[position];
    [...byId("tabs").children].forEach((tab, i) => tab.setAttribute("aria-pressed", i === position));
    const measure = choose("rank-by", Object.keys(table.views), table.ranked_by, show, undefined, FOLLOWING_THE_MEASURE);
    pause();
    ranking(table, measure);
    byId("entries").hidden = !table.rows.length;
    if (table.rows.length) sections.forEach((section) => section(table, measure));
  }
  byId("about").textContent = `Suite ${board.suite}, ClusterGym ${board.version}`;
  board.tables.forEach((table, i) => {
    const onclick = () => {
      remember("table", i + 1, ["episode"]);
      show();
    };
    byId("tabs").append(element("button", { onclick }, table.label));
  });
  addEventListener("hashchange", () => {
    chosen = new URLSearchParams(location.hash.slice(1));
    show();
  });
  keepDrawn(show);
}
