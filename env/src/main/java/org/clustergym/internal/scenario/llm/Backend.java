package org.clustergym.internal.scenario.llm;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.clustergym.scenario.Ledger;

/**
 * A replica as the router knows it: by its last report, and by what was sent to it and came back.
 */
final class Backend implements Replica.Listener {
  /** The viewer's resources, in the order of {@link #changed}. */
  static final List<String> LEVELS = List.of("cache", "queue_count", "running_count");

  /** A prefix that has been sent here. */
  private static final class Sent {
    final int firstTurn;
    int inFlight;

    Sent(int firstTurn) {
      this.firstTurn = firstTurn;
    }
  }

  /**
   * What this replica has been sent of one prompt.
   *
   * @param blocks the longest prefix that it was ever sent
   * @param firstTurn how many requests had been routed, to any replica, before it got that
   * @param blocksInFlight the longest prefix of a request that has not ended
   */
  record Match(int blocks, int firstTurn, int blocksInFlight) {}

  final Replica replica;
  private final int lane;
  private final Ledger ledger;
  private final Latencies latencies;
  private final Map<Prefix, Sent> sent = new HashMap<>();

  // From the last report, with the requests that were sent since.
  int waiting;
  int running;
  double cacheUsage;
  long prefillTokens;
  long prefillMicros;
  long contextTokens;
  long generatedTokens;

  // The router's own counts, which are never stale.
  int inFlight;
  long unansweredTokens;
  long promptBlocks;

  Backend(int lane, Profile profile, Ledger ledger, Latencies latencies) {
    this.lane = lane;
    this.ledger = ledger;
    this.latencies = latencies;
    replica = new Replica(profile, this);
  }

  void scrape() {
    waiting = replica.waiting();
    running = replica.running.size();
    cacheUsage = replica.cacheUsage();
    prefillTokens = replica.waitingNewTokens;
    prefillMicros = replica.waitingPrefillMicros;
    contextTokens = replica.waitingContext;
    generatedTokens = 0;
    for (int i = 0; i < running; i++) {
      Job job = replica.running.get(i);
      contextTokens += job.known();
      generatedTokens += job.made;
      if (job.made == 0) {
        prefillTokens += job.known() - job.done;
        prefillMicros += replica.profile.prefillMicros(job.done, job.known());
      }
    }
  }

  Match match(Request request) {
    int blocks = 0;
    int firstTurn = 0;
    int blocksInFlight = 0;
    Prefix[] path = request.path();
    Sent earlier;
    for (int i = 0; i < path.length - 1 && (earlier = sent.get(path[i])) != null; i++) {
      blocks = path[i].endBlock;
      firstTurn = earlier.firstTurn;
      blocksInFlight = earlier.inFlight > 0 ? blocks : blocksInFlight;
    }
    return new Match(blocks, firstTurn, blocksInFlight);
  }

  /** The tokens that the router expects to be hit, by its own index or else by the cache. */
  int hitTokens(Job job, boolean ownIndex) {
    return Request.BLOCK_TOKENS
        * (ownIndex
            ? Math.min(match(job.request).blocks, (job.known() - 1) / Request.BLOCK_TOKENS)
            : replica.cache.lookUp(job));
  }

  /** A prompt that still waits is in no cache yet, but will be by the time of a later one. */
  long prefillMicros(Job job, int hitTokens, Match match) {
    int shared = Math.max(hitTokens, Request.BLOCK_TOKENS * match.blocksInFlight);
    return replica.profile.prefillMicros(shared, job.known());
  }

  void send(Job job, int hitTokens, int turn, long nowMicros) {
    job.newTokens = job.known() - hitTokens;
    job.prefillMicros = prefillMicros(job, hitTokens, match(job.request));
    replica.add(job, nowMicros);
    waiting++;
    prefillTokens += job.newTokens;
    prefillMicros += job.prefillMicros;
    contextTokens += job.known();
    unansweredTokens += job.newTokens;
    countInFlight(job.request, 1, turn);
    latencies.routed(job, replica.profile);
  }

  private void countInFlight(Request request, int sign, int turn) {
    inFlight += sign;
    int heldByOthers = 0;
    Prefix[] path = request.path();
    for (int i = 0; i < path.length - 1; i++) {
      Sent prefix = sent.computeIfAbsent(path[i], unused -> new Sent(turn));
      prefix.inFlight += sign;
      heldByOthers = prefix.inFlight > Math.max(0, sign) ? path[i].endBlock : heldByOthers;
    }
    promptBlocks += (long) sign * (request.promptTokens() / Request.BLOCK_TOKENS - heldByOthers);
  }

  @Override
  public void admitted(Job job, long micros) {
    latencies.admitted(job, micros);
  }

  @Override
  public void preempted(Job job, long micros) {
    latencies.preempted(job, micros);
  }

  @Override
  public void firstToken(Job job, long micros) {
    job.firstTokenMicros = micros;
    unansweredTokens -= job.newTokens;
  }

  @Override
  public void ended(Job job, long micros) {
    countInFlight(job.request, -1, 0);
    latencies.ended(job, micros);
  }

  @Override
  public void changed(long micros) {
    if (ledger.isFilmed()) {
      ledger.advanceTo(micros);
      ledger.levels(lane, 100 * replica.cacheUsage(), replica.waiting(), replica.running.size());
    }
  }
}
