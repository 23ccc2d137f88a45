// Puts the four plots on the page, with their controls.

function showPlot(id, plot, table, measure) {
  const theme = Object.fromEntries(Object.keys(LIGHT).map((name) => [name, colour(name)]));
  byId(id).innerHTML = plot ? svgOf(plot, Math.min(FILE_WIDTH, byId(id).clientWidth), theme) : "";
  byId(`save-${id}`).hidden = !plot;
  byId(`save-${id}`).onclick = () => save(fileName(table, measure, `${id}.svg`), "image/svg+xml", svgOf(plot, FILE_WIDTH, LIGHT));
}

function showPaired(table, measure) {
  const redraw = () => showPaired(table, measure);
  const { rival, baseline } = table.views[measure];
  const names = table.rows.filter((row) => row.runs.every((run) => measure in run.values)).map((row) => row.name);
  const [own, other] = [choose("paired-policy", names, rival, redraw), choose("paired-other", names, baseline, redraw)];
  const plot = pairedPlot(table, measure, rowNamed(table, own), rowNamed(table, other));
  showPlot("paired", plot, table, measure);

  const leftToRight = [...(plot?.series[0].points ?? [])].sort((a, b) => a.x - b.x);
  let at = -1;
  byId("paired-point").textContent = "";
  byId("paired").onkeydown = (event) => {
    const step = { ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1 }[event.key];
    if (!step || !plot) return;
    event.preventDefault();
    at = Math.max(0, Math.min(leftToRight.length - 1, at + step));
    byId("paired-point").textContent = leftToRight[at].tip;
    showPlot("paired", { ...plot, series: [...plot.series, { featured: true, points: [leftToRight[at]] }] }, table, measure);
  };
}

function showTradeOff(table, measure) {
  const redraw = () => showTradeOff(table, measure);
  const names = Object.keys(table.views);
  const [x, y] = [choose("trade-x", names, measure, redraw), choose("trade-y", names, table.views[measure].counterpart, redraw)];
  showPlot("trade", tradeOffPlot(table, x, y), table, x);
}

function showCurves(table, measure) {
  const plot = curvesPlot(table, measure);
  byId("curves-note").textContent = plot
    ? "A curve shows the chosen measure if every run had it as its goal or a limit, and else the score."
    : "A run from clustergym train shows its curve here, once its folder is added with --add NAME=DIR.";
  showPlot("curves", plot, table, measure);
}

function showSweep(table, measure) {
  const plot = sweepPlot(board.tables, table, measure);
  byId("sweep-section").hidden = !plot;
  showPlot("sweep", plot, table, measure);
}
