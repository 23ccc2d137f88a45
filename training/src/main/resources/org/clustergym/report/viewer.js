// Two policies on one episode: each machine's load or each job's place over time, and the queue's length.

const NO_CAPACITY = 127;
const FILM = { left: 56, right: 8 };
const FRAME_MILLIS = 150;
let playing = 0;

/** Unpacks Java's Film: the percent allocated, by frame and row, of one resource. */
function framesOf({ percent, waiting }, resources, resource) {
  const bytes = Uint8Array.from(atob(percent), (character) => character.charCodeAt(0));
  const machines = bytes.length / waiting.length / resources;
  return waiting.map((_, frame) => {
    const from = (frame * resources + resource) * machines;
    return [...bytes.subarray(from, from + machines)];
  });
}

function timeOf(film, frame) {
  const share = (frame + 0.5) / film.waiting.length;
  const [size, unit] = [[86400, "d"], [3600, "h"], [60, "min"], [1, "s"]].find(([size]) => film.seconds >= 3 * size) ?? [1, "s"];
  return film.seconds ? `${number((share * film.seconds) / size, 1)} ${unit}` : `${Math.round(100 * share)}%`;
}

function pause() {
  clearInterval(playing);
  playing = 0;
  byId("play").textContent = "Play";
}

function showViewer(table) {
  pause();
  const rows = table.rows.filter((row) => row.runs[0].films.length);
  byId("viewer").hidden = !rows.length;
  if (!rows.length) return;

  const names = rows.map((row) => row.name);
  const policies = firstPair(table, rows).map((standard, side) => choose(`policy-${side}`, names, standard, plot));
  const resource = choose("resource", table.resources, Math.max(0, table.resources.indexOf("gpu")), plot);
  const frames = rows[0].runs[0].films[0].waiting.length;
  const time = Object.assign(byId("time"), { max: frames - 1, value: frames / 2, oninput: seek });
  let films = [];
  let runs = [];

  function plot() {
    runs = policies.map((policy) => rows[policy()].runs[0]);
    const filmed = runs[0].films.map(({ episode }) => episode).filter((each) => runs[1].films.some(({ episode }) => episode === each));
    const lead = (episode) => runs[0].result.scores[episode] - runs[1].result.scores[episode];
    const labels = filmed.map((each) => `${each}: the first is ${lead(each) > 0 ? "+" : ""}${number(lead(each))} against the second`);
    const episode = filmed[choose("episode", filmed.map(String), 0, plot, labels)()];
    films = runs.map((run) => run.films.find((film) => film.episode === episode));
    const loads = films.map((film) => framesOf(film, table.resources.length, resource()));
    const counted = table.resources[resource()].endsWith("_count");
    const seen = loads.flat(2).filter((load) => load !== NO_CAPACITY).sort((a, b) => a - b);
    // The few emptiest cells would otherwise leave all the rest one colour.
    const range = [Math.min(seen[Math.floor(seen.length / 20)] ?? 0, (seen.at(-1) ?? 100) - 1), seen.at(-1) ?? 100];
    const longest = Math.max(1, ...films.flatMap((film) => film.waiting));
    const { rows: shown, machines } = films[0];
    byId("viewer-note").textContent = [
      "The episodes are the first, and those in which the best agent and the baseline differ most, each way.",
      films[0].bars.length && "Each colour is a job. Each side ends when its own episode does.",
      shown.length && shown.length < machines && `The rows are a sample of ${shown.length} of the ${number(machines, 0)} machines.`,
      !films[0].seconds && "These episodes have no clock and no queue: time is the share of the load that has arrived.",
    ].filter(Boolean).join(" ");
    films.forEach((film, side) => drawFilm(`film-${side}`, film, loads[side], range, longest, counted));
    seek();
  }

  /** Moves only the cursors and the figures, so that it keeps up with the hand. */
  function seek() {
    const now = time.valueAsNumber;
    byId("clock").textContent = timeOf(films[0], now);
    films.forEach((film, side) => {
      const used = film.used[now * table.resources.length + resource()];
      byId(`cursor-${side}`).style.left = `calc(${FILM.left}px + (100% - ${FILM.left + FILM.right}px) * ${(now + 0.5) / frames})`;
      byId(`moment-${side}`).textContent =
        `${table.ranked_by} ${number(runs[side].result.scores[film.episode], 2)}. At ${timeOf(film, now)}` +
        `${film.seconds ? `, the queue has ${number(film.waiting[now], 0)}` : ""}` +
        `${used === undefined ? "" : `, and ${used}% of the whole cluster's ${table.resources[resource()]} is allocated`}.`;
    });
  }

  byId("play").onclick = () => {
    if (playing) return pause();
    byId("play").textContent = "Pause";
    if (time.valueAsNumber === frames - 1) time.value = 0;
    playing = setInterval(() => {
      time.stepUp();
      seek();
      if (time.valueAsNumber === frames - 1) pause();
    }, FRAME_MILLIS);
  };
  plot();
}

