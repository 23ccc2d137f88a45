package org.clustergym.internal.scenario.batch;

import java.util.List;
import org.clustergym.internal.trace.Table;
import org.clustergym.scenario.Column;
import org.clustergym.scenario.ColumnTable;
import org.clustergym.scenario.ColumnTable.Use;
import org.clustergym.scenario.Columns;
import org.clustergym.scenario.StateCopy;

/**
 * The observation of a batch episode. Stored models read the leading columns, so new ones go last.
 */
final class BatchColumns implements StateCopy.Fixed {
  /** How many running jobs are shown: those that are expected to end first. */
  private static final int RUNNING_ROWS = 32;

  private record OfJob(
      ColumnTable table,
      Column size,
      Column processors,
      Column estimate,
      Column waited,
      Column starts,
      Column ended,
      Column lastRun,
      Column secondRun,
      Column accuracy,
      Column repeats,
      Column running,
      Column waiting,
      Column id,
      Column user,
      Column submit,
      Column fairShare,
      Column sitePriority) {
    OfJob(ColumnTable table) {
      this(
          table,
          table.share("size", "The job's processors, as a share of the cluster's."),
          table.column("processors", "", "The processors that it asks for."),
          table.column("estimate_s", "s", "Its time limit."),
          table.column("waited_s", "s", "Its wait so far."),
          table.flag("starts", "1 if it would start at once."),
          table.column("user_ended", "", "How many of its user's jobs have ended in this episode."),
          table.column("user_last_run_s", "s", "How long the last of those ran."),
          table.column("user_second_run_s", "s", "How long the one before it ran."),
          table.share("user_accuracy", "A running mean of their run time over their time limit."),
          table.flag("user_repeats", "1 if the last had this job's processors and time limit."),
          table.share("user_running", "The processors that the user's running jobs hold."),
          table.column("user_waiting", "", "How many of the user's jobs wait."),
          table.column("job", "", "Its id: its number within the episode."),
          table.column("user", "", "Its user's id."),
          table.column(
              "submit_s",
              "s",
              "When it arrived, from the episode's first job. In RlScheduler-v0, from the log's start."),
          table.share(
              "user_fair_share",
              "1 for a user with no recent use, and a half for one with exactly an equal share."),
          table.column(
              "site_priority", "", "The priority that a Slurm site's own settings give it."));
    }
  }

  private record OfRunning(ColumnTable table, Column size, Column end) {
    OfRunning(ColumnTable table) {
      this(
          table,
          table.share(
              "size",
              "The processors of a running job. Those that are expected to end first are shown."),
          table.column("expected_end_s", "s", "The time until it reaches its limit."));
    }
  }

  private record OfCluster(
      Column free,
      Column processors,
      Column waiting,
      Column waitingSize,
      Column running,
      Column reservations,
      Column shadow,
      Column time) {
    OfCluster(ColumnTable table) {
      this(
          table.share("free", "The processors that no job holds."),
          table.column("processors", "", "How many processors the cluster has."),
          table.column("waiting", "", "How many jobs wait."),
          table.column("waiting_size", "", "The processors that they ask for, over the cluster's."),
          table.column("running", "", "How many jobs run."),
          table.column("reservations", "", "How many jobs have a reservation in this pass."),
          table.column(
              "shadow_s",
              "s",
              "The time until the first of those reservations begins; 0 if there is none."),
          table.column("time_s", "s", "The clock."));
    }
  }

  private final BatchState state;
  private final Protocol protocol;
  private final OfJob jobs;
  private final OfRunning running;
  private final OfCluster cluster;

  BatchColumns(Columns columns, BatchState state, Protocol protocol, Columns.Rows rows) {
    this.state = state;
    this.protocol = protocol;
    columns.resources(List.of("processors"));
    jobs = new OfJob(columns.table("jobs", rows, Use.CHOICES));
    running = new OfRunning(columns.table("running", RUNNING_ROWS, Use.OPTIONAL));
    cluster = new OfCluster(columns.row("cluster", Use.OPTIONAL));
  }

  /** Shows the first so many of these jobs. */
  void write(int[] shown, int rows, int hiddenRows) {
    jobs.table.holds(rows);
    jobs.table.hides(hiddenRows);
    for (int row = 0; row < rows; row++) {
      writeJob(row, shown[row]);
    }
    int count = Math.min(RUNNING_ROWS, state.running.size());
    running.table.holds(count);
    for (int row = 0; row < count; row++) {
      int job = state.running.get(row);
      running.size.set(row, share(state.jobs.processors[job]));
      running.end.set(row, seconds(Math.max(0, state.dueMicros(job) - state.nowMicros)));
    }
    cluster.free.set(0, share(state.freeProcessors));
    cluster.processors.set(0, state.processors);
    cluster.waiting.set(0, state.waiting.size());
    cluster.waitingSize.set(0, share(state.waitingProcessors));
    cluster.running.set(0, state.running.size());
    cluster.reservations.set(0, protocol.reservations());
    cluster.shadow.set(
        0, protocol.reservations() == 0 ? 0 : seconds(protocol.shadowMicros() - state.nowMicros));
    cluster.time.set(0, seconds(state.sinceStart(state.nowMicros)));
  }

  private void writeJob(int row, int job) {
    Jobs all = state.jobs;
    Users.User user = state.users.of(all.user[job]);
    jobs.size.set(row, share(all.processors[job]));
    jobs.processors.set(row, all.processors[job]);
    jobs.estimate.set(row, seconds(all.estimate[job]));
    jobs.waited.set(row, seconds(state.nowMicros - all.submit[job]));
    jobs.starts.set(row, protocol.starts(job));
    jobs.ended.set(row, user.ended);
    jobs.lastRun.set(row, seconds(user.lastRun));
    jobs.secondRun.set(row, seconds(user.secondRun));
    jobs.accuracy.set(row, user.accuracy);
    jobs.repeats.set(
        row, user.lastEstimate == all.estimate[job] && user.lastProcessors == all.processors[job]);
    jobs.running.set(row, share(user.runningProcessors));
    jobs.waiting.set(row, user.waiting);
    jobs.id.set(row, job - state.first);
    jobs.user.set(row, all.user[job]);
    jobs.submit.set(row, seconds(all.submit[job] - protocol.originMicros()));
    jobs.fairShare.set(row, state.users.fairShare(all.user[job], state.nowMicros));
    jobs.sitePriority.set(row, protocol.sitePriority(job));
  }

  private float share(long processors) {
    return (float) processors / state.processors;
  }

  /** Whole seconds stay whole, up to 194 days. */
  static float seconds(long micros) {
    return (float) Table.seconds(micros);
  }
}
