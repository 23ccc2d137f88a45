package org.clustergym.internal.scenario.gpu;

import java.util.List;
import java.util.stream.IntStream;
import org.clustergym.env.Features;
import org.clustergym.env.InputSet;
import org.clustergym.env.Observation;
import org.clustergym.env.Spec;
import org.clustergym.internal.placement.features.CommonFields;
import org.clustergym.scenario.Column;

/**
 * Inputs for GPU placement. What they know of later pods comes from the observation's mix, so one
 * network serves other mixes. A share has up to two choices on a node: the tightest device and the
 * loosest. Nodes in the same state share a row.
 */
final class DeviceFeatures extends Features {
  static final InputSet SET =
      InputSet.of("devices", List.of("mix", "cluster"), DeviceFeatures::new);

  private static final int CPU = 0;
  private static final int MEMORY = 1;
  private static final int GPU = DevicePlan.GPU;

  private static final int WHOLE = PodMix.WHOLE;
  private static final float GPUS_PER_UNIT = 8;
  private static final float TINY = 1e-6f;

  private final Column inIsShare =
      shared("is_share", "Whether the pod asks for a share of one GPU.");
  private final Column inNeedsNoGpu = shared("needs_no_gpu", "Whether it asks for none.");
  private final Column inShareSize = shared("share_size", "The size of its share.");
  private final Column inNeedsSeveral =
      shared("needs_several", "Whether it asks for more than one GPU.");
  private final Column inCpuHeavy =
      shared("cpu_heavy", "Its CPU against what the mix asks for beside as much GPU.");
  private final Column inLoadGpu =
      shared("load_gpu", "The share of the cluster's GPUs that is allocated.");
  private final Column inLoadCpuOverGpu =
      shared("load_cpu_over_gpu", "How far the load of CPU is above that.");
  private final Column inMixCpuPerGpu =
      shared("mix_cpu_per_gpu", "The CPU that the mix asks for beside a GPU.");
  private final Column inMixInShares =
      shared("mix_in_shares", "The part of the mix that asks for shares.");

  private final Column inUsableLost =
      column(
          "usable_lost",
          "How much less of the node's GPUs the mix could use, beyond what the pod takes.");
  private final Column inGpuWithoutCpuAdded =
      column("gpu_without_cpu_added", "The growth in free GPUs that lack the mix's usual CPU.");
  private final Column inGpuWithoutHalfCpuAdded =
      column("gpu_without_half_cpu_added", "The same, for half of that CPU.");
  private final Column inCpuWithoutGpuAdded =
      column("cpu_without_gpu_added", "The growth in free CPU that has no GPU to serve.");
  private final Column inCpuBalanceAfter =
      column(
          "cpu_balance_after", "The node's free CPU against its free GPUs, after the placement.");
  private final Column inCpuBalanceBefore = column("cpu_balance_before", "The same, before it.");
  private final Column inGpuWithoutMemory =
      column("gpu_without_memory", "The free GPUs that would lack memory.");
  private final Column inWasteAddedIfGreedy =
      column(
          "waste_added_if_greedy",
          "The growth in the device's expected waste, if it takes any pod that fits.");
  private final Column inWasteAddedAfterFew =
      column("waste_added_after_few", "The same, if it may choose among a few pods.");
  private final Column inWasteAddedAfterMany =
      column("waste_added_after_many", "The same, among many.");
  private final Column inOpensDevice =
      column("opens_device", "Whether the share takes a device that is wholly free.");
  private final Column inDeviceLeft = column("device_left", "What that device would have left.");
  private final Column inGpuLeft =
      column("gpu_left", "The root of the GPUs that the node would have left.");
  private final Column inCpuLeft = column("cpu_left", "The root of its CPU left.");
  private final Column inWholeGpusLeft =
      column("whole_gpus_left", "The root of its wholly free GPUs left.");
  private final Column inIdleNodeSize =
      column("idle_node_size", "The node's GPUs, if it runs no pod on them yet.");

  private final Spec spec;
  private final PodMix mix;
  private final CommonFields fields;
  private final Spec.Field model;
  private final Spec.Field[] deviceFree;

  private final int[] free;

  /** A direct-mapped set of the states met in this decision. */
  private final long[] met;

  private long decision;

  private DeviceFeatures(Spec spec) {
    super(2 * spec.rows());
    this.spec = spec;
    mix = new PodMix(spec);
    fields = CommonFields.of(spec);
    model = spec.field("machines", "model");
    deviceFree =
        IntStream.range(0, spec.devices())
            .mapToObj(device -> spec.field("machines", "free_device_" + device))
            .toArray(Spec.Field[]::new);

    free = new int[spec.devices()];
    met = new long[Integer.highestOneBit(8 * spec.rows())];
  }

