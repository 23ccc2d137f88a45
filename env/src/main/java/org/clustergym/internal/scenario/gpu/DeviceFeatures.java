package org.clustergym.internal.scenario.gpu;

import java.util.List;
import org.clustergym.env.Expression;
import org.clustergym.env.Features;
import org.clustergym.env.InputSet;
import org.clustergym.env.Observation;
import org.clustergym.env.RowValues;
import org.clustergym.env.Scalar;
import org.clustergym.env.Spec;

/**
 * Inputs for GPU placement. What they know of later pods comes from the observation's mix, so one
 * network serves other mixes. A share has up to two choices on a node: the tightest device and the
 * loosest. Nodes in the same state share a row.
 */
final class DeviceFeatures extends Features {
  static final InputSet SET =
      InputSet.of("devices", List.of("mix", "cluster"), DeviceFeatures::new);

  private static final int WHOLE = PodMix.WHOLE;
  private static final float GPUS_PER_UNIT = 8;
  private static final float TINY = 1e-6f;

  private final Scalar isShare = shared("is_share", "Whether the pod asks for a share of one GPU.");
  private final Scalar needsNoGpu = shared("needs_no_gpu", "Whether it asks for none.");
  private final Scalar shareSize = shared("share_size", "The size of its share.");
  private final Scalar needsSeveral =
      shared("needs_several", "Whether it asks for more than one GPU.");
  private final Scalar cpuPerGpu = new Scalar();
  private final Scalar mixInShares = new Scalar();

  // In hundredths of a device.
  private final RowValues usableLost = scratch();
  private final RowValues untouchedLeft = scratch();

  private final RowValues wasteIfGreedy;
  private final RowValues wasteAfterFew;
  private final RowValues wasteAfterMany;
  private final RowValues opensDevice;
  private final RowValues deviceLeft;

  private final Spec spec;
  private final PodMix mix;
  private final NodeStates nodes;
  private final Spec.Field requestedCpu;
  private final Spec.Field requestedGpu;

  private DeviceFeatures(Spec spec) {
    super(spec);
    this.spec = spec;
    mix = new PodMix(spec);
    nodes = new NodeStates(spec);
    requestedCpu = spec.field("task", "request_cpu");
    requestedGpu = spec.field("task", "request_gpu");
    Expression cpuWanted = observed("task", "request_cpu");
    Expression gpuWanted = observed("task", "request_gpu");
    Expression gpuLoad = observed("cluster", "load_gpu");
    shared(
        "cpu_heavy",
        "Its CPU against what the mix asks for beside as much GPU.",
        cpuWanted.times(3).over(cpuWanted.plus(cpuPerGpu.times(gpuWanted)).plus(TINY)).minus(1.5f));
    shared(
        "load_gpu",
        "The share of the cluster's GPUs that is allocated.",
        gpuLoad.times(3).minus(1.5f));
    shared(
        "load_cpu_over_gpu",
        "How far the load of CPU is above that.",
        observed("cluster", "load_cpu").minus(gpuLoad).times(4));
    shared(
        "mix_cpu_per_gpu",
        "The CPU that the mix asks for beside a GPU.",
        cpuPerGpu.minus(0.9f).times(3));
    shared(
        "mix_in_shares",
        "The part of the mix that asks for shares.",
        mixInShares.minus(0.3f).times(4));

    Expression gpus = observed("machines", "capacity_gpu");
    Expression gpusHeld = observed("machines", "allocated_gpu");
    Expression gpu = gpus.excessOver(gpusHeld);
    Expression gpuAfter = gpu.excessOver(gpuWanted);
    Expression cpu = free("cpu").max(0);
    Expression cpuAfter = cpu.excessOver(cpuWanted);
    Expression memoryAfter = free("memory").minus(observed("task", "request_memory"));
    // How many GPUs the free CPU could serve at the mix's ratio.
    Expression served = cpu.over(cpuPerGpu);
    Expression servedAfter = cpuAfter.over(cpuPerGpu);
    column(
        "usable_lost",
        "How much less of the node's GPUs the mix could use, beyond what the pod takes.",
        squash(usableLost.times(3).over(WHOLE)));
    column(
        "gpu_without_cpu_added",
        "The growth in free GPUs that lack the mix's usual CPU.",
        inGpus(gpuAfter.excessOver(servedAfter).minus(gpu.excessOver(served))));
    column(
        "gpu_without_half_cpu_added",
        "The same, for half of that CPU.",
        inGpus(gpuAfter.excessOver(servedAfter.times(2)).minus(gpu.excessOver(served.times(2)))));
    column(
        "cpu_without_gpu_added",
        "The growth in free CPU that has no GPU to serve.",
        inGpus(servedAfter.excessOver(gpuAfter).minus(served.excessOver(gpu))));
    column(
        "cpu_balance_after",
        "The node's free CPU against its free GPUs, after the placement.",
        balance(servedAfter, gpuAfter));
    column("cpu_balance_before", "The same, before it.", balance(served, gpu));
    column(
        "gpu_without_memory",
        "The free GPUs that would lack memory.",
        inGpus(gpuAfter.excessOver(memoryAfter.times(3))));
    wasteIfGreedy =
        column(
            "waste_added_if_greedy",
            "The growth in the device's expected waste, if it takes any pod that fits.");
    wasteAfterFew = column("waste_added_after_few", "The same, if it may choose among a few pods.");
    wasteAfterMany = column("waste_added_after_many", "The same, among many.");
    opensDevice = column("opens_device", "Whether the share takes a device that is wholly free.");
    deviceLeft = column("device_left", "What that device would have left.");
    column(
        "gpu_left",
        "The root of the GPUs that the node would have left.",
        gpuAfter.sqrt().times(3).minus(1.5f));
    column("cpu_left", "The root of its CPU left.", cpuAfter.sqrt().times(3).minus(1.5f));
    column(
        "whole_gpus_left",
        "The root of its wholly free GPUs left.",
        untouchedLeft.over(WHOLE).sqrt().minus(1));
    Expression busy = gpusHeld.above(0);
    column(
        "idle_node_size",
        "The node's GPUs, if it runs no pod on them yet.",
        gpus.times(busy.times(-2).plus(2)).plus(busy.times(-0.3f)));
  }

