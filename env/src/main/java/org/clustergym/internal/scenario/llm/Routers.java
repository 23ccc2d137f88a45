package org.clustergym.internal.scenario.llm;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import org.clustergym.env.Greedy;
import org.clustergym.env.Heuristic;
import org.clustergym.env.Heuristic.Knob;
import org.clustergym.env.Observation;
import org.clustergym.env.Policy;
import org.clustergym.env.Spec;

/** The routers of production systems, over the observation's columns. Ties go to the lowest row. */
final class Routers {
  static final List<Heuristic> HEURISTICS = heuristics();

  private final int replicas;
  private final Spec.Field prompt;
  private final Spec.Field routed;
  private final Spec.Field waiting;
  private final Spec.Field running;
  private final Spec.Field inFlight;
  private final Spec.Field cacheUsage;
  private final Spec.Field prefillTokens;
  private final Spec.Field unanswered;
  private final Spec.Field promptBlocks;
  private final Spec.Field hit;
  private final Spec.Field firstSent;
  private final Spec.Field tokenTime;

  private Routers(Spec spec) {
    replicas = spec.rows();
    prompt = spec.field(RouteColumns.REQUEST, "prompt_tokens");
    routed = spec.field(RouteColumns.REQUEST, "routed");
    waiting = spec.field(RouteColumns.REPLICAS, "waiting");
    running = spec.field(RouteColumns.REPLICAS, "running");
    inFlight = spec.field(RouteColumns.REPLICAS, "in_flight");
    cacheUsage = spec.field(RouteColumns.REPLICAS, "cache_usage");
    prefillTokens = spec.field(RouteColumns.REPLICAS, "prefill_tokens");
    unanswered = spec.field(RouteColumns.REPLICAS, "unanswered_tokens");
    promptBlocks = spec.field(RouteColumns.REPLICAS, "prompt_blocks");
    hit = spec.field(RouteColumns.REPLICAS, "hit_tokens");
    firstSent = spec.field(RouteColumns.REPLICAS, "first_sent_tokens");
    tokenTime = spec.field(RouteColumns.REPLICAS, "token_s");
  }

  private static List<Heuristic> heuristics() {
    List<Heuristic> all = new ArrayList<>();
    add(all, "round-robin", "each replica in turn", (of, knobs) -> of.roundRobin());
    all.add(Heuristic.formula("least-requests", "the fewest requests in flight", "in_flight"));
    add(all, "lmetric", "the least prefill times batch size", (of, knobs) -> of.lmetric());
    String vllm = "vLLM's weighted count of waiting and running requests";
    all.add(Heuristic.formula("vllm", vllm, "4 * replicas.waiting + replicas.running"));
    all.add(
        Heuristic.formula(
            "vllm-tuned",
            "vllm with the settings under policies",
            "vllm_waiting * replicas.waiting + replicas.running",
            knob("vllm_waiting", 4, 0.5, 1, 1.25, 1.5, 2, 2.5, 3, 6, 10)));
    add(
        all,
        "sglang",
        "SGLang's owner of the prefix, unless loads are far apart",
        (of, knobs) -> of.sglang(knobs[0], knobs[1], knobs[2]),
        knob("sglang_match", 0.3, 0.05, 0.1, 0.2, 0.4, 0.5, 0.6, 0.7, 0.9),
        knob("sglang_gap", 64, 1, 2, 4, 6, 8, 12, 16, 32),
        knob("sglang_ratio", 1.5, 1, 1.1, 2, 3, 5));
    add(
        all,
        "llm-d",
        "llm-d's sum of scores for queue, free cache and prefix",
        (of, knobs) -> of.llmD(knobs[0], knobs[1], knobs[2]),
        knob("llm_d_queue", 2, 0, 0.1, 0.2, 0.35, 0.5, 0.75, 1, 1.5, 3),
        knob("llm_d_cache", 2, 0, 0.5, 1, 3, 5, 8, 12, 20),
        knob("llm_d_prefix", 3, 0.5, 1, 2, 4, 6, 10));
    add(
        all,
        "llm-d-sticky",
        "llm-d's least prefill, among the replicas that have most of the prompt",
        (of, knobs) -> of.llmDSticky(knobs[0], knobs[1]),
        knob("sticky_match", 0.8, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.9, 1),
        knob("sticky_penalty_s", 18, 0, 0.25, 0.5, 1, 2, 4, 8));
    add(
        all,
        "dynamo",
        "Dynamo's sum of blocks to prefill and blocks in use",
        (of, knobs) -> of.dynamo(knobs[0]),
        knob("dynamo_prefill", 1, 0.25, 0.5, 1.5, 2, 3, 4, 6, 8, 12, 20, 50));
    return List.copyOf(all);
  }

