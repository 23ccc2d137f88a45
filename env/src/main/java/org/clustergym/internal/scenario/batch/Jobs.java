package org.clustergym.internal.scenario.batch;

import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.util.Rng;
import org.clustergym.scenario.StateCopy;

/** Batch jobs in order of submission, as columns. Times are microseconds. */
final class Jobs implements StateCopy.Fixed {
  long[] submit;
  long[] run;
  long[] estimate;
  int[] processors;

  /** Numbered from 0. All jobs of no known user share one. */
  int[] user;

  int users = 1;

  /** Blank where the log does not give it. Empty for synthetic jobs. */
  long[] recordedWait = {};

  /** The jobs that were still waiting when their log was exported. */
  BitSet pending = new BitSet();

  // The rest is only for jobs that are placed on nodes.

  /** The position of each one's among {@link #shapes}. */
  int[] shape = {};

  List<Shape> shapes = List.of();

  /** The position of each one's among the site's standings. */
  int[] standing = {};

  /** The id of each one's array, or blank. */
  long[] array = {};

  /** How long before its arrival each was submitted. */
  long[] held = {};

  /** For each job that was running at the export, the nodes that it is known to have had. */
  Map<Integer, BitSet> nodesAtExport = new HashMap<>();

  Jobs(int count) {
    submit = new long[count];
    run = new long[count];
    estimate = new long[count];
    processors = new int[count];
    user = new int[count];
  }

  /** A copy that shares every column. */
  private Jobs(Jobs of) {
    submit = of.submit;
    run = of.run;
    estimate = of.estimate;
    processors = of.processors;
    user = of.user;
    users = of.users;
    recordedWait = of.recordedWait;
    pending = of.pending;
    shape = of.shape;
    shapes = of.shapes;
    standing = of.standing;
    array = of.array;
    held = of.held;
    nodesAtExport = of.nodesAtExport;
  }

  int count() {
    return submit.length;
  }

  /**
   * These jobs, of which some arrive up to so much later. They keep their order, and those that
   * came together still do.
   */
  Jobs moved(int first, int count, long mostMicros, Rng rng) {
    Jobs copy = new Jobs(this);
    copy.submit = submit.clone();
    long delay = 0;
    for (int job = first; job < first + count; job++) {
      if (job == first || submit[job] != submit[job - 1]) {
        delay = (long) (rng.nextDouble() * (double) mostMicros);
      }
      copy.submit[job] += delay;
    }
    Arrays.sort(copy.submit, first, first + count);
    return copy;
  }

  /** These jobs, with the run times of some drawn within the whole second that a log gives. */
  Jobs unrounded(int first, int count, Rng rng) {
    Jobs copy = new Jobs(this);
    copy.run = run.clone();
    for (int job = first; job < first + count; job++) {
      copy.run[job] =
          Math.max(0, run[job] + (long) ((rng.nextDouble() - 0.5) * Table.MICROS_PER_SECOND));
    }
    return copy;
  }

  /** New columns with these jobs on nodes. A job that is pending keeps its position. */
  Jobs select(int[] jobs) {
    UnaryOperator<long[]> longs =
        column -> Arrays.stream(jobs).mapToLong(job -> column[job]).toArray();
    UnaryOperator<int[]> ints = column -> Arrays.stream(jobs).map(job -> column[job]).toArray();
    Jobs copy = new Jobs(this);
    copy.submit = longs.apply(submit);
    copy.run = longs.apply(run);
    copy.estimate = longs.apply(estimate);
    copy.processors = ints.apply(processors);
    copy.user = ints.apply(user);
    copy.recordedWait = longs.apply(recordedWait);
    copy.shape = ints.apply(shape);
    copy.standing = ints.apply(standing);
    copy.array = longs.apply(array);
    copy.held = longs.apply(held);
    return copy;
  }

  Shape shapeOf(int job) {
    return shapes.get(shape[job]);
  }
}
