// What the leaderboard's four plots show, for the page and for the command's files. Each is null if it has no points.

const FILE_WIDTH = 720;

function average(values) {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

function direction(view) {
  return view.higher_is_better ? "Higher is better" : "Lower is better";
}

function shortened(name) {
  const letters = Array.from(name);
  return letters.length > 32 ? `${letters.slice(0, 31).join("")}…` : name;
}

/** As in "mine, seed 2". */
function runName(row, run) {
  return shortened(row.name) + (run.seed ? `, ${run.seed}` : "");
}

function rowNamed(table, name) {
  return table.rows.find((row) => row.name === name);
}

/** Featured entries come first, and so have the plainest colours. */
function featuredFirst(rows) {
  return rows.filter((row) => row.featured).concat(rows.filter((row) => !row.featured));
}

/** Each episode's value, as the mean of the entry's training seeds. */
function episodesOf(row, measure) {
  return row.runs[0].values[measure].map((_, i) => average(row.runs.map((run) => run.values[measure][i])));
}

function pairedPlot(table, measure, own, other) {
  if (!own || !other) return null;
  const view = table.views[measure];
  const xs = episodesOf(other, measure);
  const ys = episodesOf(own, measure);
  const wins = ys.filter((y, i) => (view.higher_is_better ? y > xs[i] : y < xs[i])).length;
  const draws = ys.filter((y, i) => y === xs[i]).length;
  const axis = (row) => shortened(row.name) + (row.runs.length > 1 ? `, mean of ${row.runs.length} seeds` : "");
  return {
    titles: [
      `${table.label}: ${view.title}, by episode`,
      `${direction(view)}. ${shortened(own.name)} is better in ${wins} of ${ys.length} episodes (${view.higher_is_better ? "above" : "below"} the line), and level in ${draws}.`,
    ],
    x: axis(other),
    y: axis(own),
    diagonal: true,
    series: [{ points: xs.map((x, i) => ({ x, y: ys[i], tip: `Episode ${i}: ${figure(ys[i])} against ${figure(x)}` })) }],
  };
}

function tradeOffPlot(table, x, y) {
  const rows = featuredFirst(table.rows).filter((row) => x in row.measures && y in row.measures);
  const axis = (name) => `${table.views[name].title} (${direction(table.views[name]).toLowerCase()})`;
  const series = (row) => ({
    label: shortened(row.name),
    featured: row.featured,
    points: [{ x: row.measures[x], y: row.measures[y], tip: `${row.name}: ${figure(row.measures[x])} and ${figure(row.measures[y])}` }],
  });
  return rows.length ? { titles: [`${table.label}: means of two measures`], x: axis(x), y: axis(y), series: rows.map(series) } : null;
}

/** A run logs its score, and any other measure that was its goal or a limit. */
function curvesPlot(table, measure) {
  const runs = table.rows.flatMap((row) => row.runs.filter((run) => run.curve.length).map((run) => ({ row, run })));
  const logged = runs.every((each) => each.run.curve.every((point) => measure in point.measures));
  const series = (each) => {
    const label = runName(each.row, each.run) + (each.run.trained_on === table.scenario ? "" : `, on ${each.run.trained_on}`);
    const point = (at) => {
      const y = logged ? at.measures[measure] : at.validation_score;
      return { x: at.steps / 1e6, y, tip: `${label}: ${figure(y)} after ${at.steps} steps` };
    };
    return { label, joined: true, points: each.run.curve.map(point) };
  };
  const view = logged ? table.views[measure] : table.score;
  const titles = [`${table.label}: learning curves`, `${direction(view)}. Each run is measured on its own validation episodes.`];
  return runs.length ? { titles, x: "million steps", y: `${view.title}, on validation`, series: runs.map(series) } : null;
}

/** Values that are no numbers stand in their order. */
function sweepPlot(tables, table, measure) {
  const swept = table.swept_with.map((position) => tables[position]);
  const values = swept.map((each) => each.settings[table.sweep]);
  const numbers = values.every((value) => value !== "" && !isNaN(value));
  const rows = swept.flatMap((each, i) => each.rows.filter((row) => measure in row.measures).map((row) => ({ row, i })));
  const point = (each) => ({
    x: numbers ? Number(values[each.i]) : each.i,
    y: each.row.measures[measure],
    tip: `${each.row.name}: ${figure(each.row.measures[measure])} at ${values[each.i]}`,
  });
  const series = (row) => ({
    label: shortened(row.name),
    featured: row.featured,
    joined: true,
    points: rows.filter((each) => each.row.name === row.name).map(point).sort((a, b) => a.x - b.x),
  });
  const firsts = rows.map((each) => each.row).filter((row, i, all) => all.findIndex((each) => each.name === row.name) === i);
  const view = table.views[measure];
  const titles = [`${table.sweep_label}: ${view.title}, by ${table.sweep}`, `${direction(view)}.`];
  return rows.length ? { titles, x: table.sweep, y: view.title, categories: numbers ? null : values, series: featuredFirst(firsts).map(series) } : null;
}

/** The plots that the page begins with, by file name. A name begins with the number of its table. */
function figureFiles(board) {
  const files = {};
  board.tables.forEach((table, i) => {
    if (!table.rows.length) return;
    const measure = table.ranked_by;
    const view = table.views[measure];
    const plots = {
      paired: pairedPlot(table, measure, rowNamed(table, view.rival), rowNamed(table, view.baseline)),
      tradeoff: tradeOffPlot(table, measure, view.counterpart),
      curves: curvesPlot(table, measure),
      sweep: table.swept_with[0] === i && sweepPlot(board.tables, table, measure),
    };
    Object.keys(plots).forEach((name) => plots[name] && (files[`${i + 1}-${name}.svg`] = svgOf(plots[name], FILE_WIDTH, LIGHT)));
  });
  return files;
}
