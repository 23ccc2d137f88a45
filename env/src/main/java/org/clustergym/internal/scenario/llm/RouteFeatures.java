package org.clustergym.internal.scenario.llm;

import java.util.Arrays;
import java.util.List;
import org.clustergym.env.Expression;
import org.clustergym.env.Features;
import org.clustergym.env.InputSet;
import org.clustergym.env.Observation;
import org.clustergym.env.RowValues;
import org.clustergym.env.Scalar;
import org.clustergym.env.Spec;

/**
 * Inputs for choosing a replica. Most are times by the replica's own profile, so that they mean the
 * same on any GPU.
 */
final class RouteFeatures extends Features {
  static final InputSet SET = InputSet.of("llm", List.of(), RouteFeatures::new);

  /** The estimate of delay takes every output to be this long. */
  private static final float TYPICAL_OUTPUT = 300;

  // The prefill_load up to which a cluster is quiet, and from which it is busy.
  private static final float QUIET = 0.1f;
  private static final float BUSY = 0.14f;

  /** Replicas with more requests than this beyond the fewest have one rank. */
  private static final int RANKS = 32;

  private final Spec.Field inFlight;
  private final Spec.Field backlogSeconds;
  private final RowValues emptier = scratch();
  private final Scalar replicas = new Scalar();
  private final Scalar notPrefilling =
      shared("not_prefilling", "The share of replicas that have no prompt to prefill.");
  private final Scalar idle = shared("idle", "The share of replicas that have no request.");
  private final Expression busy;
  private final int[] below = new int[RANKS + 2];

  private RouteFeatures(Spec spec) {
    super(spec);
    inFlight = spec.field(RouteColumns.REPLICAS, "in_flight");
    backlogSeconds = spec.field(RouteColumns.REPLICAS, "backlog_s");
    busy = request("prefill_load").minus(QUIET).over(BUSY - QUIET).max(0).min(1);
    Expression prompt = request("prompt_tokens");
    Expression longer = request("longer_behind");
    Expression count = replica("in_flight");
    Expression backlog = replica("backlog_s");
    Expression prefill = replica("prefill_s");
    Expression context = replica("context_tokens");

    shared("busy", "From 0 to 1, by the load. It scales each input after quiet.", busy);
    shared("prompt", "The logarithm of the prompt's length.", log(prompt, 1000, 1.5f, 2));
    shared(
        "least_prefill",
        "The logarithm of its shortest prefill.",
        log(prefill.least(), 0.125f, 1.5f, 1.5f));
    shared(
        "fewest",
        "The logarithm of the fewest requests on a replica.",
        log(count.least(), 1, 1, 1.5f));
    shared("most", "The logarithm of the most requests on a replica.", log(count.most(), 1, 1, 3));
    shared(
        "least_backlog",
        "The logarithm of the least backlog.",
        log(backlog.least(), 0.25f, 1.5f, 0));
    shared(
        "least_context",
        "The logarithm of the least context.",
        log(context.least(), 8000, 1, 1.5f));
    shared("behind", "The logarithm of the requests behind it.", log(request("behind"), 1, 1, 2));
    shared(
        "behind_tokens",
        "The logarithm of the tokens of the prompts behind it.",
        log(request("behind_tokens"), 8000, 1.5f, 1.5f));
    shared(
        "longest_behind",
        "The logarithm of the longest prompt behind it.",
        log(request("longest_behind_tokens"), 4000, 1, 2));
    shared(
        "longer_behind",
        "The logarithm of how many prompts behind it are longer.",
        log(longer, 1, 1, 1.3f));
    shared(
        "held",
        "The logarithm of the time that it has been held.",
        log(request("held_s"), 0.1f, 2, 0));

    // Its prefill stalls the requests there and some to come. Contexts slow each other's decoding.
    Expression contexts = context.times(2).plus(prompt.times(count).times(0.5f));
    Expression decoding = replica("step_s").plus(replica("context_token_s").times(contexts));
    Expression delay =
        backlog.plus(prefill.times(count.plus(4))).plus(decoding.times(TYPICAL_OUTPUT));
    Expression product = backlog.plus(prefill).times(count.plus(1)).times(10).log();
    Expression each = context.over(count.plus(0.001f));
    Expression excess = delay.minus(delay.least());
    column(
        "quiet",
        "Marks the least estimated delay to all requests, as far as the cluster is not busy.",
        excess.above(0).minus(1).times(busy.minus(1)).times(3));
    whenBusy(
        "delay",
        "The logarithm of the estimated delay to all requests, beyond the least among the replicas.",
        excess.log());
    whenBusy(
        "near",
        "The estimated delay beyond the least, on a fine scale up to a second.",
        log(excess.min(1), 0.02f, 3, 0));
    whenBusy(
        "product",
        "The logarithm of prefill time times batch size, against the least.",
        product.minus(product.least()).over(2));
    whenBusy("requests", "The logarithm of the replica's requests.", log(count, 1, 1, 2));
    whenBusy(
        "waiting", "The logarithm of the replica's waiting requests.", replica("waiting").log());
    whenBusy(
        "backlog", "The logarithm of its backlog of prefill.", log(backlog, 0.25f, 1.5f, 0.5f));
    whenBusy(
        "prefill",
        "The logarithm of this prompt's prefill there.",
        log(prefill, 0.125f, 1.5f, 1.5f));
    whenBusy(
        "missed",
        "The logarithm of the delay from missing the best hit.",
        log(prefill.minus(prefill.least()).times(count.plus(4)), 1, 1.5f, 0));
    whenBusy("context", "The logarithm of its context.", log(context, 8000, 1, 2.5f));
    whenBusy("context_each", "The logarithm of its requests' mean context.", log(each, 2000, 1, 2));
    whenBusy(
        "unlike",
        "The logarithm of its requests' mean context over this prompt.",
        log(each, 2000, 1, 0).minus(log(prompt, 2000, 1, 0)).max(-3).min(3));
    whenBusy(
        "stalled",
        "The time that this prefill takes from its requests.",
        prefill.times(count).over(2).min(4).minus(0.5f));
    whenBusy(
        "age",
        "The mean output so far of its running requests.",
        replica("generated_tokens").over(replica("running").plus(0.5f)).over(150).min(5).minus(1));
    whenBusy(
        "of_most",
        "Its requests against the most of any replica.",
        count.plus(1).over(count.most().plus(1)).times(3).minus(1.5f));
    whenBusy(
        "cache",
        "The share of its cache that its requests and this one need.",
        context
            .plus(prompt)
            .over(replica("kv_blocks").times(Request.BLOCK_TOKENS))
            .min(1.5f)
            .times(3)
            .minus(0.5f));
    whenBusy(
        "hit",
        "The share of the prompt that it has cached.",
        replica("hit_tokens").over(prompt.max(1)).times(2));
    whenBusy("occupied", "Whether it has any request.", count.min(1).times(2).minus(2));
    whenBusy(
        "rank",
        "The share of replicas that have fewer requests.",
        emptier.over(replicas).times(4).minus(1.5f));
    whenBusy(
        "spare",
        "How many replicas have fewer requests, less half of the longer prompts behind this one.",
        emptier.minus(longer.times(0.5f)).over(2).max(-2).min(2));
    deferral("hold", "Marks the row that holds the request at the router.");
  }

