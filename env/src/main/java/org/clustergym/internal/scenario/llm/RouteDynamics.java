package org.clustergym.internal.scenario.llm;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import org.clustergym.env.Measure;
import org.clustergym.scenario.Columns;
import org.clustergym.scenario.Dynamics;
import org.clustergym.scenario.Ledger;
import org.clustergym.scenario.Settings;
import org.jspecify.annotations.Nullable;

/**
 * A router and its replicas. At one instant, steps end, then the router decides on requests that it
 * has held and then on new ones, and then batches are formed.
 */
final class RouteDynamics implements Dynamics.Deferring {
  private static final double MEMORY_MICROS = 60e6;

  /** An episode's first requests count as if they had come over this long. */
  private static final double FIRST_MICROS = 5e6;

  private final List<Profile> profiles;
  private final Episode.Source source;
  private final Ledger ledger;
  private final Latencies latencies;
  private final RouteColumns shown;
  private final long scrapeMicros;
  private final long holdMicros;
  private final long maxHoldMicros;
  private final boolean ownIndex;

  private final Backend[] backends;
  private final Deque<Job> held = new ArrayDeque<>();
  private Episode episode = new Episode(List.of(), new long[0], 0);
  private @Nullable Job offered;
  private long nowMicros;
  private int arrived;
  private int routed;

  // The prefill that was routed and the time that has passed, both fading with age.
  private double recentPrefillMicros;
  private double recentMicros;

  RouteDynamics(
      List<Profile> profiles,
      int longestOutput,
      Episode.Source source,
      Columns columns,
      Ledger ledger) {
    this.profiles = profiles;
    this.source = source;
    this.ledger = ledger;
    Settings settings = columns.settings();
    scrapeMicros = settings.micros("router.scrape_s", 0, 3600);
    holdMicros = settings.micros("router.hold_s", 0.001, 3600);
    maxHoldMicros = settings.micros("router.max_hold_s", 0, 3600);
    ownIndex = settings.choice("router.prefix_index", List.of("exact", "sent")).equals("sent");
    backends = new Backend[profiles.size()];
    latencies = new Latencies(settings, ledger);
    shown = new RouteColumns(columns, profiles, longestOutput, ownIndex);

    // A request's size is its prompt, and the cluster's is all its KV cache.
    ledger.cluster(
        profiles.size(),
        Request.BLOCK_TOKENS * profiles.stream().mapToDouble(Profile::kvBlocks).sum());
    ledger.measure(Ledger.UNPLACEABLE, () -> episode.dropped());
    ledger.measure(
        new Measure("batches", "", Measure.Better.NEITHER),
        () -> Arrays.stream(backends).mapToDouble(each -> (double) each.replica.steps).sum());
    ledger.statistic(
        "mean_prompt_tokens",
        () -> episode.requests().stream().mapToInt(Request::promptTokens).average().orElse(0));
    ledger.statistic(
        "mean_output_tokens",
        () -> episode.requests().stream().mapToInt(Request::outputTokens).average().orElse(0));
    ledger.bound(() -> LatencyBound.of(episode.requests(), profiles));
    ledger.labels(
        (work, plain) -> plain.named(Integer.toString(episode.requests().get(work).row())));
  }

  @Override
  public void reset(long seed) {
    episode = source.of(seed);
    latencies.reset(episode.requests().size());
    for (int lane = 0; lane < backends.length; lane++) {
      backends[lane] = new Backend(lane, profiles.get(lane), ledger, latencies);
    }
    held.clear();
    nowMicros = 0;
    arrived = 0;
    routed = 0;
    recentPrefillMicros = 0;
    recentMicros = FIRST_MICROS;
    offerNext();
  }

  @Override
  public void act(int row) {
    Job job = offered();
    backends[row].send(job, backends[row].hitTokens(job, ownIndex), routed++, nowMicros);
    recentPrefillMicros += (double) job.prefillMicros;
    offerNext();
  }

  /** A request that has been held for too long goes to the first legal replica. */
  @Override
  public void defer() {
    Job job = offered();
    if (nowMicros + holdMicros - job.arrivalMicros <= maxHoldMicros) {
      job.offeredMicros = nowMicros + holdMicros;
      held.add(job);
      offerNext();
      return;
    }
    int row = 0;
    while (!shown.isLegal(row, job)) {
      row++;
    }
    act(row);
  }

  private Job offered() {
    return requireNonNull(offered);
  }

  private void offerNext() {
    long[] arrivals = episode.arrivalMicros();
    long nextArrival = arrived < arrivals.length ? arrivals[arrived] : Long.MAX_VALUE;
    if (!held.isEmpty() && held.element().offeredMicros <= nextArrival) {
      runUntil(held.element().offeredMicros);
      offered = held.remove();
    } else if (arrived < arrivals.length) {
      runUntil(nextArrival);
      offered = latencies.arrived(episode.requests().get(arrived++));
    } else {
      for (Backend backend : backends) {
        backend.replica.runUntil(Long.MAX_VALUE);
        backend.scrape();
      }
      latencies.finish();
      offered = null;
    }
  }

  private void runUntil(long micros) {
    if (micros > nowMicros) {
      long lastScrape = scrapeMicros == 0 ? micros : micros - micros % scrapeMicros;
      for (Backend backend : backends) {
        if (lastScrape > nowMicros) {
          backend.replica.runUntil(lastScrape);
          backend.scrape();
        }
        backend.replica.runUntil(micros);
      }
      double kept = MEMORY_MICROS / (MEMORY_MICROS + (double) (micros - nowMicros));
      recentPrefillMicros *= kept;
      recentMicros = kept * (recentMicros + (double) (micros - nowMicros));
      nowMicros = micros;
      latencies.advanceTo(micros);
    }
  }

  @Override
  public boolean done() {
    return offered == null;
  }

  @Override
  public void observe() {
    shown.write(
        backends,
        offered,
        routed,
        held.size(),
        recentPrefillMicros / recentMicros / backends.length);
    long[] arrivals = episode.arrivalMicros();
    int last = Math.min(arrivals.length, arrived + RouteColumns.MOST_BEHIND);
    int end = arrived;
    while (end < last && arrivals[end] == nowMicros) {
      end++;
    }
    shown.writeBehind(
        episode.requests().subList(arrived, end), offered == null ? 0 : offered.known());
  }
}
