package org.clustergym.internal.scenario.gpu;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.commons.codec.digest.DigestUtils;
import org.clustergym.internal.io.Format;
import org.clustergym.internal.io.Json;
import org.clustergym.internal.trace.GpuNode;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.util.Rng;
import org.clustergym.scenario.Settings;

/**
 * What {@code fit} keeps of a GPU trace: its node shapes, its common kinds of pod, and their pace.
 */
public record GpuModel(String source, List<Shape> nodes, List<Kind> pods, double meanGapSeconds) {
  public static final Format<GpuModel> FORMAT = Format.of("clustergym-gpu-model", GpuModel.class);

  private static final String BUILT_IN = "models/alibaba-gpu-2023.json";
  private static final int MAX_COUNT = 1_000_000;

  /** Rarer kinds are left out. */
  private static final double MIN_SHARE = 0.001;

  /** This many nodes are alike. */
  public record Shape(int count, GpuLists.Node node) {}

  /** Pods of one CPU and GPU request. Their durations in seconds are log-normal. */
  public record Kind(
      int count,
      long cpuMilli,
      long memoryMib,
      int gpuMilli,
      String models,
      float logDurationMean,
      float logDurationSd) {}

  public GpuModel {
    boolean valid =
        !nodes.isEmpty()
            && !pods.isEmpty()
            && meanGapSeconds >= 0
            && nodes.stream().mapToLong(Shape::count).sum() <= MAX_COUNT
            && pods.stream().mapToLong(Kind::count).sum() <= MAX_COUNT
            && nodes.stream()
                .allMatch(
                    shape ->
                        shape.count > 0
                            && shape.node.cpuMilli() >= 0
                            && shape.node.memoryMib() >= 0
                            && shape.node.gpus() >= 0
                            && shape.node.gpus() <= GpuNode.MAX_GPUS)
            && pods.stream()
                .allMatch(
                    kind ->
                        kind.count > 0
                            && kind.cpuMilli >= 0
                            && kind.memoryMib >= 0
                            && kind.gpuMilli >= 0
                            && kind.gpuMilli <= GpuNode.MAX_GPUS * GpuNode.WHOLE
                            && (kind.gpuMilli < GpuNode.WHOLE
                                || kind.gpuMilli % GpuNode.WHOLE == 0));
    if (!valid) {
      throw new IllegalArgumentException(
          "it needs 1 to "
              + MAX_COUNT
              + " nodes and pods, no negative amount, and shares or up to "
              + GpuNode.MAX_GPUS
              + " whole GPUs");
    }
  }

  public static GpuModel fit(GpuLists lists) {
    List<Shape> shapes =
        lists.nodes().stream()
            .collect(Collectors.groupingBy(node -> node, LinkedHashMap::new, Collectors.counting()))
            .entrySet()
            .stream()
            .map(shape -> new Shape(shape.getValue().intValue(), shape.getKey()))
            .toList();
    Collection<List<GpuLists.Pod>> groups =
        lists.pods().stream()
            .collect(
                Collectors.groupingBy(
                    pod -> List.of(pod.cpuMilli(), pod.gpuMilli(), pod.models()),
                    LinkedHashMap::new,
                    Collectors.toList()))
            .values();
    double least =
        Math.min(
            MIN_SHARE * lists.pods().size(),
            groups.stream().mapToInt(List::size).max().orElseThrow());
    // The middle of the arrivals sets the pace, as a few pods were made months before the rest.
    long[] created =
        lists.pods().stream().mapToLong(GpuLists.Pod::createdMicros).sorted().toArray();
    int tenth = created.length / 10;
    double gapSeconds =
        (double) (created[created.length - 1 - tenth] - created[tenth])
            / Table.MICROS_PER_SECOND
            / Math.max(1, created.length - 1 - 2 * tenth);
    return new GpuModel(
        "synthetic; fitted to trace " + lists.fingerprint(),
        shapes,
        groups.stream().filter(group -> group.size() >= least).map(GpuModel::kind).toList(),
        Math.rint(gapSeconds));
  }

  private static Kind kind(List<GpuLists.Pod> group) {
    double[] logs =
        group.stream()
            .mapToDouble(
                pod ->
                    StrictMath.log(
                        (double)
                            Math.max(
                                1,
                                Math.min(
                                    Table.MAX_SECONDS,
                                    pod.durationMicros() / Table.MICROS_PER_SECOND))))
            .toArray();
    double mean = Arrays.stream(logs).average().orElseThrow();
    double sd =
        Math.sqrt(
            Arrays.stream(logs).map(log -> (log - mean) * (log - mean)).average().orElseThrow());
    GpuLists.Pod first = group.get(0);
    return new Kind(
        group.size(),
        first.cpuMilli(),
        Math.round(group.stream().mapToLong(GpuLists.Pod::memoryMib).average().orElseThrow()),
        first.gpuMilli(),
        first.models(),
        (float) (Math.rint(100 * mean) / 100),
        (float) (Math.rint(100 * sd) / 100));
  }

  /** Synthetic lists from the model that a config names. Arrivals are a Poisson process. */
  static GpuLists generate(Settings config) {
    String file = config.text("workload.model");
    GpuModel model =
        file.isEmpty()
            ? FORMAT.fromJson(Json.packaged(BUILT_IN), BUILT_IN)
            : FORMAT.read(Path.of(file));
    double spanSeconds =
        Math.min(
            Table.MAX_SECONDS,
            model.meanGapSeconds * model.pods.stream().mapToInt(Kind::count).sum());
    Rng rng = new Rng(0);
    List<GpuLists.Pod> pods = new ArrayList<>();
    for (Kind kind : model.pods) {
      for (int i = 0; i < kind.count; i++) {
        double seconds =
            Math.min(
                Table.MAX_SECONDS,
                StrictMath.exp(kind.logDurationMean + kind.logDurationSd * rng.nextGaussian()));
        pods.add(
            new GpuLists.Pod(
                kind.cpuMilli,
                kind.memoryMib,
                kind.gpuMilli,
                kind.models,
                (long) (rng.nextDouble() * spanSeconds * Table.MICROS_PER_SECOND),
                (long) (seconds * Table.MICROS_PER_SECOND)));
      }
    }
    return new GpuLists(
        model.nodes.stream()
            .flatMap(shape -> Collections.nCopies(shape.count, shape.node).stream())
            .toList(),
        pods,
        DigestUtils.sha256Hex(FORMAT.toJson(model).toString()));
  }
}
