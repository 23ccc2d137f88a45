package org.clustergym.internal.distil;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.clustergym.env.Env;
import org.clustergym.env.FeatureTable;
import org.clustergym.env.Observation;
import org.clustergym.env.Policy;
import org.clustergym.internal.util.Rng;

/**
 * Some of a teacher's decisions, by column. A decision's rows lie together, and the teacher's
 * choice is the first of them.
 *
 * @param columns for each feature, its value in each row
 * @param starts the first row of each decision, and then the number of rows
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record Examples(float[][] columns, int[] starts) {
  private static final int MOST_ROWS = 24;
  private static final int PER_EPISODE = 100;

  /** Lets the teacher play an episode. Each decision that is kept comes row by row. */
  static List<float[]> watch(Env env, Policy teacher, FeatureTable features, Rng rng) {
    List<float[]> kept = new ArrayList<>();
    Observation seen = env.observation();
    env.prepare(teacher);
    for (int offered = 0; !env.done(); ) {
      int action = teacher.act(seen);
      int row = env.spec().machineOf(action);
      // A uniform sample of the decisions that have a choice. A formula cannot defer.
      int slot = seen.legalCount() > 1 && row < env.spec().rows() ? rng.nextInt(++offered) : -1;
      if (slot >= 0 && kept.size() < PER_EPISODE) {
        kept.add(rows(seen, row, features, rng));
      } else if (slot >= 0 && slot < PER_EPISODE) {
        kept.set(slot, rows(seen, row, features, rng));
      }
      env.step(action);
    }
    return kept;
  }

  /** The chosen row, and some others at random. */
  private static float[] rows(Observation seen, int chosen, FeatureTable features, Rng rng) {
    int[] order = IntStream.range(0, features.read(seen)).toArray();
    int width = features.inputs().size();
    float[] rows = new float[Math.min(MOST_ROWS, order.length) * width];
    for (int i = 0; i * width < rows.length; i++) {
      int next =
          i > 0
              ? i + rng.nextInt(order.length - i)
              : Arrays.stream(order)
                  .filter(row -> features.action(row) == chosen)
                  .findFirst()
                  .orElseThrow();
      features.copyRow(order[next], rows, i * width);
      order[next] = order[i];
    }
    return rows;
  }

  static Examples of(List<float[]> decisions, int width) {
    int[] starts = new int[decisions.size() + 1];
    Arrays.setAll(starts, i -> i == 0 ? 0 : starts[i - 1] + decisions.get(i - 1).length / width);
    float[][] columns = new float[width][starts[decisions.size()]];
    for (int decision = 0; decision < decisions.size(); decision++) {
      float[] values = decisions.get(decision);
      for (int i = 0; i < values.length; i++) {
        columns[i % width][starts[decision] + i / width] = values[i];
      }
    }
    return new Examples(columns, starts);
  }

  int decisions() {
    return starts.length - 1;
  }

  int rows() {
    return starts[decisions()];
  }

  /** The standard deviation of a column within a decision, which is all that can decide it. */
  double spread(float[] column) {
    double squares = 0;
    for (int decision = 0; decision < decisions(); decision++) {
      double mean = 0;
      for (int row = starts[decision]; row < starts[decision + 1]; row++) {
        mean += (double) column[row] / (starts[decision + 1] - starts[decision]);
      }
      for (int row = starts[decision]; row < starts[decision + 1]; row++) {
        squares += (column[row] - mean) * (column[row] - mean);
      }
    }
    return Math.sqrt(squares / rows());
  }
}
