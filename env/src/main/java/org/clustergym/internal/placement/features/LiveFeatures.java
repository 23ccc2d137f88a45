package org.clustergym.internal.placement.features;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.clustergym.InputException;
import org.clustergym.env.Observation;
import org.clustergym.env.Spec;
import org.clustergym.scenario.Features;
import org.clustergym.scenario.InputSet;

/**
 * Inputs that a live cluster can give: only the pod in hand, and what each node has and holds. They
 * are of CPU, memory and whole GPUs, as shares of the largest node, whatever else the cluster has.
 */
public final class LiveFeatures implements Features {
  public static final InputSet SET =
      new InputSet(
          InputSet.LIVE, List.of(), spec -> List.of(), (spec, none) -> new LiveFeatures(spec));

  private static final int CPU = 0;
  private static final int MEMORY = 1;
  private static final int GPU = 2;
  private static final List<String> ROLES = List.of("cpu", "memory", "gpu");
  private static final float TINY = 1e-9f;
  private static final List<String> SHARED =
      Stream.concat(named("request", "load"), Stream.of("wants_gpu")).toList();
  private static final List<String> OF_ROW =
      Stream.concat(
              named("capacity", "share_left", "left"),
              Stream.of(
                  "has_gpu",
                  "empty",
                  "fills_gpus",
                  "stranded_gpus_added",
                  "usable_gpus_left",
                  "imbalance_added"))
          .toList();

  private final int machines;
  private final CommonFields fields;

  /** The resource of each role; -1 if the cluster lacks it. */
  private final int[] resources;

  private final float[] shared = new float[SHARED.size()];
  private final float[] rows;
  private final int[] machineOfRow;

  // By role.
  private final float[] perLargest = new float[ROLES.size()];
  private final float[] request = new float[ROLES.size()];
  private final float[] before = new float[ROLES.size()];
  private final float[] after = new float[ROLES.size()];

  /** How much of it the pods on nodes with GPUs hold. */
  private final float[] heldBesideGpus = new float[ROLES.size()];

  private LiveFeatures(Spec spec) {
    machines = spec.machines();
    fields = CommonFields.of(spec);
    resources =
        ROLES.stream()
            .mapToInt(
                role ->
                    IntStream.range(0, spec.resources().size())
                        .filter(i -> spec.resources().get(i).matches("(.*/)?" + role))
                        .findFirst()
                        .orElse(-1))
            .toArray();
    if (resources[CPU] < 0 || resources[MEMORY] < 0) {
      throw new InputException(
          "this policy needs the resources cpu and memory, and this scenario has "
              + spec.resources()
              + ". Train a new one");
    }
    rows = new float[machines * OF_ROW.size()];
    machineOfRow = new int[machines];
  }

  private static Stream<String> named(String... kinds) {
    return ROLES.stream().flatMap(role -> Stream.of(kinds).map(kind -> kind + "_" + role));
  }

  private float amount(Spec.Field field, Observation seen, int row, int role) {
    return resources[role] < 0 ? 0 : field.of(seen, row, resources[role]);
  }

  @Override
  public int read(Observation seen) {
    int at = 0;
    for (int role = 0; role < ROLES.size(); role++) {
      float largest = TINY;
      float capacity = TINY;
      float held = 0;
      float besideGpus = 0;
      for (int machine = 0; machine < machines; machine++) {
        float own = amount(fields.capacity(), seen, machine, role);
        float allocated = amount(fields.allocated(), seen, machine, role);
        largest = own > largest ? own : largest;
        capacity += own;
        held += allocated;
        besideGpus += amount(fields.capacity(), seen, machine, GPU) > 0 ? allocated : 0;
      }
      perLargest[role] = 1 / largest;
      request[role] = amount(fields.request(), seen, 0, role) / largest;
      heldBesideGpus[role] = besideGpus / largest + request[role] + TINY;
      shared[at++] = 3 * (float) Math.sqrt(request[role]) - 1;
      shared[at++] = 2 * held / capacity - 1;
    }
    shared[at] = request[GPU] > 0 ? 1 : -1;
    int count = 0;
    for (int machine = seen.nextLegal(0);
        machine != Observation.NONE;
        machine = seen.nextLegal(machine + 1)) {
      readMachine(seen, machine, count * OF_ROW.size());
      machineOfRow[count++] = machine;
    }
    return count;
  }

  private void readMachine(Observation seen, int machine, int at) {
    boolean empty = true;
    for (int role = 0; role < ROLES.size(); role++) {
      float capacity = amount(fields.capacity(), seen, machine, role) * perLargest[role];
      before[role] =
          Math.max(
              0, capacity - amount(fields.allocated(), seen, machine, role) * perLargest[role]);
      after[role] = Math.max(0, before[role] - request[role]);
      empty &= before[role] == capacity;
      rows[at++] = 2 * capacity - 1;
      rows[at++] = 2 * after[role] / (capacity + TINY) - 1;
      rows[at++] = 3 * (float) Math.sqrt(after[role]) - 1.5f;
    }
    rows[at++] = amount(fields.capacity(), seen, machine, GPU) > 0 ? 1 : -1;
    rows[at++] = empty ? 1 : -0.5f;
    rows[at++] = request[GPU] > 0 && after[GPU] < 1e-4f ? 1.5f : 0;
    rows[at++] = 16 * ((after[GPU] - usableGpus(after)) - (before[GPU] - usableGpus(before)));
    rows[at++] = 3 * usableGpus(after) - 1;
    rows[at] = 8 * (Math.abs(after[CPU] - after[MEMORY]) - Math.abs(before[CPU] - before[MEMORY]));
  }

  /**
   * The free GPUs for which there is as much CPU and memory left as pods have so far held beside
   * one.
   */
  private float usableGpus(float[] free) {
    return Math.min(
        free[GPU],
        heldBesideGpus[GPU]
            * Math.min(free[CPU] / heldBesideGpus[CPU], free[MEMORY] / heldBesideGpus[MEMORY]));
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
    return machineOfRow[row];
  }
}
