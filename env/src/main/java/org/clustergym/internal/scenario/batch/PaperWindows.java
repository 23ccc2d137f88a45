package org.clustergym.internal.scenario.batch;

import java.util.Collections;
import java.util.List;
import org.clustergym.InputException;
import org.clustergym.internal.scenario.TimeSplit;
import org.clustergym.internal.util.Rng;

/**
 * RLScheduler's episodes: ten fixed ones to test on, and any from the jobs that hold those to train
 * on.
 */
record PaperWindows(int jobs, int length, boolean fixed) {
  static final int JOBS = 10_000;
  static final List<Integer> TESTED =
      List.of(1981, 2756, 4299, 8850, 3316, 2714, 5228, 7762, 4022, 7085);

  PaperWindows {
    int needed = length + (fixed ? Collections.max(TESTED) : 0);
    if (jobs < needed || length > JOBS) {
      throw new InputException(
          "the paper's episodes need %,d of a log's first %,d jobs, and this one has %,d. Use Batch-v0"
              .formatted(needed, JOBS, jobs));
    }
  }

  private int starts() {
    return Math.min(jobs, JOBS) - length + 1;
  }

  int first(long seed, long position) {
    return fixed ? TESTED.get((int) (position % TESTED.size())) : new Rng(seed).nextInt(starts());
  }

  double overlap() {
    // Beyond ten episodes they repeat, so an episode may also meet itself.
    return fixed
        ? (1 + (TESTED.size() - 1) * TimeSplit.overlap(TESTED, length)) / TESTED.size()
        : new TimeSplit(0, Math.min(jobs, JOBS), length, false).overlap();
  }
}
