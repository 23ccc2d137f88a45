package org.clustergym.internal.scenario.dag;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.clustergym.env.Observation;
import org.clustergym.env.Spec;
import org.clustergym.scenario.FastLog;
import org.clustergym.scenario.Features;
import org.clustergym.scenario.InputSet;

/** Inputs for choosing a stage and a number of executors, and a row for choosing nothing. */
final class DagFeatures implements Features {
  static final InputSet SET =
      new InputSet("dag", List.of(), spec -> List.of(), (spec, none) -> new DagFeatures(spec));

  private static final List<String> SHARED = List.of("jobs", "even_share", "group", "work_left");
  private static final List<String> OF_ROW =
      List.of(
          "nothing",
          "own",
          "runnable",
          "job_work",
          "job_rank",
          "kept",
          "after",
          "log_after",
          "takes_group",
          "job_time_after",
          "stage_time",
          "tasks_each",
          "critical");

  private final Spec spec;
  private final Spec.Field[] choice;
  private final Spec.Field[] stage;
  private final Spec.Field[] job;
  private final Spec.Field[] cluster;
  private final float[] shared = new float[SHARED.size()];
  private final float[] rows;

  // By job: how many have less work left, and its heaviest offered path.
  private final int[] rank;
  private final float[] heaviest;
  private final long[] byWork;
  private int count;

  private DagFeatures(Spec spec) {
    this.spec = spec;
    choice = fields("choices", "stage", "executors");
    stage = fields("stages", "job", "tasks_left", "task_s", "working", "runnable", "path_s");
    job = fields("jobs", "present", "own", "executors", "work_left_s");
    cluster = fields("cluster", "executors", "unallocated", "jobs");
    rows = new float[(spec.machines() + 1) * OF_ROW.size()];
    rank = new int[spec.part("jobs").shape().get(0)];
    heaviest = new float[rank.length];
    byWork = new long[rank.length];
  }

  private Spec.Field[] fields(String part, String... columns) {
    return Stream.of(columns).map(column -> spec.field(part, column)).toArray(Spec.Field[]::new);
  }

  @Override
  public int read(Observation seen) {
    float work = 0;
    int jobs = 0;
    for (; jobs < rank.length && job[0].of(seen, jobs) > 0; jobs++) {
      work += job[3].of(seen, jobs);
      heaviest[jobs] = 1e-6f;
      // The bits of a float that is not negative sort as it does.
      byWork[jobs] = (long) Float.floatToRawIntBits(job[3].of(seen, jobs)) << 32 | jobs;
    }
    Arrays.sort(byWork, 0, jobs);
    for (int i = 0; i < jobs; i++) {
      rank[(int) byWork[i]] = i;
    }
    float executors = cluster[0].of(seen, 0);
    shared[0] = FastLog.of(cluster[2].of(seen, 0)) - 2.5f;
    shared[1] = 3 / Math.max(1, cluster[2].of(seen, 0)) - 0.5f;
    shared[2] = FastLog.of(cluster[1].of(seen, 0)) / 2 - 1.2f;
    shared[3] = FastLog.of(work / executors) / 2 - 2.5f;
    count = seen.legalCount();
    for (int row = 0; row < count; row++) {
      int of = (int) choice[0].of(seen, row);
      int itsJob = (int) stage[0].of(seen, of);
      heaviest[itsJob] = Math.max(heaviest[itsJob], stage[5].of(seen, of));
    }
    for (int row = 0; row < count; row++) {
      readChoice(seen, row);
    }
    Arrays.fill(rows, count * OF_ROW.size(), (count + 1) * OF_ROW.size(), 0);
    rows[count * OF_ROW.size()] = 2;
    return spec.defers() ? count + 1 : count;
  }

  private void readChoice(Observation seen, int row) {
    int of = (int) choice[0].of(seen, row);
    int itsJob = (int) stage[0].of(seen, of);
    float given = choice[1].of(seen, row);
    float kept = job[2].of(seen, itsJob);
    float work = job[3].of(seen, itsJob);
    float tasksEach = stage[1].of(seen, of) / (given + stage[3].of(seen, of));
    int at = row * OF_ROW.size();
    rows[at++] = 0;
    rows[at++] = 2 * job[1].of(seen, itsJob) - 0.5f;
    rows[at++] = 2 * stage[4].of(seen, of) - 1;
    rows[at++] = FastLog.of(work) / 1.5f - 5;
    rows[at++] = FastLog.of(rank[itsJob]) - 1.5f;
    rows[at++] = FastLog.of(kept) / 1.5f - 1;
    rows[at++] = (kept + given) / 10 - 1;
    rows[at++] = FastLog.of(kept + given) - 3;
    rows[at++] = 2 * given / cluster[1].of(seen, 0) - 1;
    rows[at++] = FastLog.of(work / (kept + given)) / 2 - 2.5f;
    rows[at++] = FastLog.of(tasksEach * stage[2].of(seen, of)) / 2 - 1.5f;
    rows[at++] = FastLog.of(tasksEach) / 2 - 2;
    rows[at] = 2 * stage[5].of(seen, of) / heaviest[itsJob] - 1.3f;
  }

  @Override
  public List<String> sharedNames() {
    return SHARED;
  }

  @Override
  public List<String> rowNames() {
    return OF_ROW;
  }

  @Override
  public float[] shared() {
    return shared;
  }

  @Override
  public float[] rows() {
    return rows;
  }

  @Override
  public int action(int row) {
    return row < count ? row : spec.machines();
  }

  @Override
  public boolean defers() {
    return spec.defers();
  }
}