  private Expression free(String resource) {
    return observed("machines", "capacity_" + resource)
        .minus(observed("machines", "allocated_" + resource));
  }

  private static Expression balance(Expression served, Expression gpu) {
    return served.times(4).over(served.plus(gpu).plus(TINY)).minus(2);
  }

  private static Expression inGpus(Expression amount) {
    return squash(amount.times(2 * GPUS_PER_UNIT));
  }

  private static Expression squash(Expression x) {
    return x.times(3).over(x.abs().plus(2));
  }

  /** Of the pod on offer, in hundredths of a device. */
  private int size(Observation seen) {
    return PodMix.hundredths(requestedGpu.of(seen, 0));
  }

  private int tightest(Observation seen, int machine, int sign) {
    return nodes.tightest(seen, machine, requestedGpu.of(seen, 0) * GPUS_PER_UNIT - TINY, sign);
  }

  @Override
  protected void choose(Observation seen) {
    nodes.begin(seen);
    boolean namesDevice = spec.namesDevices() && size(seen) > 0 && size(seen) < WHOLE;
    for (int machine = seen.nextLegal(0);
        machine != Observation.NONE;
        machine = seen.nextLegal(machine + 1)) {
      if (nodes.isNew(seen, machine)) {
        add(machine);
        int loosest = namesDevice ? tightest(seen, machine, -1) : -1;
        if (loosest >= 0 && loosest != tightest(seen, machine, 1)) {
          add(spec.action(machine, loosest));
        }
      }
    }
  }

  @Override
  protected void write(Observation seen) {
    nodes.begin(seen);
    mix.read(seen.values());
    int size = size(seen);
    boolean share = size > 0 && size < WHOLE;
    isShare.set(share ? 1 : -0.5f);
    needsNoGpu.set(size == 0 ? 1.5f : -0.2f);
    shareSize.set(share ? 4f * size / WHOLE - 2 : 0);
    needsSeveral.set(size > WHOLE ? 1 : 0);
    cpuPerGpu.set(mix.cpuPerGpu);
    mixInShares.set(mix.shareOfShares);
    for (int row = 0; row < rows(); row++) {
      int machine = spec.machineOf(action(row));
      NodeStates.Node node = nodes.of(seen, machine);
      int device = spec.deviceOf(action(row));
      if (share && device < 0) {
        device = tightest(seen, machine, 1);
      }
      writeDevices(
          row, node, size, device < 0 ? WHOLE : node.free[device], requestedCpu.of(seen, 0));
    }
  }

  /** The pod takes {@code size} from a device with {@code before} free, or from whole ones. */
  private void writeDevices(int row, NodeStates.Node node, int size, int before, float cpu) {
    boolean share = size > 0 && size < WHOLE;
    int after = share ? Math.max(0, before - size) : before;

    // What the mix could use of the node, as in FGD.
    float[] fits = mix.fits(node.model);
    int start = mix.startFor(node.cpu);
    int startAfter = mix.startFor(node.cpu - cpu);
    float usable = 0;
    float usableAfter = 0;
    for (int i = 0; i < node.partials; i++) {
      usable += node.partial[i] * fits[start + node.partial[i]];
      usableAfter += node.partial[i] * fits[startAfter + node.partial[i]];
    }
    int untouched = Math.max(0, node.untouched - (!share ? size : before == WHOLE ? WHOLE : 0));
    if (share) {
      usableAfter +=
          after * fits[startAfter + after]
              - (before == WHOLE ? 0 : before * fits[startAfter + before]);
    }
    usable += node.untouched * fits[start + PodMix.sizeIndex(node.untouched)];
    usableAfter += untouched * fits[startAfter + PodMix.sizeIndex(untouched)];

    usableLost.set(row, usable - usableAfter - size);
    untouchedLeft.set(row, untouched);
    wasteIfGreedy.set(row, 6 * (mix.wasteIfGreedy[after] - mix.wasteIfGreedy[before]));
    wasteAfterFew.set(row, 6 * (mix.wasteAfterFew[after] - mix.wasteAfterFew[before]));
    wasteAfterMany.set(row, 8 * (mix.wasteAfterMany[after] - mix.wasteAfterMany[before]));
    opensDevice.set(row, share ? (before == WHOLE ? 1 : -1) : 0);
    deviceLeft.set(row, share ? 3f * after / WHOLE - 1 : 0);
  }
}
