package org.clustergym.internal.heuristic;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.clustergym.env.Spec;
import org.clustergym.internal.core.Machines;
import org.clustergym.internal.core.RandomFit;
import org.clustergym.internal.placement.heuristic.BorgHybrid;
import org.clustergym.internal.placement.heuristic.Consolidation;
import org.clustergym.internal.placement.heuristic.KubeScores;
import org.clustergym.internal.placement.heuristic.Lookahead;
import org.clustergym.internal.placement.heuristic.PackingScores;
import org.clustergym.internal.scenario.gpu.Fgd;
import org.clustergym.internal.scenario.gpu.GpuScores;
import org.clustergym.internal.scenario.gpu.RandomDevice;
import org.clustergym.internal.scenario.staging.StagingScores;
import org.clustergym.internal.scenario.yarn.DelayScheduling;
import org.clustergym.scenario.Greedy;
import org.clustergym.scenario.Heuristic;
import org.clustergym.scenario.Heuristic.Knob;

/** The built-in heuristics. Each scenario's file has the values that were tuned for it. */
public final class Heuristics {
  private static final List<Double> LAMBDAS =
      Stream.of(
              0.0, 0.001, 0.003, 0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.5, 0.7, 1.0,
              2.0)
          .flatMap(size -> Stream.of(size, 0 - size))
          .distinct()
          .toList();
  private static final List<Double> SCALES =
      List.of(
          0.0, 0.5, 1.0, 2.0, 3.0, 5.0, 8.0, 12.0, 20.0, 40.0, 80.0, 120.0, 200.0, 400.0, 1000.0);
  private static final Knob COSINE_LAMBDA = lambda("tuned_cosine_lambda");

  private static final List<Heuristic> OF_MACHINES =
      List.of(
          new Heuristic(
              "random",
              "any legal choice, and any GPU that fits",
              (spec, knobs) -> hasGpus(spec) ? new RandomDevice() : new RandomFit()),
          new Heuristic(
              "first-fit", "the lowest index", (spec, knobs) -> seen -> seen.nextLegal(0)),
          new Heuristic(
              "best-fit",
              "the least room left; with GPUs, the least CPU and GPU left",
              (spec, knobs) ->
                  hasGpus(spec)
                      ? new Greedy(GpuScores::bestFit)
                      : new Greedy(PackingScores::bestFit)),
          new Heuristic(
              "least-allocated",
              "the most room left",
              (spec, knobs) -> new Greedy(PackingScores::leastAllocated)),
          new Heuristic(
              "balanced",
              "the most even use of resources",
              (spec, knobs) -> new Greedy(PackingScores::balanced)),
          new Heuristic(
              "dot-product",
              "the greatest request times free; with GPUs, the least",
              (spec, knobs) ->
                  hasGpus(spec)
                      ? new Greedy(GpuScores::dotProduct)
                      : new Greedy(PackingScores::dotProduct)),
          new Heuristic(
              "cosine", "free capacity most like the request in shape", (spec, knobs) -> cosine(0)),
          new Heuristic(
              "spread-cosine", "cosine + 0.3 x free capacity", (spec, knobs) -> cosine(0.3)),
          new Heuristic(
              "tuned-cosine",
              "cosine + lambda x free capacity, lambda chosen on validation",
              (spec, knobs) -> cosine(knobs[0]),
              COSINE_LAMBDA),
          new Heuristic(
              "borg-hybrid",
              "the least preemption and stranded resources, tuned on validation",
              (spec, knobs) -> new Greedy(new BorgHybrid(spec, knobs[0], knobs[1])),
              lambda("hybrid_lambda"),
              scale("hybrid_preemption_weight")),
          new Heuristic(
                  "kube-default",
                  "Kubernetes' default: least allocated plus balanced allocation",
                  (spec, knobs) -> new Greedy(KubeScores.of(spec, false)))
              .only(KubeScores::suits),
          new Heuristic(
                  "kube-most-allocated",
                  "Kubernetes with MostAllocated, and balanced allocation",
                  (spec, knobs) -> new Greedy(KubeScores.of(spec, true)))
              .only(KubeScores::suits),
          new Heuristic(
              "power-aware",
              "the least added power (Beloglazov and Buyya)",
              (spec, knobs) -> new Greedy((seen, machine) -> -seen.addedWatts(machine))),
          new Heuristic(
              "consolidate",
              "a machine that is on, large, and a tight and even fit, tuned on validation",
              (spec, knobs) -> new Greedy(new Consolidation(spec, knobs[0], knobs[1])),
              lambda("consolidate_tightness"),
              scale("consolidate_size")),
          new Heuristic(
                  "gpu-clustering",
                  "for GPUs, as in GpuSynth-v0: nodes that run pods of the same size",
                  (spec, knobs) -> new Greedy(GpuScores.clustering(spec)))
              .only(Heuristics::hasGpus),
          new Heuristic(
                  "gpu-packing",
                  "for GPUs, as in GpuSynth-v0: used devices, then used nodes",
                  (spec, knobs) -> new Greedy(GpuScores::packing))
              .only(Heuristics::hasGpus),
          new Heuristic(
                  "fgd",
                  "for GPUs, as in GpuSynth-v0: the least growth in fragmentation",
                  (spec, knobs) -> new Fgd(spec))
              .only(Heuristics::hasGpus),
          new Heuristic(
                  "data-local",
                  "for YarnQueues-v0: the node nearest the input, at once; for Staging-v0: the fewest missing bytes",
                  (spec, knobs) ->
                      isYarn(spec)
                          ? new DelayScheduling(spec, 0, 0)
                          : StagingScores.dataLocal(spec))
              .only(spec -> isYarn(spec) || isStaging(spec)),
          new Heuristic(
                  "delay-scheduling",
                  "for YarnQueues-v0: waits a while for a node near the input, tuned on validation",
                  (spec, knobs) -> new DelayScheduling(spec, knobs[0], knobs[1]),
                  scale("node_delay_s"),
                  scale("rack_delay_s"))
              .only(Heuristics::isYarn),
          new Heuristic(
                  "load-balance",
                  "for Staging-v0: the largest share of free CPU",
                  (spec, knobs) -> StagingScores.loadBalance(spec))
              .only(Heuristics::isStaging),
          new Heuristic(
                  "earliest-completion",
                  "for Staging-v0: the earliest estimated completion",
                  (spec, knobs) -> StagingScores.thrifty(spec, 0))
              .only(Heuristics::isStaging),
          new Heuristic(
                  "thrifty",
                  "for Staging-v0: earliest completion + lambda x link time, lambda chosen on validation",
                  (spec, knobs) -> StagingScores.thrifty(spec, knobs[0]),
                  scale("thrifty_lambda"))
              .only(Heuristics::isStaging));

