package org.clustergym.internal.whatif;

import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.clustergym.internal.util.Search;
import org.clustergym.scenario.JobRecord;

/** The jobs of the unchanged replay, as columns that are indexed by their row in the log. */
final class LoggedJobs {
  /** The group of the jobs that have no partition, or no user. */
  static final String UNNAMED = "none";

  private static final List<Double> SIZE_PERCENTS = List.of(1.0, 5.0, 25.0, 50.0, 100.0);

  final String[] id;
  final String[] partition;
  final String[] user;
  final double[] size;
  final double[] submitSeconds;
  final double[] runSeconds;

  /** NaN where the log gives none. */
  final double[] recordedWaitSeconds;

  final BitSet pending = new BitSet();

  /** By resource. A float keeps enough digits for a share of the cluster. */
  private float[][] amounts = {};

  private final int[] rows;
  private int count;
  private long firstSubmitMicros = Long.MAX_VALUE;
  private final Map<String, String> names = new HashMap<>();

  LoggedJobs(int rowCount) {
    id = new String[rowCount];
    partition = new String[rowCount];
    user = new String[rowCount];
    size = new double[rowCount];
    submitSeconds = new double[rowCount];
    runSeconds = new double[rowCount];
    recordedWaitSeconds = new double[rowCount];
    rows = new int[rowCount];
  }

  void add(JobRecord job) {
    JobRecord.Logged logged = Objects.requireNonNull(job.logged());
    int row = logged.row();
    if (count == 0) {
      amounts = new float[logged.amounts().length][rows.length];
    }
    rows[count++] = row;
    firstSubmitMicros = Math.min(firstSubmitMicros, logged.submitMicros());
    id[row] = job.id();
    partition[row] = names.computeIfAbsent(job.group(), Function.identity());
    user[row] = names.computeIfAbsent(logged.user(), Function.identity());
    size[row] = job.size();
    submitSeconds[row] = job.submitSeconds();
    runSeconds[row] = job.runSeconds();
    recordedWaitSeconds[row] = job.recordedWaitSeconds();
    pending.set(row, logged.pending());
    for (int resource = 0; resource < amounts.length; resource++) {
      amounts[resource][row] = (float) logged.amounts()[resource];
    }
  }

  /** In order of arrival. */
  IntStream rows() {
    return Arrays.stream(rows, 0, count);
  }

  /** On the log's clock. */
  long firstSubmitMicros() {
    return firstSubmitMicros;
  }

  double lastSubmitSeconds() {
    return rows().mapToDouble(row -> submitSeconds[row]).max().orElse(0);
  }

  /** When the last job of a replay ends. One that runs for ever counts as ending at its start. */
  double lastEndSeconds(Played played) {
    return rows()
        .mapToDouble(
            row ->
                submitSeconds[row]
                    + played.waitSeconds(0, row)
                    + (Double.isNaN(runSeconds[row]) ? 0 : runSeconds[row]))
        .max()
        .orElse(0);
  }

  /** The mean amount of each resource that the jobs of a replay hold, up to this time. */
  double[] held(Played played, double untilSeconds) {
    double[] held = new double[amounts.length];
    for (int row : rows().filter(each -> !played.unstarted().get(each)).toArray()) {
      double left =
          untilSeconds - submitSeconds[row] / played.question().load() - played.waitSeconds(row);
      if (left > 0) {
        double seconds = Double.isNaN(runSeconds[row]) ? left : Math.min(left, runSeconds[row]);
        Arrays.setAll(held, i -> held[i] + amounts[i][row] * seconds / untilSeconds);
      }
    }
    return held;
  }

  Grouping whole() {
    return new Grouping("all", rows().toArray(), row -> "all", Function.identity());
  }

  Grouping bySize() {
    return new Grouping(
        "size",
        rows().toArray(),
        row -> Search.first(SIZE_PERCENTS.size() - 1, i -> 100 * size[row] <= SIZE_PERCENTS.get(i)),
        i ->
            "%s to %.0f%% of the cluster"
                .formatted(
                    i == 0 ? "up" : "%.0f%%".formatted(SIZE_PERCENTS.get(i - 1)),
                    SIZE_PERCENTS.get(i)));
  }

  Grouping byPartition() {
    return byName("partition", partition);
  }

  Grouping byUser() {
    return byName("user", user);
  }

  private Grouping byName(String by, String[] column) {
    return new Grouping(
        by, rows().toArray(), row -> column[row], name -> name.isEmpty() ? UNNAMED : name);
  }

  Grouping by(Periods periods) {
    return new Grouping(
        periods.by(), rows().toArray(), row -> periods.numberOf(submitSeconds[row]), periods::name);
  }
}
