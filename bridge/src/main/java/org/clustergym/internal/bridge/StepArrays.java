package org.clustergym.internal.bridge;

import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.util.List;
import java.util.stream.IntStream;
import org.clustergym.env.Env;
import org.clustergym.env.FeatureRows;
import org.clustergym.env.FeatureTable;
import org.clustergym.env.Observation;
import org.clustergym.env.Spec;
import org.clustergym.internal.trace.Table;
import org.clustergym.scenario.ColumnTable;

/**
 * The shared arrays that Python reads after a step. What has not changed is not written, and so
 * stays in the cache of Python's core.
 */
final class StepArrays {
  private final Part[] parts;
  private final int actions;
  private final int maskAt;
  private final int rewardAt;
  private final int terminatedAt;
  private final int truncatedAt;
  private final int illegalAt;
  private final int nowAt;
  private final int hiddenAt;
  private final int rowsAt;
  private final int machines;
  private final int envs;

  /** Whether the rows are waiting work, which a limit may hide and whose tables may grow. */
  private final boolean ofWork;

  private ByteBuffer memory = ByteBuffer.allocate(0);
  private FloatBuffer floats = FloatBuffer.allocate(0);

  /** By environment; empty without the part {@code features}. */
  private FeatureRows.Target[] featureParts = {};

  /** Offsets and sizes are in floats: {@code from} in an observation, {@code to} in the memory. */
  private record Part(int from, int to, int size, int width, boolean choices, boolean features) {}

  StepArrays(Spec spec, SharedArrays layout, boolean ofWork) {
    this.ofWork = ofWork;
    machines = spec.rows();
    envs = layout.envs();
    parts =
        spec.parts().stream()
            .map(
                part ->
                    new Part(
                        part.offset(),
                        layout.add(part.name(), "float32", Float.BYTES, part.shape()) / Float.BYTES,
                        part.size(),
                        part.columns().size(),
                        part.name().equals(spec.choices()),
                        part.name().equals(FeatureTable.PART)))
            .toArray(Part[]::new);
    actions = spec.actions();
    maskAt = layout.add("action_mask", "int8", 1, List.of(actions));
    rewardAt = layout.add("reward", "float64", Double.BYTES, List.of());
    terminatedAt = layout.add("terminated", "bool", 1, List.of());
    truncatedAt = layout.add("truncated", "bool", 1, List.of());
    illegalAt = layout.add("illegal_actions", "int64", Long.BYTES, List.of());
    nowAt = layout.add("now_s", "float64", Double.BYTES, List.of());
    hiddenAt = ofWork ? layout.add("hidden_rows", "int64", Long.BYTES, List.of()) : 0;
    rowsAt = ofWork ? layout.add("rows_in_view", "int32", Integer.BYTES, List.of(parts.length)) : 0;
  }

  void attach(ByteBuffer shared) {
    memory = shared;
    floats = shared.asFloatBuffer();
    for (Part part : parts) {
      if (part.features) {
        featureParts =
            IntStream.range(0, envs)
                .mapToObj(index -> new FeatureRows.Target(floats, part.to + index * part.size))
                .toArray(FeatureRows.Target[]::new);
      }
    }
  }

  /** Writes that part, from the rows that were last read for this environment. */
  void writeFeatures(int index, FeatureRows rows, byte[] mask) {
    rows.copyTo(featureParts[index], mask);
  }

  /**
   * Writes all but the features. Best run on the thread that stepped the environment, whose cache
   * holds its observation.
   */
  void write(int index, Env env, double reward, boolean tellsEnd) {
    Observation observation = env.observation();
    float[] values = observation.values();
    ColumnTable rows = observation.choiceRows();
    int choices = 0;
    for (int position = 0; position < parts.length; position++) {
      Part part = parts[position];
      int count = rowsToWrite(index, position, observation.grid(position).rowsInView());
      int to = part.to + index * part.size;
      choices = part.choices ? count : choices;
      if (part.choices && !ofWork && rows.rewrittenCount() < count) {
        for (int i = 0; i < rows.rewrittenCount(); i++) {
          int row = rows.rewritten(i) * part.width;
          floats.put(to + row, values, part.from + row, part.width);
        }
      } else if (!part.features) {
        floats.put(to, values, part.from, count * part.width);
      }
    }
    byte[] mask = observation.actionMask();
    memory.put(maskAt + index * actions, mask, 0, choices);
    memory.put(maskAt + index * actions + machines, mask, machines, actions - machines);
    if (ofWork) {
      memory.putLong(hiddenAt + index * Long.BYTES, observation.hiddenRows());
    }
    memory.putDouble(rewardAt + index * Double.BYTES, reward);
    memory.putDouble(
        nowAt + index * Double.BYTES, (double) env.nowMicros() / Table.MICROS_PER_SECOND);
    putFlag(terminatedAt + index, tellsEnd && env.terminated());
    putFlag(truncatedAt + index, tellsEnd && env.truncated());
    if (memory.getLong(illegalAt + index * Long.BYTES) != env.illegalActions()) {
      memory.putLong(illegalAt + index * Long.BYTES, env.illegalActions());
    }
  }

  /** Rows that have just left the view are written too, as zeros: a batch may still show them. */
  private int rowsToWrite(int index, int position, int inView) {
    if (!ofWork) {
      return inView;
    }
    int at = rowsAt + (index * parts.length + position) * Integer.BYTES;
    int before = memory.getInt(at);
    memory.putInt(at, inView);
    return Math.max(before, inView);
  }

  private void putFlag(int at, boolean value) {
    if ((memory.get(at) != 0) != value) {
      memory.put(at, (byte) (value ? 1 : 0));
    }
  }
}
