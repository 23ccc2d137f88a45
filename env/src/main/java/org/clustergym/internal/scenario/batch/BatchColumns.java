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

  private final class OfJob {
    final ColumnTable table = layout.table("jobs", jobRows, Use.CHOICES);
    final Column size = table.share("size", "The job's processors, as a share of the cluster's.");
    final Column processors = table.column("processors", "", "The processors that it asks for.");
    final Column estimate = table.column("estimate_s", "s", "Its time limit.");
    final Column waited = table.column("waited_s", "s", "Its wait so far.");
    final Column starts = table.flag("starts", "1 if it would start at once.");
    final Column ended =
        table.column("user_ended", "", "How many of its user's jobs have ended in this episode.");
    final Column lastRun = table.column("user_last_run_s", "s", "How long the last of those ran.");
    final Column secondRun =
        table.column("user_second_run_s", "s", "How long the one before it ran.");
    final Column accuracy =
        table.share("user_accuracy", "A running mean of their run time over their time limit.");
    final Column repeats =
        table.flag("user_repeats", "1 if the last had this job's processors and time limit.");
    final Column running =
        table.share("user_running", "The processors that the user's running jobs hold.");
    final Column waiting = table.column("user_waiting", "", "How many of the user's jobs wait.");
    final Column id = table.column("job", "", "Its id: its number within the episode.");
    final Column user = table.column("user", "", "Its user's id.");
    final Column submit =
        table.column(
            "submit_s",
            "s",
            "When it arrived, from the episode's first job. In RlScheduler-v0, from the log's start.");
    final Column fairShare =
        table.share(
            "user_fair_share",
            "1 for a user with no recent use, and a half for one with exactly an equal share.");
    final Column sitePriority =
        table.column("site_priority", "", "The priority that a Slurm site's own settings give it.");
  }

  private final class OfRunning {
    final ColumnTable table = layout.table("running", RUNNING_ROWS, Use.OPTIONAL);
    final Column size =
        table.share(
            "size",
            "The processors of a running job. Those that are expected to end first are shown.");
    final Column end = table.column("expected_end_s", "s", "The time until it reaches its limit.");
  }

  private final class OfCluster {
    final ColumnTable table = layout.row("cluster", Use.OPTIONAL);
    final Column free = table.share("free", "The processors that no job holds.");
    final Column processors =
        table.column("processors", "", "How many processors the cluster has.");
    final Column waiting = table.column("waiting", "", "How many jobs wait.");
    final Column waitingSize =
        table.column("waiting_size", "", "The processors that they ask for, over the cluster's.");
    final Column running = table.column("running", "", "How many jobs run.");
    final Column reservations =
        table.column("reservations", "", "How many jobs have a reservation in this pass.");
    final Column shadow =
        table.column(
            "shadow_s",
            "s",
            "The time until the first of those reservations begins; 0 if there is none.");
    final Column time = table.column("time_s", "s", "The clock.");
  }

  private final Columns layout;
  private final Columns.Rows jobRows;
  private final BatchState state;
  private final Protocol protocol;
  private final OfJob jobs;
  private final OfRunning running;
  private final OfCluster cluster;

  BatchColumns(Columns layout, BatchState state, Protocol protocol, Columns.Rows jobRows) {
    this.layout = layout;
    this.jobRows = jobRows;
    this.state = state;
    this.protocol = protocol;
    layout.resources(List.of("processors"));
    jobs = new OfJob();
    running = new OfRunning();
    cluster = new OfCluster();
  }

  boolean showsFairShare() {
    return jobs.fairShare.isRead();
  }

  /** Shows the first so many of these jobs. */
  void write(int[] shown, int rows, int hiddenRows) {
    jobs.table.holds(rows);
    jobs.table.hides(hiddenRows);
    if (jobs.fairShare.isRead()) {
      state.users.prepareShares(state.jobs, shown, rows, state.nowMicros);
    }
    for (int row = 0; row < rows; row++) {
      writeJob(row, shown[row]);
    }
    int count = running.table.isRead() ? Math.min(RUNNING_ROWS, state.running.size()) : 0;
    running.table.holds(count);
    for (int row = 0; row < count; row++) {
      int job = state.running.get(row);
      running.table.set(row, running.size, share(state.jobs.processors[job]));
      running.table.set(
          row, running.end, seconds(Math.max(0, state.dueMicros(job) - state.nowMicros)));
    }
    cluster.free.set(0, share(state.freeProcessors));
    cluster.processors.set(0, state.processors);
    cluster.waiting.set(0, state.waiting.size());
    cluster.waitingSize.set(0, share((double) state.waitingProcessors));
    cluster.running.set(0, state.running.size());
    cluster.reservations.set(0, protocol.reservations());
    cluster.shadow.set(
        0, protocol.reservations() == 0 ? 0 : seconds(protocol.shadowMicros() - state.nowMicros));
    cluster.time.set(0, seconds(state.sinceStart(state.nowMicros)));
  }

  private void writeJob(int row, int job) {
    Jobs all = state.jobs;
    Users.User user = state.users.of(all.user[job]);
    ColumnTable table = jobs.table;
    int processors = all.processors[job];
    boolean starts = jobs.starts.isRead() && protocol.starts(job);
    boolean repeats =
        ((user.lastEstimate ^ all.estimate[job]) | (user.lastProcessors ^ processors)) == 0;
    float fairShare =
        jobs.fairShare.isRead() ? state.users.fairShare(all.user[job], state.nowMicros) : 0;
    table.set(row, jobs.size, share(processors));
    table.set(row, jobs.processors, (float) processors);
    table.set(row, jobs.estimate, seconds(all.estimate[job]));
    table.set(row, jobs.waited, seconds(state.nowMicros - all.submit[job]));
    table.set(row, jobs.starts, starts ? 1f : 0f);
    table.set(row, jobs.ended, (float) user.ended);
    table.set(row, jobs.lastRun, user.lastRunSeconds);
    table.set(row, jobs.secondRun, user.secondRunSeconds);
    table.set(row, jobs.accuracy, user.accuracy);
    table.set(row, jobs.repeats, repeats ? 1f : 0f);
    table.set(row, jobs.running, share(user.runningProcessors));
    table.set(row, jobs.waiting, (float) user.waiting);
    table.set(row, jobs.id, (float) (job - state.first));
    table.set(row, jobs.user, (float) all.user[job]);
    table.set(row, jobs.submit, seconds(all.submit[job] - protocol.originMicros()));
    table.set(row, jobs.fairShare, fairShare);
    table.set(row, jobs.sitePriority, protocol.sitePriority(job));
  }

  private float share(double processors) {
    return (float) processors / state.processors;
  }

  /** Whole seconds stay whole, up to 194 days. */
  static float seconds(long micros) {
    return (float) Table.seconds(micros);
  }
}