  @Override
  protected void write(Observation observation) {
    mix.read(observation.values());
    int size = PodMix.hundredths(request(observation, GPU));
    readShared(observation, size);
    decision++;
    for (int machine = observation.nextLegal(0);
        machine != Observation.NONE;
        machine = observation.nextLegal(machine + 1)) {
      if (isNew(observation, machine)) {
        readMachine(observation, machine, size, true);
      }
    }
  }

  /**
   * Works the row out anew, as the first, since {@link #write} leaves out nodes that are alike and
   * most devices.
   */
  @Override
  public int rowOf(Observation seen, int action) {
    int machine = spec.machineOf(action);
    if (machine == spec.rows()) {
      return -1;
    }
    int size = PodMix.hundredths(request(seen, GPU));
    readDevices(seen, machine);
    clear();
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

  private void readShared(Observation seen, int size) {
    boolean share = size > 0 && size < WHOLE;
    float cpu = request(seen, CPU);
    inIsShare.set(0, share ? 1 : -0.5f);
    inNeedsNoGpu.set(0, size == 0 ? 1.5f : -0.2f);
    inShareSize.set(0, share ? 4f * size / WHOLE - 2 : 0);
    inNeedsSeveral.set(0, size > WHOLE ? 1 : 0);
    inCpuHeavy.set(0, 3 * cpu / (cpu + mix.cpuPerGpu * request(seen, GPU) + TINY) - 1.5f);
    inLoadGpu.set(0, 3 * fields.load().of(seen, 0, GPU) - 1.5f);
    inLoadCpuOverGpu.set(0, 4 * (fields.load().of(seen, 0, CPU) - fields.load().of(seen, 0, GPU)));
    inMixCpuPerGpu.set(0, 3 * (mix.cpuPerGpu - 0.9f));
    inMixInShares.set(0, 4 * (mix.shareOfShares - 0.3f));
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
    int row = add(action);
    inUsableLost.set(row, squash(3 * (usable - usableAfter - size) / WHOLE));
    inGpuWithoutCpuAdded.set(
        row,
        squash(
            2 * GPUS_PER_UNIT * (Math.max(0, gpuAfter - servedAfter) - Math.max(0, gpu - served))));
    inGpuWithoutHalfCpuAdded.set(
        row,
        squash(
            2
                * GPUS_PER_UNIT
                * (Math.max(0, gpuAfter - 2 * servedAfter) - Math.max(0, gpu - 2 * served))));
    inCpuWithoutGpuAdded.set(
        row,
        squash(
            2 * GPUS_PER_UNIT * (Math.max(0, servedAfter - gpuAfter) - Math.max(0, served - gpu))));
    inCpuBalanceAfter.set(row, 4 * servedAfter / (servedAfter + gpuAfter + TINY) - 2);
    inCpuBalanceBefore.set(row, 4 * served / (served + gpu + TINY) - 2);
    inGpuWithoutMemory.set(
        row, squash(2 * GPUS_PER_UNIT * Math.max(0, gpuAfter - 3 * memoryAfter)));
    inWasteAddedIfGreedy.set(row, 6 * (mix.wasteIfGreedy[after] - mix.wasteIfGreedy[before]));
    inWasteAddedAfterFew.set(row, 6 * (mix.wasteAfterFew[after] - mix.wasteAfterFew[before]));
    inWasteAddedAfterMany.set(row, 8 * (mix.wasteAfterMany[after] - mix.wasteAfterMany[before]));
    inOpensDevice.set(row, share ? (before == WHOLE ? 1 : -1) : 0);
    inDeviceLeft.set(row, share ? 3f * after / WHOLE - 1 : 0);
    inGpuLeft.set(row, 3 * (float) Math.sqrt(gpuAfter) - 1.5f);
    inCpuLeft.set(row, 3 * (float) Math.sqrt(cpuAfter) - 1.5f);
    inWholeGpusLeft.set(row, (float) Math.sqrt((double) untouchedAfter / WHOLE) - 1);
    inIdleNodeSize.set(
        row,
        fields.allocated().of(seen, machine, GPU) == 0
            ? 2 * fields.capacity().of(seen, machine, GPU)
            : -0.3f);
  }

  private static float squash(float x) {
    return 3 * x / (2 + Math.abs(x));
  }
}
