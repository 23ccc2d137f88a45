package org.clustergym.internal.placement.features;

import java.util.List;
import java.util.stream.IntStream;
import org.clustergym.InputException;
import org.clustergym.env.Features;
import org.clustergym.env.InputSet;
import org.clustergym.env.Observation;
import org.clustergym.env.Spec;
import org.clustergym.scenario.Column;

/**
 * Inputs that a live cluster can give: only the pod in hand, and what each node has and holds. They
 * are of CPU, memory and whole GPUs, as shares of the largest node, whatever else the cluster has.
 */
public final class LiveFeatures extends Features {
  public static final InputSet SET = InputSet.of(InputSet.LIVE, List.of(), LiveFeatures::new);

  private static final int CPU = 0;
  private static final int MEMORY = 1;
  private static final int GPU = 2;
  private static final List<String> ROLES = List.of("cpu", "memory", "gpu");
  private static final float TINY = 1e-9f;

  private final Column[] inRequest = new Column[ROLES.size()];
  private final Column[] inLoad = new Column[ROLES.size()];
  private final Column[] inCapacity = new Column[ROLES.size()];
  private final Column[] inShareLeft = new Column[ROLES.size()];
  private final Column[] inLeft = new Column[ROLES.size()];
  private final Column inWantsGpu;
  private final Column inHasGpu;
  private final Column inEmpty;
  private final Column inFillsGpus;
  private final Column inStrandedGpusAdded;
  private final Column inUsableGpusLeft;
  private final Column inImbalanceAdded;

  private final int machines;
  private final CommonFields fields;

  /** The resource of each role; -1 if the cluster lacks it. */
  private final int[] resources;

  // By role.
  private final float[] perLargest = new float[ROLES.size()];
  private final float[] request = new float[ROLES.size()];
  private final float[] before = new float[ROLES.size()];
  private final float[] after = new float[ROLES.size()];

  /** How much of it the pods on nodes with GPUs hold. */
  private final float[] heldBesideGpus = new float[ROLES.size()];

  private LiveFeatures(Spec spec) {
    super(spec.rows());
    machines = spec.rows();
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
    for (int role = 0; role < ROLES.size(); role++) {
      String name = ROLES.get(role);
      inRequest[role] =
          shared(
              "request_" + name, "The root of the pod's request, as a share of the largest node.");
      inLoad[role] = shared("load_" + name, "The share of the cluster that is allocated.");
      inCapacity[role] = column("capacity_" + name, "The node's size, as a share of the largest.");
      inShareLeft[role] = column("share_left_" + name, "The share of the node that would be left.");
      inLeft[role] = column("left_" + name, "The root of the amount that would be left.");
    }
    inWantsGpu = shared("wants_gpu", "Whether the pod asks for a GPU.");
    inHasGpu = column("has_gpu", "Whether the node has GPUs.");
    inEmpty = column("empty", "Whether it runs nothing.");
    inFillsGpus = column("fills_gpus", "Whether the pod would take its last GPUs.");
    inStrandedGpusAdded =
        column("stranded_gpus_added", "The growth in free GPUs that lack CPU or memory.");
    inUsableGpusLeft = column("usable_gpus_left", "The free GPUs that would have enough of both.");
    inImbalanceAdded =
        column("imbalance_added", "The growth in the gap between its free CPU and memory.");
  }

  private float amount(Spec.Field field, Observation seen, int row, int role) {
    return resources[role] < 0 ? 0 : field.of(seen, row, resources[role]);
  }

  @Override
  protected void write(Observation seen) {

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
      inRequest[role].set(0, 3 * (float) Math.sqrt(request[role]) - 1);
      inLoad[role].set(0, 2 * held / capacity - 1);
    }
    inWantsGpu.set(0, request[GPU] > 0 ? 1 : -1);

    for (int machine = seen.nextLegal(0);
        machine != Observation.NONE;
        machine = seen.nextLegal(machine + 1)) {
      readMachine(seen, machine, add(machine));
    }
  }

  private void readMachine(Observation seen, int machine, int row) {
    boolean empty = true;
    for (int role = 0; role < ROLES.size(); role++) {
      float capacity = amount(fields.capacity(), seen, machine, role) * perLargest[role];
      before[role] =
          Math.max(
              0, capacity - amount(fields.allocated(), seen, machine, role) * perLargest[role]);
      after[role] = Math.max(0, before[role] - request[role]);
      empty &= before[role] == capacity;
      inCapacity[role].set(row, 2 * capacity - 1);
      inShareLeft[role].set(row, 2 * after[role] / (capacity + TINY) - 1);
      inLeft[role].set(row, 3 * (float) Math.sqrt(after[role]) - 1.5f);
    }
    inHasGpu.set(row, amount(fields.capacity(), seen, machine, GPU) > 0 ? 1 : -1);
    inEmpty.set(row, empty ? 1 : -0.5f);
    inFillsGpus.set(row, request[GPU] > 0 && after[GPU] < 1e-4f ? 1.5f : 0);
    inStrandedGpusAdded.set(
        row, 16 * ((after[GPU] - usableGpus(after)) - (before[GPU] - usableGpus(before))));
    inUsableGpusLeft.set(row, 3 * usableGpus(after) - 1);
    inImbalanceAdded.set(
        row, 8 * (Math.abs(after[CPU] - after[MEMORY]) - Math.abs(before[CPU] - before[MEMORY])));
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
}
