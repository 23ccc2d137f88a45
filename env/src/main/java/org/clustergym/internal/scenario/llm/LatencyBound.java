package org.clustergym.internal.scenario.llm;

import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The mean latency if each request had the fastest replica to itself, and all replicas shared one
 * cache with no limit. A shared prefix is charged once, whichever request computes it.
 */
final class LatencyBound {
  private LatencyBound() {}

  static double of(List<Request> requests, List<Profile> profiles) {
    List<Profile> kinds = profiles.stream().distinct().toList();
    Set<Prefix> computed = new HashSet<>();
    double micros = 0;
    for (Request request : requests) {
      int cached = 0;
      // The last of a path is the request's own.
      for (Prefix prefix : List.of(request.path()).subList(0, request.path().length - 1)) {
        cached = computed.add(prefix) ? cached : Request.BLOCK_TOKENS * prefix.endBlock;
      }
      micros +=
          kinds.stream().mapToDouble(kind -> decodeMicros(request, kind)).min().orElseThrow()
              + prefillMicros(cached, request.promptTokens(), kinds);
    }
    return micros / 1e6 / Math.max(1, requests.size());
  }

  /** Each rate is the lowest of any kind, so that it does not matter who computes which tokens. */
  private static double prefillMicros(int cached, int promptTokens, List<Profile> kinds) {
    long tokenPs = kinds.stream().mapToLong(Profile::tokenPs).min().orElseThrow();
    // A chunk of one token is timed as a decoding request's context.
    long pairPs =
        kinds.stream()
            .mapToLong(kind -> Math.min(kind.pairPs(), contextPs(kind)))
            .min()
            .orElseThrow();
    int tokens = promptTokens - cached;
    double picos =
        (double) tokenPs * tokens + (double) pairPs * (double) Profile.pairs(cached, tokens);
    // Each step's length is rounded down to a microsecond, for which its base time may make up.
    long basePs = kinds.stream().mapToLong(Profile::basePs).min().orElseThrow();
    double rest = (double) basePs / Profile.PICOS_PER_MICRO - 1;
    return picos / Profile.PICOS_PER_MICRO + (rest >= 0 ? rest : rest * promptTokens);
  }

  /** The steps that make each token but the first. */
  private static double decodeMicros(Request request, Profile kind) {
    long micros = 0;
    for (int made = 1; made < request.outputTokens(); made++) {
      // A token after a preemption reads no context, but has sat out a whole step.
      long context =
          Math.min(
              kind.floorPs() - Profile.PICOS_PER_MICRO,
              contextPs(kind) * (request.promptTokens() + made));
      micros += (kind.stepPicos(1, 0, 0) + context) / Profile.PICOS_PER_MICRO;
    }
    return (double) micros;
  }

  private static long contextPs(Profile kind) {
    return Math.min(kind.contextTokenPs(), kind.mixedContextTokenPs());
  }
}
