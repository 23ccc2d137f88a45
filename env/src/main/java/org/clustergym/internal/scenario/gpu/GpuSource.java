package org.clustergym.internal.scenario.gpu;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.clustergym.InputException;
import org.clustergym.env.InputSet;
import org.clustergym.internal.placement.PlacementSource;
import org.clustergym.internal.placement.WorkloadSampler;
import org.clustergym.internal.placement.energy.Power;
import org.clustergym.internal.placement.loop.QueueOrder;
import org.clustergym.internal.placement.loop.Simulator;
import org.clustergym.internal.placement.loop.SimulatorPlugin;
import org.clustergym.internal.placement.plugin.WaitingTime;
import org.clustergym.internal.placement.state.Resource;
import org.clustergym.internal.placement.state.Workload;
import org.clustergym.internal.store.History;
import org.clustergym.internal.trace.GpuNode;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.util.Rng;
import org.clustergym.scenario.Ledger;
import org.clustergym.scenario.Measured;
import org.clustergym.scenario.Settings;

/** Episodes of GPU placement: the protocol of Weng et al. (USENIX ATC 2023), or its timed form. */
final class GpuSource implements PlacementSource {
  /** The units are the largest node of Alibaba's trace, which the paper's scores divide by. */
  static final List<Resource> RESOURCES =
      List.of(
          new Resource("cpu", 128_000), new Resource("memory", 1 << 20), new Resource("gpu", 8000));

  private static final long TIME_SCALE_MICROS = 4 * History.HOUR_MICROS;
  private static final int MAX_TYPES_SHOWN = 2048;

  /**
   * The clock of a packing episode is the arrived load, with the pod's position in its low bits.
   */
  private static final int POSITION_BITS = 25;

  private final Settings config;
  private final GpuLists lists;
  private final List<String> modelNames;
  private final PodList pods;
  private final int[] everyPod;
  private final List<DevicePlan.PodType> listedMix;
  private final int machines;
  private final int loadPercent;
  private final double mixSpread;
  private final long fixedHorizonMicros;

  GpuSource(Settings config, GpuLists all) {
    this.config = config;
    lists =
        config.flag("workload.whole_gpus")
            ? new GpuLists(
                all.nodes(),
                all.pods().stream().filter(pod -> pod.gpuMilli() % GpuNode.WHOLE == 0).toList(),
                all.fingerprint())
            : all;
    modelNames = lists.nodes().stream().map(GpuLists.Node::model).distinct().sorted().toList();
    if (modelNames.size() > DevicePlan.MAX_MODELS) {
      throw new InputException(
          "the node list has %d GPU models, and the limit is %d. Merge some"
              .formatted(modelNames.size(), DevicePlan.MAX_MODELS));
    }
    pods = new PodList(lists.pods(), modelNames);
    everyPod = IntStream.range(0, pods.size()).toArray();
    listedMix = pods.mixOf(everyPod);
    int asked = config.integer("cluster.machines", 0, Workload.MAX_MACHINES);
    machines = asked == 0 ? Math.min(Workload.MAX_MACHINES, lists.nodes().size()) : asked;
    boolean timed = config.flag("episode.timed");
    loadPercent = timed ? 0 : config.integer("workload.load_percent", 1, 1000);
    mixSpread = config.number("workload.mix_spread", 0, 5);
    fixedHorizonMicros =
        config.wholeNumber("episode.horizon_s", 0, Table.MAX_SECONDS) * Table.MICROS_PER_SECOND;
    if (timed && lists.pods().stream().anyMatch(pod -> pod.createdMicros() == Table.BLANK)) {
      throw new InputException(
          "episode.timed needs a creation_time for every pod, and this list lacks some. Choose another with workload.pods");
    }
    if (!timed
        && (listedMix.stream().allMatch(type -> type.gpuMilli() == 0)
            || lists.nodes().stream().allMatch(node -> node.gpus() == 0))) {
      throw new InputException(
          "packing needs a node with a GPU and a pod that asks for one. Choose other lists");
    }
    if (!timed) {
      double gpuMilli =
          GpuNode.WHOLE
              * machines
              * lists.nodes().stream().mapToDouble(GpuLists.Node::gpus).average().orElseThrow();
      double podMilli =
          lists.pods().stream().mapToDouble(GpuLists.Pod::gpuMilli).average().orElseThrow();
      Workload.requireWithinLimit(
          gpuMilli * loadPercent / 100 / podMilli,
          "Lower cluster.machines or workload.load_percent");
    }
  }

  @Override
  public Power power() {
    return Power.of(config);
  }

  @Override
  public List<Resource> resources() {
    return RESOURCES;
  }

  @Override
  public InputSet inputs() {
    return DeviceFeatures.SET;
  }

  @Override
  public String fingerprint() {
    return lists.fingerprint();
  }

  @Override
  public Measured score() {
    return timed() ? Ledger.MEAN_WAIT : Allocation.MEASURE;
  }

  @Override
  public boolean timed() {
    return loadPercent == 0;
  }

  /** The timed form replays the same pods at the same times, on shuffled nodes. */
  @Override
  public double overlap(String split) {
    return loadPercent == 0 && mixSpread == 0 ? 1 : 0;
  }

  @Override
  public WorkloadSampler sampler(String split) {
    return new Runs(config.integer("splits." + split + ".seed_range", 0, 15));
  }

  private final class Runs implements WorkloadSampler {
    private final long seedRange;
    private final DevicePlan plan;

