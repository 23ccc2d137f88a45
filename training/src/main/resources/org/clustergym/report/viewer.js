// Two policies on one episode, on one clock: each machine's load or each job's place over time, and the queue's length.

const NO_CAPACITY = 127;
const FILM = { left: 56, right: 8, top: 68 };
const FRAME_MILLIS = 150;
let playing = 0;

/** Unpacks Java's Film onto a clock that runs for `seconds`. A frame after the film's own end is null. */
function onClock(film, seconds, resources, resource) {
  const frames = film.waiting.length;
  const share = seconds ? film.seconds / seconds : 1;
  const bytes = Uint8Array.from(atob(film.percent), (character) => character.charCodeAt(0));
  const machines = bytes.length / frames / resources;
  const byFrame = (value) => film.waiting.map((_, frame) => Math.floor((frame + 0.5) / share)).map((own) => (own < frames ? value(own) : null));
  return {
    ...film,
    waiting: byFrame((own) => film.waiting[own]),
    used: byFrame((own) => film.used[own * resources + resource] ?? null),
    loads: byFrame((own) => [...bytes.subarray((own * resources + resource) * machines, (own * resources + resource + 1) * machines)]),
    bars: film.bars.map(([from, to, ...rest]) => [from * share, to * share, ...rest]),
  };
}

/** A moment, as a share of the clock's whole time. */
function timeOf(seconds, share) {
  const [size, unit] = [[86400, "d"], [3600, "h"], [60, "min"], [1, "s"]].find(([size]) => seconds >= 3 * size) ?? [1, "s"];
  return seconds ? `${number((share * seconds) / size, 1)} ${unit}` : `${Math.round(100 * share)}%`;
}

function pause() {
  clearInterval(playing);
  playing = 0;
  byId("play").textContent = "Play";
}

/** The episode that the reader has chosen, of those that both sides were filmed in. */
function chooseEpisode(sides, view, measure, redraw) {
  const [own, other] = sides.map(({ run }) => run.values[measure]);
  const cost = (value) => (view.higher_is_better ? -value : value);
  const highest = (value) => own.reduce((best, _, i) => (value(i) > value(best) ? i : best), 0);
  const loss = (i) => cost(own[i] - other[i]);
  const remarks = [
    [highest((i) => cost(own[i])), "the first policy's worst"],
    [loss(highest(loss)) > 0 && highest(loss), "its largest loss"],
    [loss(highest((i) => -loss(i))) < 0 && highest((i) => -loss(i)), "its largest lead"],
  ];
  const [first, second] = sides.map(({ run }) => run.films.map(({ episode }) => episode));
  const filmed = first.filter((each) => each < own.length && second.includes(each));
  const label = (each) => [`${each}: ${figure(own[each])} against ${figure(other[each])}`, ...remarks.filter(([at]) => at === each).map(([, text]) => text)].join(", ");
  return Number(choose("episode", filmed.map(String), "0", redraw, filmed.map(label)));
}

function showViewer(table, measure) {
  const redraw = () => showViewer(table, measure);
  const view = table.views[measure];
  pause();
  const runs = table.rows.flatMap((row) =>
    row.runs.filter((run) => run.films.length && measure in run.values).map((run) => ({ row, run, name: row.name + (run.seed && `, ${run.seed}`) })),
  );
  byId("viewer").hidden = !runs.length;
  if (!runs.length) return;

  const names = runs.map(({ name }) => name);
  const sides = [view.rival, view.baseline].map((entry, side) => {
    const standard = runs.find(({ row }) => row.name === entry) ?? runs.find(({ row }) => row.name !== view.baseline);
    return runs[names.indexOf(choose(`policy-${side}`, names, standard?.name, redraw))];
  });
  const episode = chooseEpisode(sides, view, measure, redraw);
  const resource = choose("resource", table.resources, "gpu", redraw);
  const stored = sides.map(({ run }) => run.films.find((film) => film.episode === episode));
  const seconds = Math.max(...stored.map((film) => film.seconds));
  const films = stored.map((film) => onClock(film, seconds, table.resources.length, table.resources.indexOf(resource)));
  const times = films[0].waiting.map((_, frame, all) => timeOf(seconds, (frame + 0.5) / all.length));

  const seen = films.flatMap((film) => film.loads.flat()).filter((load) => load !== null && load !== NO_CAPACITY).sort((a, b) => a - b);
  const shared = {
    times,
    // The few emptiest cells would otherwise leave all the rest one colour.
    range: [Math.min(seen[Math.floor(seen.length / 20)] ?? 0, (seen.at(-1) ?? 100) - 1), seen.at(-1) ?? 100],
    longest: Math.max(1, ...films.flatMap((film) => film.waiting)),
    counted: resource.endsWith("_count"),
  };
  films.forEach((film, side) => {
    const { row, run } = sides[side];
    const subtext = `${runName(row, run)}: ${view.title} = ${figure(run.values[measure][episode])}`;
    drawFilm(`film-${side}`, film, shared, { text: `${table.label}, episode ${episode}${film.bars.length ? "" : `, ${resource}`}`, subtext });
  });
  const { rows, machines, bars } = films[0];
  byId("viewer-note").textContent = [
    "Only a few episodes are filmed. Against the baseline, they include the worst of each run that you added, by each measure.",
    bars.length && "Each colour is a job.",
    rows.length && rows.length < machines && `The rows are a sample of ${rows.length} of the ${number(machines, 0)} machines.`,
    !seconds && "These episodes have no clock and no queue: time is the share of the load that has arrived.",
  ].filter(Boolean).join(" ");
  runClock(films, times, seconds, resource);
}