  /** On a quiet cluster the least delay is as good as any choice, so other inputs fade there. */
  private void whenBusy(String name, String meaning, Expression value) {
    column(name, meaning, value.times(busy));
  }

  private Expression replica(String column) {
    return observed(RouteColumns.REPLICAS, column);
  }

  private Expression request(String column) {
    return observed(RouteColumns.REQUEST, column);
  }

  private static Expression log(Expression value, float unit, float spread, float middle) {
    return value.times(1 / unit).log().times(1 / spread).minus(middle);
  }

  /** Ranks by counting, so that the cost is linear in the replicas. */
  @Override
  protected void write(Observation seen) {
    int fewest = Integer.MAX_VALUE;
    int free = 0;
    for (int row = 0; row < rows(); row++) {
      fewest = Math.min(fewest, (int) inFlight.of(seen, action(row)));
      free += backlogSeconds.of(seen, action(row)) == 0 ? 1 : 0;
    }
    Arrays.fill(below, 0);
    for (int row = 0; row < rows(); row++) {
      below[rank(seen, row, fewest) + 1]++;
    }
    for (int rank = 1; rank < below.length; rank++) {
      below[rank] += below[rank - 1];
    }
    for (int row = 0; row < rows(); row++) {
      emptier.set(row, below[rank(seen, row, fewest)]);
    }
    replicas.set(rows());
    notPrefilling.set(4.0 * free / Math.max(1, rows()) - 2);
    idle.set(fewest > 0 ? 0 : 4.0 * below[1] / rows());
  }

  private int rank(Observation seen, int row, int fewest) {
    return Math.min(RANKS, (int) inFlight.of(seen, action(row)) - fewest);
  }
}
