// The figures of an answer. Its words and tables are in the page already.

const charts = JSON.parse(byId("charts").textContent);

// Colour, dashes and markers all differ, so that lines can be told apart in grey too.
const DASHES = ["solid", "dashed", "dotted"];
const MARKERS = ["circle", "rect", "triangle", "diamond", "emptyCircle", "emptyRect", "emptyTriangle", "emptyDiamond"];
const LEGEND_ROW = 22;
const PLOT_HEIGHT = 290;

/** Lines that would not fit in one row get a row each in the legend. */
function drawWaits(id, { unit, series }) {
  const width = byId(id).clientWidth;
  const inOneRow = series.reduce((sum, { name }) => sum + 50 + 7.5 * name.length, 0) < width;
  const legend = LEGEND_ROW * (inOneRow ? 1 : series.length) + 16;
  byId(id).style.height = `${PLOT_HEIGHT + legend}px`;
  const when = (x) => (charts.dated ? new Date(x).toISOString().slice(0, 16).replace("T", " ") : `${charts.period} ${x}`);
  const xAxis = charts.dated
    ? axis("Submitted, UTC", { type: "time", splitNumber: Math.floor(width / 130) })
    : axis(`Submitted, by ${charts.period} of the log`, { type: "value", minInterval: 1 });
  if (charts.dated) {
    xAxis.axisLabel.formatter = { year: "{yyyy}", month: "{MMM} {yyyy}", day: "{d} {MMM}" };
  }
  draw(id, {
    useUTC: true,
    color: [colour("ink"), ...palette()],
    grid: { left: 60, right: 20, top: legend, bottom: 48 },
    legend: {
      top: 0,
      left: 0,
      orient: inOneRow ? "horizontal" : "vertical",
      itemWidth: 34,
      itemGap: 8,
      textStyle: { color: colour("ink"), width: inOneRow ? undefined : width - 50, overflow: "truncate" },
    },
    xAxis,
    yAxis: axis(`Mean wait, ${unit.name}`, { type: "value", scale: false, nameGap: 44 }),
    tooltip: { formatter: ({ seriesName, value: [x, y] }) => `${seriesName}\n${when(x)}: ${number(y)} ${unit.name}` },
    series: series.map(({ name, waits }, i) => ({
      name,
      type: "line",
      symbol: MARKERS[i],
      symbolSize: waits.length > 40 ? 4 : 7,
      lineStyle: { type: DASHES[i % DASHES.length], width: 1.5 },
      data: waits.map((wait, at) => [charts.starts[at] * (charts.dated ? 1000 : 1), wait === null ? null : wait / unit.seconds]),
    })),
  });
}

/** A point for each case with a line for its interval, the best at the top. */
function drawChanges(id, { unit, series }) {
  byId(id).style.height = `${70 + 38 * series.length}px`;
  const names = { width: byId(id).clientWidth * 0.36, overflow: "break", color: colour("ink"), fontSize: 11, lineHeight: 13, interval: 0 };
  const intervals = series.flatMap(({ difference: { low, high } }, row) =>
    low === null ? [] : [[low / unit.seconds, row], [high / unit.seconds, row], [null, row]],
  );
  draw(id, {
    grid: { left: names.width + 12, right: 20, top: 8, bottom: 48 },
    xAxis: axis(`Change, ${unit.name}`, { type: "value", scale: false, splitNumber: 4 }),
    yAxis: {
      type: "category",
      inverse: true,
      data: series.map(({ name }) => name),
      axisLabel: names,
      axisLine: { lineStyle: { color: colour("ink") } },
    },
    tooltip: { formatter: ({ dataIndex }) => `${series[dataIndex].name}\n${series[dataIndex].text}` },
    series: [
      { type: "line", data: intervals, symbol: "none", silent: true, lineStyle: { color: colour("accent"), width: 3, opacity: 0.55 } },
      { type: "scatter", data: series.map(({ difference }, row) => [difference.value / unit.seconds, row]), color: colour("accent") },
    ],
  });
}

function show() {
  for (const [id, drawer] of Object.entries({ changes: drawChanges, cases: drawWaits, fidelity: drawWaits })) {
    if (byId(id)) drawer(id, charts[id]);
  }
}

// Legends and labels are laid out for a width, so a new one needs more than a resize.
addEventListener("resize", show);
matchMedia("print").addEventListener("change", show);
keepDrawn(show);

// On paper nothing can be unfolded.
let folded = [];
addEventListener("beforeprint", () => {
  folded = [...document.querySelectorAll("details:not([open])")];
  folded.forEach((each) => (each.open = true));
});
addEventListener("afterprint", () => folded.forEach((each) => (each.open = false)));
