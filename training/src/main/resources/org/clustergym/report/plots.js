// The paired plot, one measure against another, the learning curves and a sweep.

const GRID = { left: 64, right: 16, top: 12, bottom: 48 };

function showPaired(table) {
  const names = table.rows.map((row) => row.name);
  const [first, second] = firstPair(table, table.rows);
  const own = choose("paired-policy", names, first, plot);
  const other = choose("paired-other", names, second, plot);
  const scoresOf = ({ runs }) => runs[0].result.scores.map((_, i) => average(runs.map((run) => run.result.scores[i])));

  function plot() {
    const [ys, xs] = [own(), other()].map((i) => (i < 0 ? [] : scoresOf(table.rows[i])));
    const ends = [Math.min(...xs, ...ys), Math.max(...xs, ...ys)];
    const wins = ys.filter((y, i) => (table.higher_is_better ? y > xs[i] : y < xs[i])).length;
    const draws = ys.filter((y, i) => y === xs[i]).length;
    const told = (i) => `Episode ${i}: ${number(ys[i], 2)} against ${number(xs[i], 2)}`;
    byId("paired-note").textContent =
      `In ${table.ranked_by}, ${names[own()] ?? "nothing"} is better in ${wins} of ${ys.length} episodes ` +
      `(${table.higher_is_better ? "above" : "below"} the line), and level in ${draws}.`;
    byId("paired-point").textContent = "";
    draw("paired", {
      grid: GRID,
      xAxis: axis(names[other()], fitted(ends)),
      yAxis: axis(names[own()], { ...fitted(ends), nameGap: 50 }),
      tooltip: { formatter: ({ dataIndex }) => told(dataIndex) },
      series: [
        { type: "line", data: ends.map((end) => [end, end]), symbol: "none", silent: true, lineStyle: { color: colour("faint"), width: 1 } },
        { type: "scatter", data: xs.map((x, i) => [x, ys[i]]), symbolSize: 7, color: colour("agent") },
      ],
    });
    const leftToRight = xs.map((_, i) => i).sort((a, b) => xs[a] - xs[b]);
    let at = -1;
    byId("paired").onkeydown = (event) => {
      const step = { ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1 }[event.key];
      if (!step || !xs.length) return;
      event.preventDefault();
      at = Math.max(0, Math.min(xs.length - 1, at + step));
      byId("paired-point").textContent = told(leftToRight[at]);
      echarts.getInstanceByDom(byId("paired")).dispatchAction({ type: "showTip", seriesIndex: 1, dataIndex: leftToRight[at] });
    };
  }
  plot();
}

function showTradeOff(table) {
  const names = rankable(table).map(({ name }) => name);
  const across = choose("trade-x", names, names.indexOf(table.ranked_by), plot);
  const up = choose("trade-y", names, Math.max(0, names.indexOf(table.counterpart)), plot);

  function plot() {
    const [x, y] = [names[across()], names[up()]];
    const rows = table.rows.filter(({ measures }) => x in measures && y in measures);
    const point = (row) => ({
      name: row.name,
      value: [row.measures[x], row.measures[y]],
      itemStyle: { color: colour({ agent: "agent", heuristic: "accent" }[row.kind] ?? "faint") },
    });
    draw("trade", {
      grid: { ...GRID, right: 70 },
      xAxis: axis(x, fitted(rows.map((row) => row.measures[x]))),
      yAxis: axis(y, { ...fitted(rows.map((row) => row.measures[y])), nameGap: 50 }),
      tooltip: { formatter: ({ name, value }) => `${name}: ${number(value[0])} and ${number(value[1])}` },
      series: {
        type: "scatter",
        data: rows.map(point),
        label: { show: true, position: "right", color: colour("ink"), fontSize: 11, formatter: ({ name }) => name },
        labelLayout: { hideOverlap: true },
      },
    });
  }
  plot();
}

function drawLines(id, xAxis, yName, series) {
  draw(id, {
    color: palette(),
    grid: { ...GRID, top: 36 },
    legend: { type: "scroll", top: 0, textStyle: { color: colour("ink") } },
    xAxis,
    yAxis: axis(yName, { ...fitted(series.flatMap(({ data }) => data.map(([, y]) => y))), nameGap: 50 }),
    tooltip: { formatter: ({ seriesName, value: [x, y] }) => `${seriesName}: ${number(y, 2)} at ${x}` },
    series: series.map((line) => ({ ...line, type: "line" })),
  });
}

function showCurves(table) {
  const series = table.rows.flatMap((row) =>
    row.runs
      .filter((run) => run.curve.length)
      .map((run) => ({
        name: run.trained_on === table.scenario ? row.name : `${row.name}, on ${run.trained_on}`,
        data: run.curve.map((point) => [point.steps / 1e6, point.validation_score]),
      })),
  );
  byId("curves-note").textContent = series.length
    ? "The score on validation during training, in the scenario that each run trained on, with a line for each seed."
    : "A run from clustergym train shows its curve here, once its folder is added with --add NAME=DIR.";
  byId("curves-shown").hidden = !series.length;
  if (series.length) drawLines("curves", axis("Million steps", { type: "value" }), "Score", series);
}

function showSweep(table) {
  const tables = table.swept_with.map((position) => board.tables[position]);
  byId("sweep-section").hidden = !tables.length;
  if (!tables.length) return;
  const values = tables.map((each) => each.settings[table.sweep]);
  const numbers = values.every((value) => value !== "" && !isNaN(value));
  const names = [...new Set(tables.flatMap((each) => each.rows.map((row) => row.name)))];
  const line = (name) => {
    const data = tables.flatMap((each, i) => each.rows.filter((row) => row.name === name).map((row) => [numbers ? +values[i] : values[i], row.mean.value]));
    return { name, data: numbers ? data.sort(([a], [b]) => a - b) : data };
  };
  drawLines("sweep", axis(table.sweep, { type: numbers ? "value" : "category" }), table.ranked_by, names.map(line));
}
