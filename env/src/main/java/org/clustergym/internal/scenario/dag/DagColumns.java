package org.clustergym.internal.scenario.dag;

import java.util.List;
import org.clustergym.scenario.Column;
import org.clustergym.scenario.ColumnTable;
import org.clustergym.scenario.ColumnTable.Use;
import org.clustergym.scenario.Columns;
import org.clustergym.scenario.StateCopy;

/**
 * The observation of a DAG episode. Stored models read the leading columns, so new ones go last.
 */
final class DagColumns implements StateCopy.Fixed {
  private final class OfChoice {
    final ColumnTable table = layout.table("choices", offers.choiceRows, Use.CHOICES);
    final Column stage =
        table.column("stage", "", "The row of stages that this choice gives executors to.");
    final Column executors = table.column("executors", "", "How many it gives.");
  }

  private final class OfStage {
    final ColumnTable table = layout.table("stages", offers.stageRows, Use.REQUIRED);
    final Column present = table.column("present", "", "1 in a row that holds a stage.");
    final Column job = table.column("job", "", "The row of jobs that it belongs to.");
    final Column tasksLeft = table.column("tasks_left", "", "Its tasks that have not started.");
    final Column need =
        table.column(
            "need", "", "Those tasks, less the executors that are promised or travel to it.");
    final Column task = table.column("task_s", "s", "The mean duration of its tasks.");
    final Column working = table.column("working", "", "The executors that run its tasks.");
    final Column runnable = table.column("runnable", "", "1 if its parents have finished.");
    final Column path =
        table.column("path_s", "s", "The estimated work of the heaviest path from it on.");
    final Column children = table.column("children", "", "How many stages wait for it.");
    final Column order =
        table.column(
            "runnable_order",
            "",
            "Rises with the moment at which its last parent finished; 0 before that, or with no parent.");
  }

  private final class OfEdge {
    final ColumnTable table = layout.table("edges", offers.edgeRows, Use.OPTIONAL);
    final Column parent = table.column("parent", "", "The row of stages that must finish first.");
    final Column child = table.column("child", "", "The row of stages that waits for it.");
    final Column present = table.column("present", "", "1 in a row that holds an edge.");
  }

  private final class OfJob {
    final ColumnTable table = layout.table("jobs", offers.jobRows, Use.REQUIRED);
    final Column present = table.column("present", "", "1 in a row that holds a job.");
    final Column own =
        table.column("own", "", "1 if the executors in hand have just worked for it.");
    final Column executors =
        table.column(
            "executors",
            "",
            "Its executors and those on their way, less any in hand that are not promised back.");
    final Column workLeft =
        table.column("work_left_s", "s", "The estimated work of its tasks that have not started.");
    final Column work = table.column("work_s", "s", "Its whole estimated work.");
    final Column stagesLeft = table.column("stages_left", "", "Its stages that have not finished.");
    final Column age = table.column("age_s", "s", "The time since it arrived.");
    final Column id = table.column("job", "", "Its id: its number within the episode.");
    final Column granted =
        table.column("granted", "", "All the executors that it was ever given from elsewhere.");
  }

  private final class OfCluster {
    final ColumnTable table = layout.row("cluster", Use.REQUIRED);
    final Column executors = table.column("executors", "", "How many executors the cluster has.");
    final Column unallocated =
        table.column("unallocated", "", "Those in hand that have no work yet.");
    final Column jobs = table.column("jobs", "", "The jobs that have arrived and not finished.");
    final Column time = table.column("time_s", "s", "The clock.");
  }

  private final Columns layout;
  private final Spark spark;
  private final Offers offers;
  private final OfChoice choices;
  private final OfStage stages;
  private final OfEdge edges;
  private final OfJob jobs;
  private final OfCluster cluster;

  /** By id; -1 for a stage that is not shown. */
  private int[] rowOfStage = {};

  /** By the row of a job: the row of its first edge. */
  private final int[] firstEdges;

  private int jobRows;

  DagColumns(Columns layout, Spark spark, Offers offers) {
    this.layout = layout;
    this.spark = spark;
    this.offers = offers;
    layout.resources(List.of("executors"));
    choices = new OfChoice();
    stages = new OfStage();
    edges = new OfEdge();
    jobs = new OfJob();
    cluster = new OfCluster();
    firstEdges = new int[jobs.table.rows() + 1];
  }

