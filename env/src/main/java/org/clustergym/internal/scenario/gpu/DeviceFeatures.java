package org.clustergym.internal.scenario.gpu;

import java.util.List;
import java.util.stream.IntStream;
import org.clustergym.env.Observation;
import org.clustergym.env.Spec;
import org.clustergym.internal.placement.features.CommonFields;
import org.clustergym.scenario.Features;
import org.clustergym.scenario.InputSet;

/**
 * Inputs for GPU placement. What they know of later pods comes from the observation's mix, so one
 * network serves other mixes. A share has up to two choices on a node: the tightest device and the
 * loosest. Nodes in the same state share a row.
 */
final class DeviceFeatures implements Features {
  static final InputSet SET =
      new InputSet(
          "devices",
          List.of("mix", "cluster"),
          spec -> List.of(),
          (spec, none) -> new DeviceFeatures(spec));

  private static final List<String> SHARED_NAMES =
      List.of(
          "is_share",
          "needs_no_gpu",
          "share_size",
          "needs_several",
          "cpu_heavy",
          "load_gpu",
          "load_cpu_over_gpu",
          "mix_cpu_per_gpu",
          "mix_in_shares");
  private static final List<String> ROW_NAMES =
      List.of(
          "usable_lost",
          "gpu_without_cpu_added",
          "gpu_without_half_cpu_added",
          "cpu_without_gpu_added",
          "cpu_balance_after",
          "cpu_balance_before",
          "gpu_without_memory",
          "waste_added_if_greedy",
          "waste_added_after_few",
          "waste_added_after_many",
          "opens_device",
          "device_left",
          "gpu_left",
          "cpu_left",
          "whole_gpus_left",
          "idle_node_size");
  private static final int ROW_INPUTS = ROW_NAMES.size();
  private static final int CPU = 0;
  private static final int MEMORY = 1;
  private static final int GPU = DevicePlan.GPU;

  private static final int WHOLE = PodMix.WHOLE;
  private static final float GPUS_PER_UNIT = 8;
  private static final float TINY = 1e-6f;

  private final Spec spec;
  private final PodMix mix;
  private final CommonFields fields;
  private final Spec.Field model;
  private final Spec.Field[] deviceFree;
  private final float[] shared = new float[SHARED_NAMES.size()];
  private final float[] rows;
  private final int[] actions;
  private final int[] free;

  /** A direct-mapped set of the states met in this decision. */
  private final long[] met;

  private long decision;
  private int count;

  private DeviceFeatures(Spec spec) {
    this.spec = spec;
    mix = new PodMix(spec);
    fields = CommonFields.of(spec);
    model = spec.field("machines", "model");
    deviceFree =
        IntStream.range(0, spec.devices())
            .mapToObj(device -> spec.field("machines", "free_device_" + device))
            .toArray(Spec.Field[]::new);
    actions = new int[2 * spec.machines()];
    rows = new float[actions.length * ROW_INPUTS];
    free = new int[spec.devices()];
    met = new long[Integer.highestOneBit(8 * spec.machines())];
  }

  @Override
  public int read(Observation observation) {
    mix.read(observation.values());
    int size = PodMix.hundredths(request(observation, GPU));
    readShared(observation, size);
    count = 0;
    decision++;
    for (int machine = observation.nextLegal(0);
        machine != Observation.NONE;
        machine = observation.nextLegal(machine + 1)) {
      if (isNew(observation, machine)) {
        readMachine(observation, machine, size, true);
      }
    }
    return count;
  }

  /**
   * Works the row out anew, as the first, since {@link #read} leaves out nodes that are alike and
   * most devices.
   */
  @Override
  public int rowOf(Observation seen, int action, int unused) {
    int machine = spec.machineOf(action);
    if (machine == spec.machines()) {
      return -1;
    }
    int size = PodMix.hundredths(request(seen, GPU));
    readDevices(seen, machine);
    count = 0;
    if (machine == action) {
      readMachine(seen, machine, size, false);
    } else {
      addRow(seen, machine, size, free[spec.deviceOf(action)], action);
    }
    return 0;
  }

  private float request(Observation seen, int resource) {
    return fields.request().of(seen, 0, resource);
  }

  private float free(Observation seen, int machine, int resource) {
    return fields.capacity().of(seen, machine, resource)
        - fields.allocated().of(seen, machine, resource);
  }

  private void readDevices(Observation seen, int machine) {
    for (int device = 0; device < free.length; device++) {
      free[device] = (int) (deviceFree[device].of(seen, machine) * WHOLE + 0.05f);
    }
  }

  @Override
  public List<String> sharedNames() {
    return SHARED_NAMES;
  }

  @Override
  public List<String> rowNames() {
    return ROW_NAMES;
  }

  private void readShared(Observation seen, int size) {
    boolean share = size > 0 && size < WHOLE;
    float cpu = request(seen, CPU);
    shared[0] = share ? 1 : -0.5f;
    shared[1] = size == 0 ? 1.5f : -0.2f;
    shared[2] = share ? 4f * size / WHOLE - 2 : 0;
    shared[3] = size > WHOLE ? 1 : 0;
    shared[4] = 3 * cpu / (cpu + mix.cpuPerGpu * request(seen, GPU) + TINY) - 1.5f;
    shared[5] = 3 * fields.load().of(seen, 0, GPU) - 1.5f;
    shared[6] = 4 * (fields.load().of(seen, 0, CPU) - fields.load().of(seen, 0, GPU));
    shared[7] = 3 * (mix.cpuPerGpu - 0.9f);
    shared[8] = 4 * (mix.shareOfShares - 0.3f);
  }

