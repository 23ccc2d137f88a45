package org.clustergym.internal.scenario.staging;

/** One end's connection. It carries one segment at a time, in either direction. */
final class Link {
  /** Far beyond any horizon, and far from overflow. */
  private static final long LATEST_MICROS = 1L << 60;

  final long bytesPerSecond;

  /** The end of the last time slice that is booked on it. */
  long bookedUntilMicros;

  /** The transfers that are booking slices on it now. */
  int active;

  Link(long bytesPerSecond) {
    this.bytesPerSecond = bytesPerSecond;
  }

  /** Books a slice from this time, and returns its end. */
  long book(long startMicros, long bytes) {
    long micros = (long) Math.ceil(1e6 * (double) bytes / (double) bytesPerSecond);
    bookedUntilMicros = startMicros + Math.min(micros, LATEST_MICROS - startMicros);
    return bookedUntilMicros;
  }
}
