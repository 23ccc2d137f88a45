package org.clustergym.internal.scenario.llm;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/**
 * One engine, under the rules of vLLM 0.19.0: continuous batching in first-come order, with chunked
 * prefill, prefix caching and preemption. Replicas do not affect each other, so each has its own
 * clock.
 *
 * <p>Only the last running request can be in prefill, so a batch is always all running requests.
 */
final class Replica {
  /** Is told of each event, at its time. */
  interface Listener {
    void admitted(Job job, long micros);

    void preempted(Job job, long micros);

    void firstToken(Job job, long micros);

    void ended(Job job, long micros);

    /** A batch has been formed, or the replica has fallen idle. */
    void changed(long micros);
  }

  final Profile profile;
  final KvCache cache;
  final List<Job> running = new ArrayList<>();

  private final Deque<Job> waiting = new ArrayDeque<>();
  private final Listener listener;

  /** The end of the step under way, or else when the next batch may be formed. */
  private long clockMicros;

  private boolean stepping;
  long steps;

  // Sums over the waiting requests. The last two count only those that have no token yet.
  long waitingContext;
  long waitingNewTokens;
  long waitingPrefillMicros;

  Replica(Profile profile, Listener listener) {
    this.profile = profile;
    this.listener = listener;
    cache = new KvCache(profile.kvBlocks());
  }

  int waiting() {
    return waiting.size();
  }

  double cacheUsage() {
    return 1 - (double) cache.freeBlocks() / profile.kvBlocks();
  }

  /** The replica must have been run until now. */
  void add(Job job, long nowMicros) {
    waiting.addLast(job);
    countWaiting(job, 1);
    clockMicros = stepping ? clockMicros : nowMicros;
  }

  private void countWaiting(Job job, long sign) {
    waitingContext += sign * job.known();
    if (job.made == 0) {
      waitingNewTokens += sign * job.newTokens;
      waitingPrefillMicros += sign * job.prefillMicros;
    }
  }

  /**
   * Ends each step that is due by then. It forms no batch at that instant, as arrivals go first.
   */
  void runUntil(long micros) {
    while (stepping ? clockMicros <= micros : clockMicros < micros && !isIdle()) {
      if (stepping) {
        endStep();
      } else {
        startStep(micros);
      }
      stepping = !stepping;
    }
  }

  private boolean isIdle() {
    return running.isEmpty() && waiting.isEmpty();
  }

  private void startStep(long horizonMicros) {
    int before = running.size();
    int left = scheduleRunning();
    boolean preempted = running.size() < before;
    if (!preempted) {
      admitWaiting(left);
    }
    listener.changed(clockMicros);

    long tokens = 0;
    long pairs = 0;
    long context = 0;
    int repeats = preempted ? 0 : Integer.MAX_VALUE;
    for (int i = 0; i < running.size(); i++) {
      Job job = running.get(i);
      tokens += job.scheduled;
      if (job.scheduled > 1) {
        pairs += Profile.pairs(job.done, job.scheduled);
      } else {
        context += job.done + 1;
      }
      boolean decodes = job.made > 0 && job.done + 1 == job.known();
      repeats = Math.min(repeats, decodes ? job.request.outputTokens() - job.made - 1 : 0);
    }
    long picos = profile.stepPicos(tokens, pairs, context);
    clockMicros += picos / Profile.PICOS_PER_MICRO;
    steps++;
    if (repeats > 0) {
      repeat(repeats, picos, horizonMicros);
    }
  }

  /**
   * Goes on from a step that only decodes to a later one with the same batch. Until a request ends
   * or blocks run short, such steps only add to counters: a queue that is blocked stays blocked.
   */
  private void repeat(int most, long firstPicos, long horizonMicros) {
    int batch = running.size();
    long limit = Math.min(most, (long) Request.BLOCK_TOKENS * (cache.freeBlocks() / batch));
    long growth = profile.contextTokenPs() * batch;
    long picos = firstPicos;
    long clock = clockMicros;
    int count = 0;
    for (; count < limit && clock < horizonMicros; count++) {
      picos += growth;
      clock += picos / Profile.PICOS_PER_MICRO;
    }
    clockMicros = clock;
    steps += count;
    for (int i = 0; i < batch; i++) {
      Job job = running.get(i);
      job.made += count;
      job.done += count;
      cache.grow(job, job.done + 1);
    }
  }

  /** Returns what is left of the step's budget of tokens. */
  private int scheduleRunning() {
    int left = profile.tokenBudget();
    for (int i = 0; i < running.size(); i++) {
      Job job = running.get(i);
      int tokens = Math.min(job.known() - job.done, left);
      while (i < running.size()
          && Request.blocksFor(job.done + tokens) - job.blocks > cache.freeBlocks()) {
        preempt(running.remove(running.size() - 1));
      }
      if (i < running.size()) {
        left -= schedule(job, tokens);
      }
    }
    return left;
  }

  private void admitWaiting(int budget) {
    for (int left = budget;
        left > 0
            && running.size() < profile.maxRunning()
            && !waiting.isEmpty()
            && cache.admit(waiting.element()); ) {
      Job job = waiting.remove();
      countWaiting(job, -1);
      running.add(job);
      job.done = job.blocks * Request.BLOCK_TOKENS;
      listener.admitted(job, clockMicros);
      left -= schedule(job, Math.min(job.known() - job.done, left));
    }
  }

  private int schedule(Job job, int tokens) {
    cache.grow(job, job.done + tokens);
    job.scheduled = tokens;
    return tokens;
  }

  private void preempt(Job job) {
    cache.suspend(job);
    job.done = 0;
    waiting.addFirst(job);
    countWaiting(job, 1);
    listener.preempted(job, clockMicros);
  }

  private void endStep() {
    for (int i = 0; i < running.size(); i++) {
      Job job = running.get(i);
      job.done += job.scheduled;
      if (job.done == job.known() && ++job.made == 1) {
        listener.firstToken(job, clockMicros);
      }
      if (job.made == job.request.outputTokens()) {
        cache.release(job);
        running.remove(i--);
        listener.ended(job, clockMicros);
      }
    }
    if (isIdle()) {
      listener.changed(clockMicros);
    }
  }
}
