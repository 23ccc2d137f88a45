package org.clustergym.internal.bridge;

import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.util.List;
import org.clustergym.env.Env;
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

  /** Whether the rows are waiting work, which a limit may hide and whose tables may grow. */
  private final boolean ofWork;

  private ByteBuffer memory = ByteBuffer.allocate(0);
  private FloatBuffer floats = FloatBuffer.allocate(0);

  /** Offsets and sizes are in floats: {@code from} in an observation, {@code to} in the memory. */
  private record Part(int from, int to, int size, int width, boolean choices, boolean features) {}

  StepArrays(Spec spec, SharedArrays layout, boolean ofWork) {
    this.ofWork = ofWork;
    machines = spec.rows();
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
  }

  /** Best run on the thread that stepped the environment, whose cache holds its observation. */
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
      } else if (part.features) {
        // The features come after the choices.
        writeFeatures(index, observation, part, 0, choices);
        writeFeatures(index, observation, part, machines, actions);
      } else {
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

  /** An illegal action's row is zeros, so it is left if the mask that Python has is 0 there too. */
  private void writeFeatures(int index, Observation observation, Part part, int from, int to) {
    byte[] mask = observation.actionMask();
    for (int action = from; action < to; action++) {
      int start = action * part.width;
      while (action < to && (mask[action] | memory.get(maskAt + index * actions + action)) != 0) {
        action++;
      }
      if (action * part.width > start) {
        floats.put(
            part.to + index * part.size + start,
            observation.values(),
            part.from + start,
            action * part.width - start);
      }
    }
  }

  private void putFlag(int at, boolean value) {
    if ((memory.get(at) != 0) != value) {
      memory.put(at, (byte) (value ? 1 : 0));
    }
  }
}
