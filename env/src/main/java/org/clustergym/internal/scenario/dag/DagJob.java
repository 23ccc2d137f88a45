package org.clustergym.internal.scenario.dag;

import org.jspecify.annotations.Nullable;

/** A job in an episode. */
final class DagJob {

  final int number;
  final Plan plan;
  final long arrivalMs;
  final Stage[] stages;

  /** The id of its first stage. The others follow. */
  final int firstId;

  /** A bit for each stage that needs executors, and whose parents need none. */
  final long[] ready;

  boolean started;

  /** Whether a stage's counts have changed. Whoever shows the job puts it back. */
  boolean touched;

  /** Those that work or are parked at it. */
  int executors;

  /** The first of its parked executors, which are linked; or -1. */
  int parked = -1;

  /** Executors that travel to it, or are promised to it from elsewhere. */
  int expected;

  /** All that it was ever granted from elsewhere, which is what FIFO counts. */
  int granted;

  // How many of its stages are so.
  int uncovered;
  int withUnstarted;
  int unfinished;

  DagJob(int number, int firstId, Plan plan, long arrivalMs, Promises.Pool pool) {
    this.number = number;
    this.firstId = firstId;
    this.plan = plan;
    this.arrivalMs = arrivalMs;
    stages = new Stage[plan.parents.length];
    ready = new long[(stages.length + 63) >> 6];
    for (int stage = 0; stage < stages.length; stage++) {
      stages[stage] = new Stage(this, stage, new Promises(pool));
      stages[stage].noteReady();
    }
    uncovered = stages.length;
    withUnstarted = stages.length;
    unfinished = stages.length;
  }

  int tally() {
    return executors + expected;
  }

  /** The estimated work of the tasks that have not started. */
  double workLeftMs() {
    double sum = 0;
    for (Stage stage : stages) {
      sum += stage.workLeftMs();
    }
    return sum;
  }

  /** One of its stages. */
  static final class Stage {
    final DagJob job;
    final int number;
    final double meanTaskMs;

    /** By level times three plus the way of coming. */
    final int[][] durations;

    /** Those of the executors that work on it. */
    final Promises promises;

    int unstarted;
    int working;

    /** Its unstarted tasks, less the executors that are promised or travel to it. */
    int need;

    int parentsLeft;
    private int parentsInNeed;

    /** Rises with the moment at which its parents had all finished. */
    int runnableSince;

    /** The last round in which it was chosen. */
    long chosenIn = -2;

    private Stage(DagJob job, int number, Promises promises) {
      this.promises = promises;
      durations = job.plan.durations[number];
      this.job = job;
      this.number = number;
      meanTaskMs = job.plan.query.stages().get(number).meanTaskMs();
      unstarted = job.plan.query.stages().get(number).tasks();
      need = unstarted;
      parentsLeft = job.plan.parents[number].length;
      parentsInNeed = parentsLeft;
    }

    void addNeed(int change) {
      boolean needed = need > 0;
      need += change;
      job.touched = true;
      if (needed != (need > 0)) {
        countNeed(needed ? -1 : 1);
      }
    }

    private void countNeed(int sign) {
      job.uncovered += sign;
      noteReady();
      for (int child : job.plan.children[number]) {
        job.stages[child].parentsInNeed += sign;
        job.stages[child].noteReady();
      }
    }

    private void noteReady() {
      job.ready[number >> 6] &= ~(1L << number);
      job.ready[number >> 6] |= (isReady() ? 1L : 0) << number;
    }

    private boolean isReady() {
      return need > 0 && parentsInNeed == 0;
    }

    boolean isOffered(long round) {
      return isReady() && chosenIn != round;
    }

    double workLeftMs() {
      return unstarted * meanTaskMs;
    }
  }

  /** Its first uncovered stage that can run, in the order in which they became able to. */
  @Nullable Stage firstRunnable(long round) {
    Stage first = null;
    for (Stage stage : stages) {
      if (stage.parentsLeft == 0
          && stage.need > 0
          && stage.chosenIn != round
          && (first == null || stage.runnableSince < first.runnableSince)
          && (round < 0 || stage.isOffered(round))) {
        first = stage;
      }
    }
    return first;
  }

  @Nullable Stage firstOffered(long round) {
    for (int i = 0; uncovered > 0 && i < stages.length; i++) {
      if (stages[i].isOffered(round)) {
        return stages[i];
      }
    }
    return null;
  }
}