function runClock(films, times, seconds, resource) {
  const last = times.length - 1;
  const time = Object.assign(byId("time"), { max: last, value: chosen.get("time") ?? times.length / 2 });

  /** Moves only the cursors and the figures, so that it keeps up with the hand. */
  function seek() {
    const now = time.valueAsNumber;
    byId("clock").textContent = times[now];
    films.forEach((film, side) => {
      byId(`cursor-${side}`).style.left = `calc(${FILM.left}px + (100% - ${FILM.left + FILM.right}px) * ${(now + 0.5) / times.length})`;
      const state = [
        film.waiting[now] === null && `this side has ended, after ${timeOf(seconds, film.seconds / seconds)}`,
        film.waiting[now] !== null && seconds && `the queue has ${number(film.waiting[now], 0)}`,
        film.used[now] !== null && `the cluster has ${film.used[now]}% of its ${resource} allocated`,
      ];
      byId(`moment-${side}`).textContent = `At ${times[now]}, ${state.filter(Boolean).join(", and ")}.`;
    });
  }

  // Browsers limit how often the address may change, so a drag is kept only at its end.
  time.oninput = seek;
  time.onchange = () => remember("time", time.value);
  byId("play").onclick = () => {
    if (playing) return pause();
    byId("play").textContent = "Pause";
    if (time.valueAsNumber === last) time.value = 0;
    playing = setInterval(() => {
      time.stepUp();
      seek();
      time.onchange();
      if (time.valueAsNumber === last) pause();
    }, FRAME_MILLIS);
  };
  seek();
}

function heatMap(film, [min, max], times, counted) {
  const { loads } = film;
  const machines = film.rows.length ? film.rows : loads[0].map((_, row) => row);
  const cells = loads.flatMap((row, frame) => (row ?? []).map((load, machine) => [frame, machine, load]));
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
      top: 38,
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

function drawFilm(id, film, { times, range, longest, counted }, title) {
  const { x, y, series, told, visualMap } = film.bars.length ? gantt(film) : heatMap(film, range, times, counted);
  draw(id, {
    title: { ...title, left: 0, top: 0, itemGap: 8, textStyle: { color: colour("ink"), fontSize: 12 }, subtextStyle: { color: colour("ink") } },
    grid: [
      { ...FILM, height: film.seconds ? 250 : 350, outerBoundsMode: "none" },
      { ...FILM, top: FILM.top + (film.seconds ? 266 : 350), bottom: 44, outerBoundsMode: "none" },
    ],
    xAxis: [x, axis("Time", { type: "category", data: times, gridIndex: 1, splitLine: { show: false } })],
    yAxis: [y, axis("Queue", { type: "value", show: film.seconds > 0, gridIndex: 1, min: 0, max: longest, interval: longest, nameGap: 44 })],
    visualMap,
    tooltip: { formatter: ({ value }) => (Array.isArray(value) ? told(value) : `${value} in the queue`) },
    series: [series, { type: "line", xAxisIndex: 1, yAxisIndex: 1, data: film.seconds ? film.waiting : [], symbolSize: 1, color: colour("accent"), areaStyle: { opacity: 0.2 } }],
  });
}
