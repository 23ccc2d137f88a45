package org.clustergym.internal.scenario.gpu;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.clustergym.env.Spec;
import org.clustergym.internal.placement.loop.ColumnWriter;
import org.clustergym.internal.placement.loop.Simulator;
import org.clustergym.internal.placement.loop.SimulatorPlugin;
import org.clustergym.internal.placement.state.Cluster;
import org.clustergym.internal.placement.state.Workload;
import org.clustergym.internal.trace.GpuNode;
import org.clustergym.scenario.ColumnTable;
import org.clustergym.scenario.Columns;

/** What each GPU has free, and which models a pod allows. */
final class Devices
    implements SimulatorPlugin.Devices,
        SimulatorPlugin.Filter,
        SimulatorPlugin.Holder,
        SimulatorPlugin.Observer {
  private static final int BY_RULE = Spec.ANY_DEVICE;

  private static final int SIZES = GpuNode.MAX_GPUS + 1;

  private final Workload workload;
  final DevicePlan plan;
  private final int width;

  /** By machine and device, in milli; 0 for a device that the machine lacks. */
  private final int[] free;

  // By machine: the most that one device has free, and how many are untouched.
  private final long[] largest;
  private final long[] untouched;

  /** By machine and size, the tasks that it runs. A share's size is 0, else its number of GPUs. */
  private final int[] tasksOfSize;

  /** By model, a bit for each machine. */
  private final long[][] machinesOfModel;

  private int modelsPresent;
  private int named = BY_RULE;

  /** By task, a bit for each device that it holds. */
  private int[] held = {};

  Devices(Simulator simulator, DevicePlan plan) {
    workload = simulator.workload();
    this.plan = plan;
    width = plan.devices();
    free = new int[workload.machines() * width];
    largest = new long[workload.machines()];
    untouched = new long[workload.machines()];
    tasksOfSize = new int[workload.machines() * SIZES];
    machinesOfModel = new long[DevicePlan.MAX_MODELS][(workload.machines() + 63) >> 6];
  }

  @Override
  public void reset() {
    held = held.length < workload.tasks() ? new int[workload.tasks() * 3 / 2] : held;
    Arrays.fill(tasksOfSize, 0);
    Arrays.stream(machinesOfModel).forEach(bits -> Arrays.fill(bits, 0));
    modelsPresent = 0;
    for (int machine = 0; machine < largest.length; machine++) {
      for (int device = 0; device < width; device++) {
        free[machine * width + device] =
            device < workload.capacity(machine, DevicePlan.GPU) / GpuNode.WHOLE ? GpuNode.WHOLE : 0;
      }
      summarise(machine);
      machinesOfModel[plan.model(machine)][machine >> 6] |= 1L << machine;
      modelsPresent |= 1 << plan.model(machine);
    }
  }

  private void summarise(int machine) {
    largest[machine] = 0;
    untouched[machine] = 0;
    for (int device = 0; device < width; device++) {
      largest[machine] = Math.max(largest[machine], free(machine, device));
      untouched[machine] += free(machine, device) / GpuNode.WHOLE;
    }
  }

  /**
   * Clears the bit of each machine whose devices or model do not suit the task; true if any is
   * left.
   */
  @Override
  public boolean narrow(int task, long[] bits) {
    int excluded = modelsPresent & ~plan.models(workload.origin(task));
    long any = 0;
    for (int word = 0; word < bits.length; word++) {
      for (int models = excluded; models != 0; models &= models - 1) {
        bits[word] &= ~machinesOfModel[Integer.numberOfTrailingZeros(models)][word];
      }
      if (bits[word] != 0) {
        int first = word << 6;
        int end = Math.min(first + Long.SIZE, largest.length);
        bits[word] &=
            ~Cluster.lacking(largest, milliEach(task), untouched, size(task), first, end)
                >>> (first - end);
        any |= bits[word];
      }
    }
    return any != 0;
  }

  @Override
  public int count() {
    return width;
  }

  @Override
  public void name(int device) {
    named = device;
  }

  @Override
  public void mask(int task, int machine, byte[] mask, int at) {
    int milli = milliEach(task);
    if (milli > 0 && size(task) <= 1) {
      for (int device = 0; device < width; device++) {
        // The sign bit, since a branch could not be predicted.
        mask[at + device] = (byte) ((milli - 1 - free(machine, device)) >>> 31);
      }
    }
  }

  @Override
  public void hold(int task, int machine, int sign) {
    if (sign > 0) {
      chooseDevices(task, machine);
    }
    for (int devices = held[task]; devices != 0; devices &= devices - 1) {
      free[machine * width + Integer.numberOfTrailingZeros(devices)] -= sign * milliEach(task);
    }
    tasksOfSize[machine * SIZES + size(task)] += held[task] == 0 ? 0 : sign;
    summarise(machine);
  }

  /** By the rule, a task takes the fitting devices with the least free, the lowest on a tie. */
  private void chooseDevices(int task, int machine) {
    held[task] = named == BY_RULE ? 0 : 1 << named;
    int milli = milliEach(task);
    while (milli > 0 && Integer.bitCount(held[task]) < Math.max(1, size(task))) {
      int best = BY_RULE;
      for (int device = 0; device < width; device++) {
        if ((held[task] >> device & 1) == 0
            && free(machine, device) >= milli
            && (best == BY_RULE || free(machine, device) < free(machine, best))) {
          best = device;
        }
      }
      held[task] |= 1 << best;
    }
  }

  private int milliEach(int task) {
    return (int) Math.min(GpuNode.WHOLE, workload.request(task, DevicePlan.GPU));
  }

  private int size(int task) {
    return (int) (workload.request(task, DevicePlan.GPU) / GpuNode.WHOLE);
  }

  @Override
  public int free(int machine, int device) {
    return free[machine * width + device];
  }

  /** Bit 0 if the machine runs a share, and bit n if it runs a task of n whole GPUs. */
  private int sizesRunning(int machine) {
    int bits = 0;
    for (int size = 0; size <= width; size++) {
      bits |= Math.min(1, tasksOfSize[machine * SIZES + size]) << size;
    }
    return bits;
  }

  @Override
  public ColumnWriter declare(Columns layout) {
    ColumnTable machines = layout.choices();
    int model =
        machines
            .column("model", "", "The number of the node's GPU model.", 0, DevicePlan.MAX_MODELS)
            .place();
    int sizes =
        machines
            .column(
                "sizes_running",
                "",
                "Bit 0 if it runs a share of a GPU, and bit n if it runs a pod of n whole ones.")
            .place();
    int[] freeColumns =
        IntStream.range(0, width)
            .map(
                device ->
                    machines
                        .column("free_device_" + device, "share", "What is free of this GPU.", 0, 1)
                        .place())
            .toArray();
    ColumnWriter mix = declareMix(layout);
    return (values, everything) -> {
      for (int i = 0; i < machines.rewrittenCount(); i++) {
        int machine = machines.rewritten(i);
        int at = machines.start(machine);
        values[at + model] = plan.model(machine);
        values[at + sizes] = sizesRunning(machine);
        for (int device = 0; device < width; device++) {
          values[at + freeColumns[device]] = (float) free(machine, device) / GpuNode.WHOLE;
        }
      }
      // The mix changes only between episodes.
      if (everything) {
        mix.write(values, true);
      }
    };
  }

  private ColumnWriter declareMix(Columns layout) {
    ColumnTable mix = layout.table("mix", plan.types(), ColumnTable.Use.OPTIONAL);
    int cpu =
        mix.column("request_cpu", "largest machines", "The CPU that a pod of this type asks for.")
            .place();
    int gpu = mix.column("request_gpu", "largest machines", "The GPUs that it asks for.").place();
    int models = mix.column("models", "", "A bit for each GPU model that it allows.").place();
    int count = mix.column("count", "", "How many pods of the list are of this type.").place();
    return (values, everything) -> {
      for (int row = 0; row < plan.types(); row++) {
        DevicePlan.PodType type = plan.mix().get(row);
        values[mix.start(row) + cpu] = shown(type.cpuMilli(), 0);
        values[mix.start(row) + gpu] = shown(type.gpuMilli(), DevicePlan.GPU);
        values[mix.start(row) + models] = type.models();
        values[mix.start(row) + count] = type.count();
      }
    };
  }

  private static float shown(long amount, int resource) {
    return (float) ((double) amount * (1.0 / (double) GpuSource.RESOURCES.get(resource).unit()));
  }

  @Override
  public long fragments(int machine, int resource) {
    if (resource != DevicePlan.GPU) {
      return 0;
    }
    long milli = 0;
    for (int device = 0; device < width; device++) {
      milli += free(machine, device);
    }
    return milli - untouched[machine] * GpuNode.WHOLE;
  }
}
