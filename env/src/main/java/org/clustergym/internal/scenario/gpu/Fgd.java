package org.clustergym.internal.scenario.gpu;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.clustergym.env.Observation;
import org.clustergym.env.Policy;
import org.clustergym.env.Spec;
import org.jspecify.annotations.Nullable;

/**
 * Fragmentation gradient descent (Weng et al., USENIX ATC 2023): the node, and device, where the
 * GPU that typical pods could not use grows least. A step changes one node, so each node's answer
 * to each request is kept until it does.
 */
final class Fgd implements Policy {
  private static final int CPU = GpuScores.CPU;
  private static final int GPU = GpuScores.GPU;
  private static final int WHOLE = GpuScores.WHOLE;
  private static final double TYPICAL_SHARE = 0.95;
  private static final int MAX_ANSWERS = 1 << 22;

  private record Typical(long cpu, int milli, int models, double weight) {}

  private record Request(long cpu, long milli) {}

  /** For one request, by node. */
  private static final class Answers {
    final long[] versions;
    final int[] scores;
    final int[] actions;

    Answers(int nodes) {
      versions = new long[nodes];
      scores = new int[nodes];
      actions = new int[nodes];
    }
  }

  private final Map<Request, Answers> known = new HashMap<>();
  private Typical[] typical = {};
  private float[] mix = {};
  private final int[] free;
  private final Spec.Part mixPart;
  private final int mixEnd;
  private final Spec.Field modelOfNode;
  private @Nullable Observation last;

  Fgd(Spec spec) {
    spec.requireShown("mix", "fgd");
    free = new int[spec.devices()];
    mixPart = spec.part("mix");
    mixEnd = mixPart.offset() + mixPart.size();
    modelOfNode = spec.field("machines", "model");
  }

  @Override
  public int act(Observation seen) {
    readMix(seen);
    int nodes = seen.spec().rows();
    if ((long) known.size() * nodes > MAX_ANSWERS) {
      known.clear();
    }
    Answers answers =
        known.computeIfAbsent(
            new Request(seen.request(CPU), seen.request(GPU)), request -> new Answers(nodes));
    int best = seen.nextLegal(0);
    for (int node = best; node != Observation.NONE; node = seen.nextLegal(node + 1)) {
      if (answers.versions[node] != seen.version(node)) {
        answer(seen, node, answers);
      }
      best = answers.scores[node] > answers.scores[best] ? node : best;
    }
    return answers.actions[best];
  }

  /** The typical pods are the most common types that cover 95% of the list. */
  @SuppressWarnings("ReferenceEquality") // Versions count within one environment.
  private void readMix(Observation seen) {
    if (seen == last
        && Arrays.equals(mix, 0, mix.length, seen.values(), mixPart.offset(), mixEnd)) {
      return;
    }
    last = seen;
    known.clear();
    mix = Arrays.copyOfRange(seen.values(), mixPart.offset(), mixEnd);
    Spec.Field count = seen.spec().field("mix", "count");
    Spec.Field cpu = seen.spec().field("mix", "request_cpu");
    Spec.Field gpu = seen.spec().field("mix", "request_gpu");
    Spec.Field models = seen.spec().field("mix", "models");
    double all =
        IntStream.range(0, mixPart.shape().get(0)).mapToDouble(type -> count.of(seen, type)).sum();
    int kept = 0;
    double covered = 0;
    while (covered < TYPICAL_SHARE * all) {
      covered += count.of(seen, kept++);
    }
    double total = covered;
    typical =
        IntStream.range(0, kept)
            .mapToObj(
                type ->
                    new Typical(
                        Math.round((double) cpu.of(seen, type) * (double) seen.unit(CPU)),
                        (int) Math.round((double) gpu.of(seen, type) * (double) seen.unit(GPU)),
                        (int) models.of(seen, type),
                        count.of(seen, type) / total))
            .toArray(Typical[]::new);
  }

  private void answer(Observation seen, int node, Answers answers) {
    for (int device = 0; device < free.length; device++) {
      free[device] = seen.deviceFree(node, device);
    }
    int model = (int) modelOfNode.of(seen, node);
    int milli = (int) seen.request(GPU);
    long cpuAfter = seen.free(node, CPU) - seen.request(CPU);
    double before = fragments(seen.free(node, CPU), model);
    answers.versions[node] = seen.version(node);
    answers.actions[node] = node;
    if (GpuScores.offersShare(seen) && !seen.spec().namesDevices()) {
      // The action is a node alone, so the share will go to the tightest device that it fits.
      int tightest = -1;
      for (int device = 0; device < free.length; device++) {
        tightest =
            free[device] >= milli && (tightest < 0 || free[device] < free[tightest])
                ? device
                : tightest;
      }
      free[tightest] -= milli;
      answers.scores[node] = score(before - fragments(cpuAfter, model));
    } else if (GpuScores.offersShare(seen)) {
      answers.scores[node] = -1;
      for (int device = 0; device < free.length; device++) {
        if (free[device] >= milli && (device == 0 || free[device] != free[device - 1])) {
          free[device] -= milli;
          int score = score(before - fragments(cpuAfter, model));
          free[device] += milli;
          if (score > answers.scores[node]) {
            answers.scores[node] = score;
            answers.actions[node] = seen.spec().action(node, device);
          }
        }
      }
    } else {
      for (int device = 0; milli > 0; device++) {
        if (free[device] == WHOLE) {
          free[device] = 0;
          milli -= WHOLE;
        }
      }
      answers.scores[node] = score(before - fragments(cpuAfter, model));
    }
  }

  private static int score(double fall) {
    return (int) (100 / (1 + StrictMath.exp(-fall / WHOLE)));
  }

  /** The free GPU, in milli, that a typical pod could not use. */
  private double fragments(long cpu, int model) {
    int total = 0;
    int untouched = 0;
    for (int milli : free) {
      total += milli;
      untouched += milli == WHOLE ? WHOLE : 0;
    }
    double sum = 0;
    for (Typical pod : typical) {
      int usable = 0;
      if (pod.milli > 0 && pod.cpu <= cpu && (pod.models >> model & 1) == 1) {
        if (pod.milli >= WHOLE) {
          usable = untouched >= pod.milli ? untouched : 0;
        } else {
          for (int milli : free) {
            usable += milli & ((pod.milli - 1 - milli) >> 31);
          }
        }
      }
      sum += pod.weight * (total - usable);
    }
    return sum;
  }
}