  /** The scenario works their values out, so that they can see the whole queue. */
  private static final List<Heuristic> OF_JOBS =
      List.of(
          rule("fcfs", "the oldest job"),
          rule("sjf", "the shortest estimate"),
          rule("saf", "the smallest estimate x size"),
          rule("f1", "the rule that Carastan-Santos and de Camargo fitted"),
          rule("wfp3", "the most (wait / estimate)^3 x size"),
          rule("saf-predicted", "saf, by the mean of the user's last two run times"),
          rule(
              "saf-aged",
              "saf, but a job that has waited long goes first",
              new Knob(
                  "starving_hours",
                  80,
                  0,
                  1e9,
                  List.of(6.0, 12.0, 24.0, 48.0, 80.0, 120.0, 200.0, 400.0))),
          rule(
              "multifactor",
              "like Slurm's: age, size, and fair share with decay",
              lambda("size_weight"),
              scale("fair_share_weight")),
          rule("site", "the priority that a Slurm site's own settings give; else the oldest job"),
          ofStages("fifo", "the oldest job takes all"),
          ofStages("fair", "an even share for each job"),
          ofStages(
              "weighted-fair",
              "shares by a power of each job's work, tuned on validation",
              new Knob(
                  "work_exponent",
                  0,
                  -10,
                  10,
                  IntStream.rangeClosed(-8, 8).mapToObj(step -> step / 4.0).toList())),
          ofStages(
              "sjf-cp",
              "the least work left, by its critical path, up to a cap that is tuned on validation",
              new Knob(
                  "executor_cap",
                  9,
                  1,
                  1e6,
                  List.of(3.0, 5.0, 7.0, 8.0, 9.0, 10.0, 14.0, 19.0, 29.0, 39.0, 1000.0))));

  public static final List<Heuristic> ALL =
      Stream.concat(
              OF_MACHINES.stream()
                  .map(
                      each ->
                          each.name().equals("random")
                              ? each
                              : each.only(spec -> hasMachines(spec) && each.supports(spec))),
              OF_JOBS.stream())
          .toList();

  /** Apart from the others, since it is no baseline. */
  public static final Heuristic LOOKAHEAD =
      new Heuristic(
              "lookahead",
              "clairvoyant: plays tuned-cosine's best few machines to the horizon",
              (spec, knobs) -> new Lookahead(cosine(knobs[0]), (int) knobs[1]),
              COSINE_LAMBDA,
              new Knob("lookahead_width", 3, 1, 1024, List.of()))
          .only(Heuristics::hasMachines);

  private Heuristics() {}

  public static List<String> names() {
    return ALL.stream().map(Heuristic::name).toList();
  }

  /** Those that can play environments of this shape. */
  public static List<String> of(Spec spec) {
    return ALL.stream().filter(heuristic -> heuristic.supports(spec)).map(Heuristic::name).toList();
  }

  private static Heuristic rule(String name, String description, Knob... knobs) {
    return new Heuristic(
            name,
            "for batch jobs, as in Batch-v0: " + description,
            (spec, values) -> new Greedy((seen, row) -> -seen.choices().priority(name, row)),
            knobs)
        .only(spec -> spec.choices().equals("jobs"));
  }

  private static Heuristic ofStages(String name, String description, Knob... knobs) {
    return new Heuristic(
            name,
            "for SparkDag-v0: " + description,
            (spec, values) ->
                seen -> {
                  int row = seen.choices().advice(name);
                  return row != Machines.NO_ROW ? row : spec.defers() ? spec.machines() : 0;
                },
            knobs)
        .only(spec -> spec.hasPart("stages"));
  }

  private static boolean hasMachines(Spec spec) {
    return spec.choices().equals("machines");
  }

  private static boolean hasGpus(Spec spec) {
    return spec.devices() > 0;
  }

  private static boolean isYarn(Spec spec) {
    return spec.hasPart("application");
  }

  private static boolean isStaging(Spec spec) {
    return spec.hasPart("job");
  }

  private static Knob lambda(String key) {
    return new Knob(key, 0, -1000, 1000, LAMBDAS);
  }

  private static Knob scale(String key) {
    return new Knob(key, 1, 0, 1e9, SCALES);
  }

  private static Greedy cosine(double lambda) {
    return new Greedy((seen, machine) -> PackingScores.cosine(seen, machine, lambda));
  }
}