    Runs(long seedRange) {
      this.seedRange = seedRange;
      int devices = lists.nodes().stream().mapToInt(GpuLists.Node::gpus).max().orElseThrow();
      plan = new DevicePlan(machines, devices, Math.min(MAX_TYPES_SHOWN, pods.types()));
    }

    @Override
    public int machines() {
      return machines;
    }

    @Override
    public List<SimulatorPlugin> parts(Simulator simulator) {
      Devices devices = new Devices(simulator, plan);
      return timed()
          ? List.of(new QueueOrder(simulator), WaitingTime.ofTasks(simulator), devices)
          : List.of(new Allocation(simulator, loadPercent), devices);
    }

    @Override
    public void draw(long seed, Workload into) {
      Rng rng = new Rng(seedRange << 60 | seed >>> 4);

      int[] list = mixSpread == 0 ? everyPod.clone() : pods.remixed(mixSpread, rng);
      plan.clear(mixSpread == 0 ? listedMix : pods.mixOf(list));
      long capacity = addNodes(rng, into);
      if (loadPercent == 0) {
        replay(list, into);
      } else {
        pack(list, capacity * loadPercent / 100, rng, into);
      }
      into.seal();
    }

    /**
     * Pods come and go as recorded. Unless a horizon is set, the episode lasts until all have
     * started.
     */
    private void replay(int[] list, Workload into) {
      long lastArrivalMicros =
          Arrays.stream(list).mapToLong(pod -> pods.get(pod).createdMicros()).max().orElseThrow();
      double workMicros =
          Arrays.stream(list)
              .mapToLong(pod -> pods.get(pod).durationMicros())
              .filter(micros -> micros != Table.NEVER)
              .asDoubleStream()
              .sum();
      if (fixedHorizonMicros > 0) {
        into.clear(fixedHorizonMicros);
      } else {
        // Even run one at a time, every pod has started by then.
        into.clear(
            Workload.farHorizon(
                (double) (lastArrivalMicros + Table.MICROS_PER_SECOND) + workMicros));
        into.setOpenEnded(lastArrivalMicros + Table.MICROS_PER_SECOND, TIME_SCALE_MICROS);
        into.setEndsWithWork(true);
      }
      for (int number : list) {
        GpuLists.Pod pod = pods.get(number);
        if (fixedHorizonMicros == 0
            && IntStream.range(0, machines).noneMatch(machine -> couldRun(number, machine, into))) {
          into.leaveOut();
        } else if (pod.createdMicros() < into.horizonMicros()) {
          add(number, pod.createdMicros(), pod.durationMicros(), into);
        }
      }
    }

    private boolean couldRun(int number, int machine, Workload into) {
      GpuLists.Pod pod = pods.get(number);
      return pod.cpuMilli() <= into.capacity(machine, 0)
          && pod.memoryMib() <= into.capacity(machine, 1)
          && pod.gpuMilli() <= into.capacity(machine, DevicePlan.GPU)
          && (pods.models(number) >> plan.model(machine) & 1) == 1;
    }

    /** The order of the machines is the tie order. Returns their GPU capacity. */
    private long addNodes(Rng rng, Workload into) {
      int[] order = IntStream.range(0, Math.max(machines, lists.nodes().size())).toArray();
      long capacity = 0;
      for (int machine = 0; machine < machines; machine++) {
        GpuLists.Node node =
            lists.nodes().get(shuffleNext(order, machine, rng) % lists.nodes().size());
        into.setCapacity(machine, 0, node.cpuMilli());
        into.setCapacity(machine, 1, node.memoryMib());
        into.setCapacity(machine, DevicePlan.GPU, (long) node.gpus() * GpuNode.WHOLE);
        plan.setModel(machine, modelNames.indexOf(node.model()));
        capacity += into.capacity(machine, DevicePlan.GPU);
      }
      return capacity;
    }

    /** Dropping pods from the end of a shuffled list is the protocol's trimming of random ones. */
    private void pack(int[] list, long target, Rng rng, Workload into) {
      into.clear((target + GpuNode.MAX_GPUS * GpuNode.WHOLE + 1) << POSITION_BITS);
      long demand = 0;
      for (int position = 0; ; position++) {
        boolean inflating = position >= list.length;
        int pod = inflating ? list[rng.nextInt(list.length)] : shuffleNext(list, position, rng);
        int milli = pods.get(pod).gpuMilli();
        // A copy is tested by its share of one device, so one of several GPUs can overshoot.
        if (demand + (inflating ? Math.min(milli, GpuNode.WHOLE) : milli) > target
            || (position == list.length && (demand == target || demand == 0))) {
          return;
        }
        add(pod, (demand << POSITION_BITS) + position, Table.NEVER, into);
        demand += milli;
      }
    }

    private void add(int number, long arrivalMicros, long durationMicros, Workload into) {
      GpuLists.Pod pod = pods.get(number);
      int task = into.add(arrivalMicros, durationMicros, 0, number, into.tasks(), Workload.QUEUED);
      into.setRequest(task, 0, pod.cpuMilli());
      into.setRequest(task, 1, pod.memoryMib());
      into.setRequest(task, DevicePlan.GPU, pod.gpuMilli());
      plan.addTask(pods.models(number));
    }
  }

  /** One step of a Fisher-Yates shuffle. */
  private static int shuffleNext(int[] items, int position, Rng rng) {
    int other = position + rng.nextInt(items.length - position);
    int item = items[other];
    items[other] = items[position];
    items[position] = item;
    return item;
  }
}
