package org.clustergym.internal.scenario.staging;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.clustergym.env.Measure;
import org.clustergym.internal.trace.staging.StagingTrace;
import org.clustergym.internal.util.LongRows;
import org.clustergym.internal.util.Rng;
import org.clustergym.scenario.Measured;

/**
 * Moves transfers in segments. A segment starts once both ends are free, books at each the time
 * that its own bandwidth needs, and arrives when the slower is done. So a fast source serves
 * several nodes.
 */
final class Network {
  static final int NONE = -1;

  // Columns of transfers.
  /** The copy that it fills; {@link #NONE} for a job's output on its way back. */
  static final int COPY = 0;

  static final int BYTES = 1;
  static final int MOVED_BYTES = 2;
  static final int FAILURES = 3;

  /** What the node's link had been asked to carry in all, up to and including this. */
  static final int MARK_BYTES = 4;

  /** For {@link Staging}: the last to begin waiting for it. */
  static final int LAST_WAIT = 5;

  private static final int SOURCE = 6;
  private static final int NEXT_IN_LINE = 7;

  final LongRows transfers = new LongRows(NEXT_IN_LINE + 1);

  /** A key is twice the time, plus 1 for a retry with no delay, which has an instant of its own. */
  final NextEvents events;

  private final StagingPlan.Rules rules;
  private final Rng rng = new Rng(0);
  private Link[] sources = {};
  private double movedBytes;
  private long failures;

  Network(StagingPlan.Rules rules, int machines) {
    this.rules = rules;
    events = new NextEvents(machines);
  }

  void reset(long seed) {
    rng.seed(seed);
    transfers.truncate(0);
    events.clear();
    sources = new Link[0];
    movedBytes = 0;
    failures = 0;
  }

  /** Connects those that are new at the list's end. */
  void connect(List<StagingTrace.Source> all) {
    int known = sources.length;
    if (known < all.size()) {
      sources = Arrays.copyOf(sources, all.size());
      for (int source = known; source < sources.length; source++) {
        sources[source] = new Link(all.get(source).bytesPerSecond());
      }
    }
  }

  /** A source takes its transfers in turn, so one more gets an equal part of it. */
  double sharedSecondsPerByte(int source) {
    return (sources[source].active + 1.0) / (double) sources[source].bytesPerSecond;
  }

  long nextMicros() {
    return events.firstKey() == NextEvents.NEVER ? Long.MAX_VALUE : events.firstKey() >> 1;
  }

  /** Puts a new transfer at the end of the site's line, and returns its number. */
  int send(int copy, long bytes, int source, Site site, long now) {
    int transfer = transfers.add();
    site.askedBytes += bytes;
    transfers.set(transfer, COPY, copy);
    transfers.set(transfer, BYTES, bytes);
    transfers.set(transfer, MARK_BYTES, site.askedBytes);
    transfers.set(transfer, LAST_WAIT, NONE);
    transfers.set(transfer, SOURCE, source);
    transfers.set(transfer, NEXT_IN_LINE, NONE);
    if (site.first == NONE) {
      site.first = transfer;
    } else {
      transfers.set(site.last, NEXT_IN_LINE, transfer);
    }
    site.last = transfer;
    if (site.nextMicros == Site.IDLE) {
      book(site, now);
    }
    return transfer;
  }

  /** A slice that is booked for it stays booked. */
  void cancel(int transfer, Site site) {
    site.settledBytes += unmovedBytes(transfer);
    if (site.first == transfer) {
      site.first = nextInLine(transfer);
      return;
    }
    int before = site.first;
    while (nextInLine(before) != transfer) {
      before = nextInLine(before);
    }
    transfers.set(before, NEXT_IN_LINE, nextInLine(transfer));
    site.last = site.last == transfer ? before : site.last;
  }

  /**
   * Ends the site's segment or its wait to retry, and books its next. Returns the transfer that
   * this completes, or {@link #NONE}.
   */
  int arrive(Site site, long now) {
    int transfer = site.moving;
    long bytes = site.segmentBytes;
    site.moving = NONE;
    site.segmentBytes = 0;
    int completed = NONE;
    if (transfer != NONE) {
      source(transfer).active--;
    }
    if (transfer != NONE && transfer == site.first) {
      if (rng.nextDouble() < rules.failureRate()) {
        transfers.increase(transfer, FAILURES, 1);
        failures++;
        await(site, now + rules.retryMicros(), rules.retryMicros() == 0 ? 1 : 0);
        return NONE;
      }
      transfers.increase(transfer, MOVED_BYTES, bytes);
      site.settledBytes += bytes;
      movedBytes += (double) bytes;
      if (unmovedBytes(transfer) == 0) {
        completed = transfer;
        site.first = nextInLine(transfer);
      }
    }
    book(site, now);
    return completed;
  }

  private void book(Site site, long now) {
    if (site.first == NONE) {
      site.nextMicros = Site.IDLE;
      events.set(site.index, NextEvents.NEVER);
      return;
    }
    Link source = source(site.first);
    long start = Math.max(now, source.bookedUntilMicros);
    long bytes = Math.min(rules.segmentBytes(), unmovedBytes(site.first));
    site.moving = site.first;
    site.segmentBytes = bytes;
    source.active++;
    await(site, Math.max(source.book(start, bytes), site.link.book(start, bytes)), 0);
  }

  private void await(Site site, long micros, int later) {
    site.nextMicros = micros;
    events.set(site.index, 2 * micros + later);
  }

  private Link source(int transfer) {
    return sources[(int) transfers.get(transfer, SOURCE)];
  }

  private int nextInLine(int transfer) {
    return (int) transfers.get(transfer, NEXT_IN_LINE);
  }

  private long unmovedBytes(int transfer) {
    return transfers.get(transfer, BYTES) - transfers.get(transfer, MOVED_BYTES);
  }

  void report(Map<Measured, Double> into) {
    into.put(new Measure("moved_gb", "GB", Measure.Better.LOWER), movedBytes / 1e9);
    into.put(Measure.count("failed_segments"), (double) failures);
  }
}