function heatMap(film, loads, [min, max], times, counted) {
  const machines = film.rows.length ? film.rows : loads[0].map((_, row) => row);
  const cells = loads.flatMap((row, frame) => row.map((load, machine) => [frame, machine, load]));
  return {
    x: { type: "category", data: times, show: false },
    y: axis("Machine", { type: "category", data: machines, nameGap: 44, splitLine: { show: false }, axisLabel: { color: colour("faint"), interval: machines.length > 16 ? 7 : 0 } }),
    series: { type: "heatmap", progressive: 0, data: cells.filter(([, , load]) => load !== NO_CAPACITY) },
    told: ([, row, load]) => `Machine ${machines[row]}: ${load}${counted ? "" : "%"}`,
    visualMap: {
      seriesIndex: 0,
      min,
      max,
      orient: "horizontal",
      right: 8,
      top: 0,
      itemWidth: 10,
      text: counted ? [`${max}`, min > 0 ? `${min} or fewer` : "0"] : [`${max}% allocated`, `${min}% or less`],
      textStyle: { color: colour("faint") },
      inRange: { color: ["#fde725", "#dde318", "#a0da39", "#54c568", "#21918c", "#365c8d"] },
    },
  };
}

function gantt(film) {
  const renderItem = (_, { coord, value }) => {
    const [[x, y], [right, bottom]] = [coord([value(0), value(2) + value(3)]), coord([value(1), value(2)])];
    return { type: "rect", shape: { x, y, width: right - x, height: bottom - y }, style: { fill: `hsl(${(value(4) * 137) % 360}, 55%, 55%)` } };
  };
  return {
    x: { type: "value", min: 0, max: 1000, show: false },
    y: axis("Processor or executor", { type: "value", min: 0, max: film.machines, nameGap: 44, splitLine: { show: false } }),
    series: { type: "custom", progressive: 0, renderItem, data: film.bars },
    told: (bar) => `Job ${bar[4]}`,
  };
}

function drawFilm(id, film, loads, range, longest, counted) {
  const times = film.waiting.map((_, frame) => timeOf(film, frame));
  const { x, y, series, told, visualMap } = film.bars.length ? gantt(film) : heatMap(film, loads, range, times, counted);
  draw(id, {
    grid: [
      { ...FILM, top: 34, height: film.seconds ? 250 : 350, outerBoundsMode: "none" },
      { ...FILM, top: film.seconds ? 300 : 384, bottom: 44, outerBoundsMode: "none" },
    ],
    xAxis: [x, axis("Time", { type: "category", data: times, gridIndex: 1, splitLine: { show: false } })],
    yAxis: [y, axis("Queue", { type: "value", show: film.seconds > 0, gridIndex: 1, min: 0, max: longest, interval: longest, nameGap: 44 })],
    visualMap,
    tooltip: { formatter: ({ value }) => (Array.isArray(value) ? told(value) : `${value} in the queue`) },
    series: [series, { type: "line", xAxisIndex: 1, yAxisIndex: 1, data: film.seconds ? film.waiting : [], symbolSize: 1, color: colour("accent"), areaStyle: { opacity: 0.2 } }],
  });
}
