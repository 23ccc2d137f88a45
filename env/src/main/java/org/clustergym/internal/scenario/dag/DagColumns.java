package org.clustergym.internal.scenario.dag;

import java.util.List;
import java.util.stream.Stream;
import org.clustergym.scenario.ColumnTable;
import org.clustergym.scenario.Columns;

/** The observation of a DAG episode. Work is the estimate of it, in seconds. */
final class DagColumns implements Columns.Writer {
  private final Spark spark;
  private final Offers offers;
  private final ColumnTable choices;
  private final ColumnTable stages;
  private final ColumnTable edges;
  private final ColumnTable jobs;
  private final ColumnTable cluster;

  /** How many rows of the first four were last written. */
  private final int[] written = new int[4];

  private int[] rowOfStage = {};
  private int choiceRows;
  private int stageRows;
  private int edgeRows;

  DagColumns(Columns layout, Spark spark, Offers offers) {
    this.spark = spark;
    this.offers = offers;
    layout.resources(List.of("executors"));
    choices =
        table(layout, "choices", offers.choiceRows, ColumnTable.Use.CHOICES, "stage", "executors");
    stages =
        table(
            layout,
            "stages",
            offers.stageRows,
            ColumnTable.Use.REQUIRED,
            "present",
            "job",
            "tasks_left",
            "need",
            "task_s",
            "working",
            "runnable",
            "path_s",
            "children",
            // Stored models read the leading columns, so new ones go last.
            "runnable_order");
    edges =
        table(
            layout,
            "edges",
            offers.edgeRows,
            ColumnTable.Use.OPTIONAL,
            "parent",
            "child",
            "present");
    jobs =
        table(
            layout,
            "jobs",
            offers.jobRows,
            ColumnTable.Use.REQUIRED,
            "present",
            "own",
            "executors",
            "work_left_s",
            "work_s",
            "stages_left",
            "age_s",
            "job",
            "granted");
    cluster = layout.row("cluster", ColumnTable.Use.REQUIRED);
    Stream.of("executors", "unallocated", "jobs", "time_s").forEach(cluster::column);
  }

  private static ColumnTable table(
      Columns layout, String name, Columns.Rows rows, ColumnTable.Use use, String... columns) {
    ColumnTable grid = layout.table(name, rows, use);
    Stream.of(columns).forEach(grid::column);
    return grid;
  }

  @Override
  public void write(float[] values, boolean everything) {
    choiceRows = 0;
    stageRows = 0;
    edgeRows = 0;
    for (int row = 0; row < offers.shownJobs; row++) {
      writeJob(values, row, spark.executors.active.get(row));
    }
    for (int row = choiceRows; row < staleRows(choices, 0, everything); row++) {
      choices.rewrite(row);
    }
    clearFrom(values, choices, 0, choiceRows, everything);
    clearFrom(values, stages, 1, stageRows, everything);
    clearFrom(values, edges, 2, edgeRows, everything);
    clearFrom(values, jobs, 3, offers.shownJobs, everything);
    int at = cluster.start(0);
    values[at++] = spark.executors.all.length;
    values[at++] = spark.unallocated;
    values[at++] = spark.executors.active.size();
    values[at] = seconds((double) spark.executors.nowMs);
  }

  private void clearFrom(
      float[] values, ColumnTable grid, int which, int rows, boolean everything) {
    grid.clear(values, rows, Math.max(rows, staleRows(grid, which, everything)));
    grid.holds(rows);
    written[which] = rows;
  }

  private int staleRows(ColumnTable grid, int which, boolean everything) {
    return everything ? grid.rowsInView() : written[which];
  }

  static float seconds(double ms) {
    return (float) (ms / 1000);
  }

  @SuppressWarnings("ReferenceEquality")
  private void writeJob(float[] values, int row, DagJob job) {
    int at = jobs.start(row);
    values[at++] = 1;
    values[at++] = job == spark.groupJob ? 1 : 0;
    values[at++] = spark.keptBy(job);
    values[at++] = seconds(job.workLeftMs());
    values[at++] = seconds(job.plan.totalMs);
    values[at++] = job.unfinished;
    values[at++] = seconds((double) (spark.executors.nowMs - job.arrivalMs));
    values[at++] = job.number;
    values[at] = job.granted;
    rowOfStage = rowOfStage.length < job.stages.length ? new int[job.stages.length] : rowOfStage;
    for (DagJob.Stage stage : job.stages) {
      boolean shown = stage.unstarted + stage.working > 0 && stageRows < stages.rows();
      rowOfStage[stage.number] = shown ? stageRows : -1;
      if (shown) {
        writeStage(values, stages.start(stageRows++), row, stage);
      }
    }
    for (int child = 0; child < job.stages.length; child++) {
      for (int parent : job.plan.parents[child]) {
        if (rowOfStage[parent] >= 0 && rowOfStage[child] >= 0 && edgeRows < edges.rows()) {
          at = edges.start(edgeRows++);
          values[at++] = rowOfStage[parent];
          values[at++] = rowOfStage[child];
          values[at] = 1;
        }
      }
    }
    for (; choiceRows < offers.size && offers.stages[choiceRows].job == job; choiceRows++) {
      at = choices.rewrite(choiceRows);
      values[at] = Math.max(0, rowOfStage[offers.stages[choiceRows].number]);
      values[at + 1] = offers.counts[choiceRows];
    }
  }

  private static void writeStage(float[] values, int at, int jobRow, DagJob.Stage stage) {
    values[at++] = 1;
    values[at++] = jobRow;
    values[at++] = stage.unstarted;
    values[at++] = Math.max(0, stage.need);
    values[at++] = seconds(stage.meanTaskMs);
    values[at++] = stage.working;
    values[at++] = stage.parentsLeft == 0 ? 1 : 0;
    values[at++] = seconds(stage.job.plan.pathMs[stage.number]);
    values[at++] = stage.job.plan.children[stage.number].length;
    values[at] = stage.runnableSince;
  }
}
