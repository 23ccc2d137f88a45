package org.clustergym.internal.scenario.staging;

import java.util.Map;
import org.clustergym.env.Measure;
import org.clustergym.internal.util.EventHeap;
import org.clustergym.internal.util.Rng;
import org.clustergym.scenario.Measured;
import org.jspecify.annotations.Nullable;

/**
 * Moves transfers in segments. A segment starts once both ends are free, books at each the time
 * that its own bandwidth needs, and arrives when the slower is done. So a fast source serves
 * several nodes.
 */
final class Network {
  private final StagingPlan.Rules rules;
  private final EventHeap events;
  private final Rng rng;
  private double movedBytes;
  private long failures;

  /** A site's next event goes into the heap as the complement of its index. */
  Network(StagingPlan.Rules rules, long seed, EventHeap events) {
    this.rules = rules;
    this.events = events;
    rng = new Rng(seed);
  }

  void send(Transfer transfer, Site site, long now) {
    site.transfers.add(transfer);
    site.askedBytes += transfer.bytes;
    transfer.markBytes = site.askedBytes;
    book(site, now);
  }

  /** A slice that is booked for it stays booked. */
  void cancel(Transfer transfer, Site site) {
    site.transfers.remove(transfer);
    site.settledBytes += transfer.bytes - transfer.movedBytes;
  }

  /** Books the site's next segment, unless it is busy or has none. */
  void book(Site site, long now) {
    Transfer transfer = site.transfers.peek();
    if (transfer != null && site.nextMicros == Site.IDLE) {
      long start = Math.max(now, transfer.source.bookedUntilMicros);
      site.moving = transfer;
      site.segmentBytes = Math.min(rules.segmentBytes(), transfer.bytes - transfer.movedBytes);
      transfer.source.active++;
      await(
          site,
          Math.max(
              transfer.source.book(start, site.segmentBytes),
              site.link.book(start, site.segmentBytes)));
    }
  }

  private void await(Site site, long micros) {
    site.nextMicros = micros;
    events.add(micros, ~site.index);
  }

  /** Ends the site's segment or its wait to retry. Returns the transfer if that completes it. */
  @Nullable Transfer arrive(Site site, long now) {
    Transfer transfer = site.moving;
    site.moving = null;
    site.nextMicros = Site.IDLE;
    if (transfer == null) {
      return null;
    }
    transfer.source.active--;
    if (!transfer.equals(site.transfers.peek())) {
      return null;
    }
    if (rng.nextDouble() < rules.failureRate()) {
      transfer.failures++;
      failures++;
      await(site, now + rules.retryMicros());
      return null;
    }
    transfer.movedBytes += site.segmentBytes;
    site.settledBytes += site.segmentBytes;
    movedBytes += (double) site.segmentBytes;
    return transfer.movedBytes == transfer.bytes ? site.transfers.remove() : null;
  }

  void report(Map<Measured, Double> into) {
    into.put(new Measure("moved_gb", "GB", Measure.Better.LOWER), movedBytes / 1e9);
    into.put(Measure.count("failed_segments"), (double) failures);
  }
}
