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
  private record OfChoice(ColumnTable table, Column stage, Column executors) {
    OfChoice(ColumnTable table) {
      this(
          table,
          table.column("stage", "", "The row of stages that this choice gives executors to."),
          table.column("executors", "", "How many it gives."));
    }
  }

  private record OfStage(
      ColumnTable table,
      Column present,
      Column job,
      Column tasksLeft,
      Column need,
      Column task,
      Column working,
      Column runnable,
      Column path,
      Column children,
      Column order) {
    OfStage(ColumnTable table) {
      this(
          table,
          table.column("present", "", "1 in a row that holds a stage."),
          table.column("job", "", "The row of jobs that it belongs to."),
          table.column("tasks_left", "", "Its tasks that have not started."),
          table.column(
              "need", "", "Those tasks, less the executors that are promised or travel to it."),
          table.column("task_s", "s", "The mean duration of its tasks."),
          table.column("working", "", "The executors that run its tasks."),
          table.column("runnable", "", "1 if its parents have finished."),
          table.column("path_s", "s", "The estimated work of the heaviest path from it on."),
          table.column("children", "", "How many stages wait for it."),
          table.column(
              "runnable_order",
              "",
              "Rises with the moment at which its last parent finished; 0 before that, or with no parent."));
    }
  }

  private record OfEdge(ColumnTable table, Column parent, Column child, Column present) {
    OfEdge(ColumnTable table) {
      this(
          table,
          table.column("parent", "", "The row of stages that must finish first."),
          table.column("child", "", "The row of stages that waits for it."),
          table.column("present", "", "1 in a row that holds an edge."));
    }
  }

  private record OfJob(
      ColumnTable table,
      Column present,
      Column own,
      Column executors,
      Column workLeft,
      Column work,
      Column stagesLeft,
      Column age,
      Column id,
      Column granted) {
    OfJob(ColumnTable table) {
      this(
          table,
          table.column("present", "", "1 in a row that holds a job."),
          table.column("own", "", "1 if the executors in hand have just worked for it."),
          table.column(
              "executors",
              "",
              "Its executors and those on their way, less any in hand that are not promised back."),
          table.column(
              "work_left_s", "s", "The estimated work of its tasks that have not started."),
          table.column("work_s", "s", "Its whole estimated work."),
          table.column("stages_left", "", "Its stages that have not finished."),
          table.column("age_s", "s", "The time since it arrived."),
          table.column("job", "", "Its id: its number within the episode."),
          table.column("granted", "", "All the executors that it was ever given from elsewhere."));
    }
  }

  private record OfCluster(Column executors, Column unallocated, Column jobs, Column time) {
    OfCluster(ColumnTable table) {
      this(
          table.column("executors", "", "How many executors the cluster has."),
          table.column("unallocated", "", "Those in hand that have no work yet."),
          table.column("jobs", "", "The jobs that have arrived and not finished."),
          table.column("time_s", "s", "The clock."));
    }
  }

  private final Spark spark;
  private final Offers offers;
  private final OfChoice choices;
  private final OfStage stages;
  private final OfEdge edges;
  private final OfJob jobs;
  private final OfCluster cluster;
  private int[] rowOfStage = {};
  private int choiceRows;
  private int stageRows;
  private int edgeRows;

  DagColumns(Columns columns, Spark spark, Offers offers) {
    this.spark = spark;
    this.offers = offers;
    columns.resources(List.of("executors"));
    choices = new OfChoice(columns.table("choices", offers.choiceRows, Use.CHOICES));
    stages = new OfStage(columns.table("stages", offers.stageRows, Use.REQUIRED));
    edges = new OfEdge(columns.table("edges", offers.edgeRows, Use.OPTIONAL));
    jobs = new OfJob(columns.table("jobs", offers.jobRows, Use.REQUIRED));
    cluster = new OfCluster(columns.row("cluster", Use.REQUIRED));
  }

  void write(int hiddenRows) {
    choiceRows = 0;
    stageRows = 0;
    edgeRows = 0;
    for (int row = 0; row < offers.shownJobs; row++) {
      writeJob(row, spark.executors.active.get(row));
    }
    choices.table.holds(offers.size);
    choices.table.hides(hiddenRows);
    stages.table.holds(stageRows);
    edges.table.holds(edgeRows);
    jobs.table.holds(offers.shownJobs);
    cluster.executors.set(0, spark.executors.all.length);
    cluster.unallocated.set(0, spark.unallocated);
    cluster.jobs.set(0, spark.executors.active.size());
    cluster.time.set(0, seconds((double) spark.executors.nowMs));
    // A rule's own choice belongs to no job that is shown.
    for (int row = choiceRows; row < offers.size; row++) {
      choices.stage.set(row, 0);
      choices.executors.set(row, 0);
    }
  }

  static float seconds(double ms) {
    return (float) (ms / 1000);
  }

  @SuppressWarnings("ReferenceEquality")
  private void writeJob(int row, DagJob job) {
    jobs.present.set(row, 1);
    jobs.own.set(row, job == spark.groupJob);
    jobs.executors.set(row, spark.keptBy(job));
    jobs.workLeft.set(row, seconds(job.workLeftMs()));
    jobs.work.set(row, seconds(job.plan.totalMs));
    jobs.stagesLeft.set(row, job.unfinished);
    jobs.age.set(row, seconds((double) (spark.executors.nowMs - job.arrivalMs)));
    jobs.id.set(row, job.number);
    jobs.granted.set(row, job.granted);
    rowOfStage = rowOfStage.length < job.stages.length ? new int[job.stages.length] : rowOfStage;
    for (DagJob.Stage stage : job.stages) {
      boolean shown = stage.unstarted + stage.working > 0 && stageRows < stages.table.rows();
      rowOfStage[stage.number] = shown ? stageRows : -1;
      if (shown) {
        writeStage(stageRows++, row, stage);
      }
    }
    for (int child = 0; child < job.stages.length; child++) {
      for (int parent : job.plan.parents[child]) {
        if (rowOfStage[parent] >= 0 && rowOfStage[child] >= 0 && edgeRows < edges.table.rows()) {
          edges.parent.set(edgeRows, rowOfStage[parent]);
          edges.child.set(edgeRows, rowOfStage[child]);
          edges.present.set(edgeRows++, 1);
        }
      }
    }
    for (; choiceRows < offers.size && offers.stages[choiceRows].job == job; choiceRows++) {
      choices.stage.set(choiceRows, Math.max(0, rowOfStage[offers.stages[choiceRows].number]));
      choices.executors.set(choiceRows, offers.counts[choiceRows]);
    }
  }

  private void writeStage(int row, int jobRow, DagJob.Stage stage) {
    stages.present.set(row, 1);
    stages.job.set(row, jobRow);
    stages.tasksLeft.set(row, stage.unstarted);
    stages.need.set(row, Math.max(0, stage.need));
    stages.task.set(row, seconds(stage.meanTaskMs));
    stages.working.set(row, stage.working);
    stages.runnable.set(row, stage.parentsLeft == 0);
    stages.path.set(row, seconds(stage.job.plan.pathMs[stage.number]));
    stages.children.set(row, stage.job.plan.children[stage.number].length);
    stages.order.set(row, stage.runnableSince);
  }
}