  /** Memory is left out of a node's state, as it is of the inputs but one. */
  private boolean isNew(Observation seen, int machine) {
    readDevices(seen, machine);
    long state =
        Float.floatToRawIntBits(free(seen, machine, CPU)) * 31L
            + (long) model.of(seen, machine)
            + (decision << 40);
    for (int device = 0; device < free.length; device++) {

      state += ((free[device] * 0x9E3779B97F4A7C15L) >>> 17) * (free[device] + 1);
    }
    state =
        (state + Float.floatToRawIntBits(fields.capacity().of(seen, machine, GPU)))
            * 0x9E3779B97F4A7C15L;
    int slot = (int) (state >>> 40) & (met.length - 1);
    boolean fresh = met[slot] != state;
    met[slot] = state;
    return fresh;
  }

  private void readMachine(Observation seen, int machine, int size, boolean alsoLoosest) {
    int tightest = -1;
    int loosest = -1;
    if (size > 0 && size < WHOLE) {
      float need = request(seen, GPU) * GPUS_PER_UNIT - TINY;

      for (int device = 0; device < free.length; device++) {
        if (deviceFree[device].of(seen, machine) >= need) {
          tightest = tightest < 0 || free[device] < free[tightest] ? device : tightest;
          loosest = loosest < 0 || free[device] > free[loosest] ? device : loosest;
        }
      }
    }
    addRow(seen, machine, size, tightest < 0 ? WHOLE : free[tightest], machine);
    if (alsoLoosest && loosest != tightest && spec.namesDevices()) {
      addRow(seen, machine, size, free[loosest], spec.action(machine, loosest));
    }
  }

  /** The task takes {@code size} from a device with {@code before} free, or from whole ones. */
  private void addRow(Observation seen, int machine, int size, int before, int action) {

    float cpu = Math.max(0, free(seen, machine, CPU));
    float gpu = Math.max(0, free(seen, machine, GPU));
    float cpuAfter = Math.max(0, cpu - request(seen, CPU));
    float gpuAfter = Math.max(0, gpu - request(seen, GPU));
    boolean share = size > 0 && size < WHOLE;
    int after = share ? Math.max(0, before - size) : before;

    // What the mix could use of the node, as in FGD.
    float[] fits = mix.fits((int) model.of(seen, machine));
    int start = mix.startFor(cpu);
    int startAfter = mix.startFor(cpuAfter);
    int untouched = 0;
    float usable = 0;
    float usableAfter = 0;
    for (int amount : free) {
      int partial = amount == WHOLE ? 0 : amount;
      untouched += amount - partial;
      usable += partial * fits[start + partial];
      usableAfter += partial * fits[startAfter + partial];
    }
    int untouchedAfter = Math.max(0, untouched - (!share ? size : before == WHOLE ? WHOLE : 0));
    if (share) {
      usableAfter +=
          after * fits[startAfter + after]
              - (before == WHOLE ? 0 : before * fits[startAfter + before]);
    }
    usable += untouched * fits[start + PodMix.sizeIndex(untouched)];
    usableAfter += untouchedAfter * fits[startAfter + PodMix.sizeIndex(untouchedAfter)];

    // How many GPUs the free CPU could serve at the mix's ratio.
    float served = cpu / mix.cpuPerGpu;
    float servedAfter = cpuAfter / mix.cpuPerGpu;
    float memoryAfter = free(seen, machine, MEMORY) - request(seen, MEMORY);
    int i = count * ROW_INPUTS;
    rows[i++] = squash(3 * (usable - usableAfter - size) / WHOLE);
    rows[i++] =
        squash(
            2 * GPUS_PER_UNIT * (Math.max(0, gpuAfter - servedAfter) - Math.max(0, gpu - served)));
    rows[i++] =
        squash(
            2
                * GPUS_PER_UNIT
                * (Math.max(0, gpuAfter - 2 * servedAfter) - Math.max(0, gpu - 2 * served)));
    rows[i++] =
        squash(
            2 * GPUS_PER_UNIT * (Math.max(0, servedAfter - gpuAfter) - Math.max(0, served - gpu)));
    rows[i++] = 4 * servedAfter / (servedAfter + gpuAfter + TINY) - 2;
    rows[i++] = 4 * served / (served + gpu + TINY) - 2;
    rows[i++] = squash(2 * GPUS_PER_UNIT * Math.max(0, gpuAfter - 3 * memoryAfter));
    rows[i++] = 6 * (mix.wasteIfGreedy[after] - mix.wasteIfGreedy[before]);
    rows[i++] = 6 * (mix.wasteAfterFew[after] - mix.wasteAfterFew[before]);
    rows[i++] = 8 * (mix.wasteAfterMany[after] - mix.wasteAfterMany[before]);
    rows[i++] = share ? (before == WHOLE ? 1 : -1) : 0;
    rows[i++] = share ? 3f * after / WHOLE - 1 : 0;
    rows[i++] = 3 * (float) Math.sqrt(gpuAfter) - 1.5f;
    rows[i++] = 3 * (float) Math.sqrt(cpuAfter) - 1.5f;
    rows[i++] = (float) Math.sqrt((double) untouchedAfter / WHOLE) - 1;
    rows[i] =
        fields.allocated().of(seen, machine, GPU) == 0
            ? 2 * fields.capacity().of(seen, machine, GPU)
            : -0.3f;
    actions[count++] = action;
  }

  private static float squash(float x) {
    return 3 * x / (2 + Math.abs(x));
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
    return actions[row];
  }
}