  void write(int hiddenRows) {
    int stageRows = 0;
    if (rowOfStage.length < spark.stages.size()) {
      rowOfStage = new int[2 * spark.stages.size()];
    }
    for (int row = 0; row < offers.shownJobs; row++) {
      DagJob job = spark.executors.active.get(row);
      // Rows only move when a stage finishes, and then only from its job on.
      boolean moved = layout.jumped() || row >= jobRows || job.number >= spark.oldestReshaped;
      writeJob(row, job, moved);
      stageRows =
          moved || job.touched
              ? writeStages(row, job, stageRows, moved)
              : Math.min(stages.table.rows(), stageRows + job.unfinished);
      if (moved) {
        firstEdges[row + 1] = writeEdges(job, firstEdges[row]);
      }
    }
    // A rule's own choice belongs to no job that is shown.
    boolean shown = offers.shownJobs > 0;
    for (int row = 0; row < offers.size; row++) {
      choices.stage.set(row, shown ? Math.max(0, rowOfStage[offers.stages[row]]) : 0);
      choices.executors.set(row, shown ? offers.counts[row] : 0);
    }
    spark.oldestReshaped = Integer.MAX_VALUE;
    jobRows = offers.shownJobs;
    choices.table.holds(offers.size);
    choices.table.hides(hiddenRows);
    stages.table.holds(stageRows);
    edges.table.holds(firstEdges[jobRows]);
    jobs.table.holds(jobRows);
    cluster.executors.set(0, spark.executors.all.length);
    cluster.unallocated.set(0, spark.unallocated);
    cluster.jobs.set(0, spark.executors.active.size());
    cluster.time.set(0, seconds((double) spark.executors.nowMs));
  }

  static float seconds(double ms) {
    return (float) (ms / 1000);
  }

  private void writeJob(int row, DagJob job, boolean moved) {
    jobs.table.set(row, jobs.own, job.equals(spark.groupJob) ? 1 : 0);
    jobs.table.set(row, jobs.executors, spark.keptBy(job));
    jobs.table.set(row, jobs.age, seconds((double) (spark.executors.nowMs - job.arrivalMs)));
    jobs.table.set(row, jobs.granted, job.granted);
    if (moved) {
      jobs.table.set(row, jobs.present, 1);
      jobs.table.set(row, jobs.work, seconds(job.plan.totalMs));
      jobs.table.set(row, jobs.stagesLeft, job.unfinished);
      jobs.table.set(row, jobs.id, job.number);
    }
  }

  /** Returns the next free row, as {@link #writeEdges} does. */
  private int writeStages(int jobRow, DagJob job, int row, boolean moved) {
    for (DagJob.Stage stage : job.stages) {
      if (stage.unstarted + stage.working == 0 || row == stages.table.rows()) {
        rowOfStage[job.firstId + stage.number] = -1;
        continue;
      }
      stages.table.set(row, stages.tasksLeft, stage.unstarted);
      stages.table.set(row, stages.need, Math.max(0, stage.need));
      stages.table.set(row, stages.working, stage.working);
      if (moved) {
        stages.table.set(row, stages.present, 1);
        stages.table.set(row, stages.job, jobRow);
        stages.table.set(row, stages.task, seconds(stage.meanTaskMs));
        stages.table.set(row, stages.runnable, stage.parentsLeft == 0 ? 1 : 0);
        stages.table.set(row, stages.path, seconds(job.plan.pathMs[stage.number]));
        stages.table.set(row, stages.children, job.plan.children[stage.number].length);
        stages.table.set(row, stages.order, stage.runnableSince);
      }
      rowOfStage[job.firstId + stage.number] = row++;
    }
    jobs.workLeft.set(jobRow, seconds(job.workLeftMs()));
    job.touched = false;
    return row;
  }

  private int writeEdges(DagJob job, int row) {
    for (int at = 0; at < job.plan.edges.length && row < edges.table.rows(); at += 2) {
      int parent = rowOfStage[job.firstId + job.plan.edges[at]];
      int child = rowOfStage[job.firstId + job.plan.edges[at + 1]];
      if (parent >= 0 && child >= 0) {
        edges.table.set(row, edges.parent, parent);
        edges.table.set(row, edges.child, child);
        edges.table.set(row++, edges.present, 1);
      }
    }
    return row;
  }
}
