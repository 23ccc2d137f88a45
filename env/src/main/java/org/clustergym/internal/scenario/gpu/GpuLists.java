package org.clustergym.internal.scenario.gpu;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.clustergym.internal.store.Home;
import org.clustergym.internal.store.TraceStore;
import org.clustergym.internal.trace.GpuNode;
import org.clustergym.internal.trace.GpuPod;
import org.clustergym.internal.trace.Symbols;
import org.clustergym.internal.trace.Table;
import org.clustergym.scenario.Settings;

/** A list of nodes and a list of pods, from a trace or a model. */
public record GpuLists(List<Node> nodes, List<Pod> pods, String fingerprint) {
  /** A node; its model is empty if it has no GPU. */
  public record Node(long cpuMilli, long memoryMib, int gpus, String model) {}

  /**
   * A pod.
   *
   * @param models those allowed, joined by '|'; empty for any
   * @param createdMicros {@link Table#BLANK} if the list has no times
   */
  public record Pod(
      long cpuMilli,
      long memoryMib,
      int gpuMilli,
      String models,
      long createdMicros,
      long durationMicros) {}

  /** The lists that a config names in a trace store. */
  public static GpuLists stored(Settings config) {
    TraceStore store =
        TraceStore.open(Home.standard(), config.text("workload.trace")).requiring(Table.GPU_PODS);
    Symbols names = store.symbols();
    return new GpuLists(
        list(
            store,
            Table.GPU_NODES,
            config,
            "workload.nodes",
            row ->
                new Node(
                    row[GpuNode.CPU_MILLI],
                    row[GpuNode.MEMORY_MIB],
                    (int) row[GpuNode.GPUS],
                    names.name(row[GpuNode.MODEL]))),
        list(
            store,
            Table.GPU_PODS,
            config,
            "workload.pods",
            row ->
                new Pod(
                    row[GpuPod.CPU_MILLI],
                    row[GpuPod.MEMORY_MIB],
                    (int) row[GpuPod.GPU_MILLI],
                    names.name(row[GpuPod.MODELS]),
                    row[Table.TIME],
                    durationMicros(row))),
        store.manifest().fingerprint());
  }

  private static <T> List<T> list(
      TraceStore store, Table table, Settings config, String key, Function<long[], T> parser) {
    Map<String, List<T>> lists = new TreeMap<>();
    store.forEachRow(
        table,
        row ->
            lists
                .computeIfAbsent(store.symbols().name(row[GpuPod.LIST]), name -> new ArrayList<>())
                .add(parser.apply(row)));
    return requireNonNull(lists.get(config.choice(key, lists.keySet())));
  }

  /** A pod that was never scheduled lasts as long as it existed. */
  private static long durationMicros(long[] pod) {
    long from =
        pod[GpuPod.SCHEDULED_AT] == Table.BLANK ? pod[Table.TIME] : pod[GpuPod.SCHEDULED_AT];
    return pod[GpuPod.DELETED_AT] == Table.BLANK
        ? Table.NEVER
        : Math.max(0, pod[GpuPod.DELETED_AT] - from);
  }
}
