package org.clustergym.internal.scenario.batch;

import java.util.List;
import org.clustergym.internal.trace.Table;
import org.clustergym.scenario.ColumnTable;
import org.clustergym.scenario.Columns;

/** The observation of a batch episode. Sizes are shares of the cluster's processors. */
final class BatchColumns implements Columns.Writer {
  static final List<String> OF_JOB =
      List.of(
          "size",
          "processors",
          "estimate_s",
          "waited_s",
          "starts",
          "user_ended",
          "user_last_run_s",
          "user_second_run_s",
          "user_accuracy",
          "user_repeats",
          "user_running",
          "user_waiting",
          // Stored models read the leading columns, so new ones go last.
          "job",
          "user",
          "submit_s",
          "user_fair_share",
          "site_priority");
  static final List<String> OF_CLUSTER =
      List.of(
          "free",
          "processors",
          "waiting",
          "waiting_size",
          "running",
          "reservations",
          "shadow_s",
          "time_s");

  /** How many running jobs are shown: those that are expected to end first. */
  private static final int RUNNING_ROWS = 32;

  private final BatchState state;
  private final Protocol protocol;
  private final BatchDynamics shown;
  private final ColumnTable jobs;
  private final ColumnTable running;
  private final ColumnTable cluster;
  private int jobRows;
  private int runningRows;

  BatchColumns(
      Columns layout, BatchState state, Protocol protocol, BatchDynamics shown, Columns.Rows rows) {
    this.state = state;
    this.protocol = protocol;
    this.shown = shown;
    layout.resources(List.of("processors"));
    jobs = layout.table("jobs", rows, ColumnTable.Use.CHOICES);
    running = layout.table("running", RUNNING_ROWS, ColumnTable.Use.OPTIONAL);
    cluster = layout.row("cluster", ColumnTable.Use.OPTIONAL);
    List<String> shares =
        List.of(
            "size",
            "starts",
            "user_accuracy",
            "user_repeats",
            "user_running",
            "user_fair_share",
            "free");
    OF_JOB.forEach(name -> jobs.column(name, 0, shares.contains(name) ? 1 : Float.MAX_VALUE));
    running.column("size", 0, 1);
    running.column("expected_end_s");
    OF_CLUSTER.forEach(
        name -> cluster.column(name, 0, shares.contains(name) ? 1 : Float.MAX_VALUE));
  }

  @Override
  public void write(float[] values, boolean everything) {
    jobs.holds(shown.rows());
    if (everything) {
      jobRows = Math.max(jobRows, jobs.rowsInView());
      runningRows = running.rows();
    }
    for (int row = 0; row < Math.max(jobRows, shown.rows()); row++) {
      int at = jobs.rewrite(row);
      if (row < shown.rows()) {
        writeJob(values, at, shown.job(row));
      } else {
        jobs.clear(values, row, row + 1);
      }
    }
    jobRows = shown.rows();
    int count = Math.min(RUNNING_ROWS, state.running.size());
    for (int row = 0; row < count; row++) {
      values[running.start(row)] = share(state.jobs.processors[state.running.get(row)]);
      values[running.start(row) + 1] =
          seconds(Math.max(0, state.dueMicros(state.running.get(row)) - state.nowMicros));
    }
    running.clear(values, count, Math.max(count, runningRows));
    runningRows = count;
    writeCluster(values, cluster.start(0));
  }

  private void writeJob(float[] values, int at, int job) {
    Jobs all = state.jobs;
    Users.User user = state.users.of(all.user[job]);
    values[at++] = share(all.processors[job]);
    values[at++] = all.processors[job];
    values[at++] = seconds(all.estimate[job]);
    values[at++] = seconds(state.nowMicros - all.submit[job]);
    values[at++] = protocol.starts(job) ? 1 : 0;
    values[at++] = user.ended;
    values[at++] = seconds(user.lastRun);
    values[at++] = seconds(user.secondRun);
    values[at++] = (float) user.accuracy;
    values[at++] =
        user.lastEstimate == all.estimate[job] && user.lastProcessors == all.processors[job]
            ? 1
            : 0;
    values[at++] = share(user.runningProcessors);
    values[at++] = user.waiting;
    values[at++] = job - state.first;
    values[at++] = all.user[job];
    values[at++] = seconds(all.submit[job] - protocol.originMicros());
    values[at++] = state.users.fairShare(all.user[job], state.nowMicros);
    values[at] = (float) protocol.sitePriority(job);
  }

  private void writeCluster(float[] values, int at) {
    values[at++] = share(state.freeProcessors);
    values[at++] = state.processors;
    values[at++] = state.waiting.size();
    values[at++] = share(state.waitingProcessors);
    values[at++] = state.running.size();
    values[at++] = protocol.reservations();
    values[at++] =
        protocol.reservations() == 0 ? 0 : seconds(protocol.shadowMicros() - state.nowMicros);
    values[at] = seconds(shown.nowMicros());
  }

  private float share(long processors) {
    return (float) processors / state.processors;
  }

  /** Whole seconds stay whole, up to 194 days. */
  static float seconds(long micros) {
    return (float) Table.seconds(micros);
  }
}
