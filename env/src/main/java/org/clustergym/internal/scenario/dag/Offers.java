package org.clustergym.internal.scenario.dag;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.clustergym.internal.io.Quantities;
import org.clustergym.scenario.Columns;

/** The rows of a decision: each an offered stage and a number of executors for it. */
final class Offers {
  static final String JOBS = "observation.queue";
  static final String STAGES = "observation.stages";
  static final String CHOICES = "observation.choices";

  /** The most that an episode can hold at once. */
  record Extent(long jobs, long stages, long edges) {
    static final Extent NONE = new Extent(0, 0, 0);

    /** For so many jobs, each of which may be any of these plans. */
    static Extent of(int jobs, List<Plan> plans) {
      return new Extent(
          jobs,
          jobs * plans.stream().mapToLong(plan -> plan.parents.length).max().orElse(0),
          jobs * plans.stream().mapToLong(plan -> plan.edges.length / 2).max().orElse(0));
    }
  }

  final Columns.Rows jobRows;
  final Columns.Rows stageRows;
  final Columns.Rows edgeRows;
  final Columns.Rows choiceRows;

  /** Whether a setting limits the rows. */
  final boolean limited;

  // By row. A stage is held as its id, since storing a reference costs several times as much.
  int[] stages = new int[16];
  int[] counts = new int[stages.length];
  int size;

  /** How many rows the limits have left out. */
  int hidden;

  /** How many of the oldest jobs fit in the observation. */
  int shownJobs;

  /** How many of those come before the first choice that has no row, or own it. */
  private int jobsWithRows;

  private final Spark spark;
  private final int[] limits;

  Offers(Spark spark, Columns layout, Extent extent) {
    this.spark = spark;
    int[] listed =
        layout
            .settings()
            .value(
                "actions.limits",
                text ->
                    Stream.of(StringUtils.split(text, ", "))
                        .mapToInt(each -> (int) Quantities.number(each, 1, 1e6))
                        .sorted()
                        .toArray());
    limits =
        listed.length > 0 ? listed : IntStream.rangeClosed(1, spark.executors.all.length).toArray();
    jobRows = layout.rows(JOBS, extent.jobs);
    stageRows = layout.rows(STAGES, extent.stages);
    choiceRows = layout.rows(CHOICES, extent.stages * (limits.length + 1));
    int usualEdges = 2 * stageRows.usual();
    edgeRows =
        new Columns.Rows(
            stageRows.grows()
                ? (int) Math.max(usualEdges, Math.min(extent.edges, 2 * Columns.MAX_ROWS))
                : usualEdges,
            usualEdges,
            stageRows.grows());
    limited = !(jobRows.grows() && stageRows.grows() && choiceRows.grows());
  }

  /** Leaves one row, and shows no job. */
  void only(DagJob.Stage stage, int count) {
    shownJobs = 0;
    size = 0;
    add(stage, Math.min(count, Math.min(stage.need, spark.unallocated)), true);
  }

  DagJob.Stage stage(int row) {
    return spark.stages.get(stages[row]);
  }

  /** The row of a stage whose count is nearest to this one, the first on a tie; else -1. */
  int nearest(DagJob.Stage stage, int count) {
    int best = -1;
    for (int row = 0; row < size; row++) {
      if (stage(row).equals(stage)
          && (best < 0 || Math.abs(counts[row] - count) < Math.abs(counts[best] - count))) {
        best = row;
      }
    }
    return best;
  }

  void clear() {
    size = 0;
    hidden = 0;
    shownJobs = 0;
    jobsWithRows = 0;
  }

  /** For each stage: all that it can take, and the counts that bring its job to each limit. */
  void list() {
    clear();
    List<DagJob> active = spark.executors.active;
    long stagesSoFar = 0;
    for (int position = 0; position < active.size(); position++) {
      DagJob job = active.get(position);
      stagesSoFar += job.unfinished;
      boolean shown =
          position == 0 || (position < jobRows.most() && stagesSoFar <= stageRows.most());
      shownJobs += shown ? 1 : 0;
      jobsWithRows += shown && size < choiceRows.most() ? 1 : 0;
      for (int word = 0; word < job.ready.length; word++) {
        for (long bits = job.ready[word]; bits != 0; bits &= bits - 1) {
          list(job.stages[(word << 6) + Long.numberOfTrailingZeros(bits)], shown);
        }
      }
    }
  }

  private void list(DagJob.Stage stage, boolean shown) {
    if (stage.chosenIn == spark.round) {
      return;
    }
    int most = Math.min(stage.need, spark.unallocated);
    add(stage, most, shown);
    // Most rounds are for one executor.
    for (int at = 0; most > 1 && at < limits.length; at++) {
      int count = limits[at] - spark.keptBy(stage.job);
      if (count >= most) {
        return;
      } else if (count > 0) {
        add(stage, count, shown);
      }
    }
  }

  /** The jobs that a policy can choose among, the oldest first. */
  List<DagJob> reachable() {
    return limited ? spark.executors.active.subList(0, jobsWithRows) : spark.executors.active;
  }

  /** A stage of a {@link #reachable} job, or the last one that has a row if that one has none. */
  DagJob.Stage withRow(DagJob.Stage stage) {
    return hidden == 0 || nearest(stage, 0) >= 0 ? stage : stage(size - 1);
  }

  private void add(DagJob.Stage stage, int count, boolean shown) {
    if (!shown || size == choiceRows.most()) {
      hidden++;
      return;
    }
    if (size == stages.length) {
      stages = Arrays.copyOf(stages, 2 * size);
      counts = Arrays.copyOf(counts, 2 * size);
    }
    stages[size] = stage.job.firstId + stage.number;
    counts[size++] = count;
  }
}
