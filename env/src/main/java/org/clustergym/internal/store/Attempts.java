package org.clustergym.internal.store;

import java.nio.ByteBuffer;
import org.clustergym.internal.trace.Table;

/**
 * A cursor over the attempts recorded on one machine. An attempt runs from a task's SCHEDULE row to
 * its next end row. For one thread; it allocates nothing once warm.
 *
 * <p>Each machine has a blob per period, listing the attempts that wait or run in that period.
 */
public final class Attempts {
  static final long PERIOD_MICROS = 4 * 3600 * Table.MICROS_PER_SECOND;

  // A record: six little-endian fields of 8 bytes (the last holds CPU, then memory), then priority.
  static final int SERIAL = 0;
  static final int JOB = 1;
  static final int SUBMIT = 2;
  static final int SCHEDULE = 3;
  static final int END = 4;
  static final int REQUEST = 5;
  static final int PRIORITY = 6;
  static final int BYTES = PRIORITY * Long.BYTES + Integer.BYTES;

  private final BlobReader blobs;
  private final AttemptCache cache;
  private final int lastPeriodStored;
  private ByteBuffer blob = ByteBuffer.allocate(0);

  @SuppressWarnings("unused") // Keeps the JIT from dropping the reads of prefetch.
  private int touched;

  private int at;
  private int machine;
  private int period;
  private int firstPeriod;
  private int lastPeriod;
  private long fromMicros;
  private long toMicros;

  Attempts(BlobReader blobs, AttemptCache cache, long traceEndMicros) {
    this.blobs = blobs;
    this.cache = cache;
    lastPeriodStored = periodOf(traceEndMicros, traceEndMicros);
  }

  static int periodOf(long micros, long traceEndMicros) {
    return (int) (Math.min(micros, traceEndMicros) / PERIOD_MICROS);
  }

  /** Selects the attempts with end after {@code fromMicros} and submit before {@code toMicros}. */
  public void select(int machine, long fromMicros, long toMicros) {
    this.machine = machine;
    this.fromMicros = fromMicros;
    this.toMicros = toMicros;
    firstPeriod = (int) Math.min(fromMicros / PERIOD_MICROS, lastPeriodStored);
    lastPeriod = (int) Math.min((toMicros - 1) / PERIOD_MICROS, lastPeriodStored);
    period = firstPeriod - 1;
    at = blob.limit();
  }

  /**
   * Reads a byte of each cache line that {@link #select} and {@link #next} will need for these
   * machines. These reads do not wait for each other, so their cache misses overlap.
   */
  public void prefetch(int[] machines, long fromMicros, long toMicros) {
    select(0, fromMicros, toMicros);
    for (int each = firstPeriod; each <= lastPeriod; each++) {
      for (int machine : machines) {
        ByteBuffer kept = cache.ifKept(machine, each);
        for (int i = 0; kept != null && i < kept.limit(); i += 64) {
          touched += kept.get(i);
        }
      }
    }
  }

  /** Moves to the next attempt; false when there is none. */
  public boolean next() {
    while (true) {
      for (at += BYTES; at >= blob.limit(); at = 0) {
        if (period >= lastPeriod) {
          return false;
        }
        blob = cache.get(machine, ++period, blobs);
      }
      long submit = submitMicros();
      boolean listedBefore = period > firstPeriod && submit < period * PERIOD_MICROS;
      if (!listedBefore && submit < toMicros && endMicros() > fromMicros) {
        return true;
      }
    }
  }

  /** The rank among all attempts by job id, task index and schedule time. */
  public long serial() {
    return field(SERIAL);
  }

  public long job() {
    return field(JOB);
  }

  public long submitMicros() {
    return field(SUBMIT);
  }

  public long scheduleMicros() {
    return field(SCHEDULE);
  }

  /** {@link Table#NEVER} if the trace has no end for it. */
  public long endMicros() {
    return field(END);
  }

  public long cpu() {
    return (int) field(REQUEST);
  }

  public long memory() {
    return field(REQUEST) >>> 32;
  }

  public int priority() {
    return blob.getInt(at + PRIORITY * Long.BYTES);
  }

  private long field(int index) {
    return blob.getLong(at + index * Long.BYTES);
  }
}
