package org.clustergym.internal.store;

import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the first blobs of attempts that are read, for all threads, since finding them in the map
 * is nearly half of a reset. It never evicts, so it stops allocating once it is full.
 */
final class AttemptCache {
  private static final long MAX_BYTES = 64 << 20;
  private static final int MAX_BLOBS = 1 << 20;

  private final int machines;
  private final AtomicReferenceArray<ByteBuffer> kept;
  private final AtomicLong roomBytes =
      new AtomicLong(Math.min(MAX_BYTES, Runtime.getRuntime().maxMemory() / 16));

  AttemptCache(int machines, int periods) {
    this.machines = machines;
    kept = new AtomicReferenceArray<>((int) Math.min(MAX_BLOBS, (long) machines * periods));
  }

  @Nullable ByteBuffer ifKept(int machine, int period) {
    long slot = (long) period * machines + machine;
    return slot < kept.length() ? kept.get((int) slot) : null;
  }

  /** The blob may be shared, so read it by absolute position alone. */
  ByteBuffer get(int machine, int period, BlobReader blobs) {
    long slot = (long) period * machines + machine;
    ByteBuffer blob = ifKept(machine, period);
    if (blob != null) {
      return blob;
    }
    blob = blobs.get(Pages.attempts(machine, period));
    if (slot < kept.length() && roomBytes.get() > 0) {
      roomBytes.addAndGet(-blob.limit());
      blob = ByteBuffer.allocate(blob.limit()).order(blob.order()).put(blob).flip();
      kept.set((int) slot, blob);
    }
    return blob;
  }
}
