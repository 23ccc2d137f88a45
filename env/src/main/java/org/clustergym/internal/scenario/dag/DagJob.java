package org.clustergym.internal.scenario.dag;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A job in an episode. */
final class DagJob {

  final int number;
  final Plan plan;
  final long arrivalMs;
  final Stage[] stages;
  boolean started;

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

  DagJob(int number, Plan plan, long arrivalMs) {
    this.number = number;
    this.plan = plan;
    this.arrivalMs = arrivalMs;
    stages = new Stage[plan.parents.length];
    Arrays.setAll(stages, stage -> new Stage(this, stage));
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

    /** What the executors that work on it are to do next, in order. Empty stands for nothing. */
    final Deque<Optional<Stage>> promises = new ArrayDeque<>(0);

    int unstarted;
    int working;

    /** Its unstarted tasks, less the executors that are promised or travel to it. */
    int need;

    int parentsLeft;

    /** Rises with the moment at which its parents had all finished. */
    int runnableSince;

    /** The last round in which it was chosen. */
    long chosenIn = -2;

    private Stage(DagJob job, int number) {
      this.job = job;
      this.number = number;
      meanTaskMs = job.plan.query.stages().get(number).meanTaskMs();
      unstarted = job.plan.query.stages().get(number).tasks();
      need = unstarted;
      parentsLeft = job.plan.parents[number].length;
    }

    void addNeed(int change) {
      job.uncovered += (need + change > 0 ? 1 : 0) - (need > 0 ? 1 : 0);
      need += change;
    }

    boolean isOffered(long round) {
      if (need <= 0 || chosenIn == round) {
        return false;
      }
      for (int parent : job.plan.parents[number]) {
        if (job.stages[parent].need > 0) {
          return false;
        }
      }
      return true;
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