  /** Adds a router with its own defaults and, if it has knobs, once more with those as settings. */
  private static void add(
      List<Heuristic> all,
      String name,
      String description,
      BiFunction<Routers, double[], Policy> router,
      Knob... knobs) {
    double[] own = Arrays.stream(knobs).mapToDouble(Knob::value).toArray();
    all.add(new Heuristic(name, description, (spec, none) -> router.apply(new Routers(spec), own)));
    if (knobs.length > 0) {
      all.add(
          new Heuristic(
              name + "-tuned",
              name + " with the settings under policies",
              (spec, values) -> router.apply(new Routers(spec), values),
              knobs));
    }
  }

  private static Knob knob(String key, double... ownThenOthers) {
    return new Knob(
        key, ownThenOthers[0], 0, 1e9, Arrays.stream(ownThenOthers).sorted().boxed().toList());
  }

  private double newTokens(Observation seen, int row) {
    return prompt.of(seen, 0) - hit.of(seen, row);
  }

  private Policy roundRobin() {
    return new Greedy((seen, row) -> -Math.floorMod(row - (int) routed.of(seen, 0), replicas));
  }

  private Policy lmetric() {
    return new Greedy(
        (seen, row) ->
            -(prefillTokens.of(seen, row) + newTokens(seen, row))
                * (waiting.of(seen, row) + running.of(seen, row) + 1));
  }

  private Policy dynamo(double prefillWeight) {
    return new Greedy(
        (seen, row) ->
            -(prefillWeight
                    * (unanswered.of(seen, row) + newTokens(seen, row))
                    / Request.BLOCK_TOKENS
                + promptBlocks.of(seen, row)));
  }

  private Policy sglang(double match, double gap, double ratio) {
    Policy emptiest = new Greedy((seen, row) -> -inFlight.of(seen, row));
    Policy fullest = new Greedy(inFlight::of);
    Policy owning = new Greedy(firstSent::of);
    return seen -> {
      int fallback = emptiest.act(seen);
      int owner = owning.act(seen);
      double least = inFlight.of(seen, fallback);
      double most = inFlight.of(seen, fullest.act(seen));
      boolean imbalanced = most - least > gap && most > ratio * least;
      return !imbalanced && firstSent.of(seen, owner) > match * prompt.of(seen, 0)
          ? owner
          : fallback;
    };
  }

  private Policy llmD(double queueWeight, double cacheWeight, double prefixWeight) {
    Policy shortest = new Greedy((seen, row) -> -waiting.of(seen, row));
    Policy longest = new Greedy(waiting::of);
    return now -> {
      double most = waiting.of(now, longest.act(now));
      double range = most - waiting.of(now, shortest.act(now));
      return new Greedy(
              (seen, row) ->
                  queueWeight * (range == 0 ? 1 : (most - waiting.of(seen, row)) / range)
                      + cacheWeight * (1.0 - cacheUsage.of(seen, row))
                      + prefixWeight * hit.of(seen, row) / prompt.of(seen, 0))
          .act(now);
    };
  }

  private Policy llmDSticky(double match, double penaltySeconds) {
    return now -> {
      double enough = match * prompt.of(now, 0);
      double sticky = Double.POSITIVE_INFINITY;
      double other = Double.POSITIVE_INFINITY;
      for (int row = now.nextLegal(0); row != Observation.NONE; row = now.nextLegal(row + 1)) {
        double queuedSeconds = (double) unanswered.of(now, row) * tokenTime.of(now, row);
        if (hit.of(now, row) >= enough) {
          sticky = Math.min(sticky, queuedSeconds);
        } else {
          other = Math.min(other, queuedSeconds);
        }
      }
      double needed = sticky - other > penaltySeconds ? 0 : enough;
      return new Greedy(
              (seen, row) ->
                  hit.of(seen, row) < needed
                      ? Double.NEGATIVE_INFINITY
                      : -(unanswered.of(seen, row) + newTokens(seen, row)))
          .act(now);
    };
  }
}
