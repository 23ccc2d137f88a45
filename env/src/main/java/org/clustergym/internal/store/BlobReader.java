package org.clustergym.internal.store;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.concurrent.TimeUnit;
import java.util.zip.CRC32C;
import net.openhft.chronicle.hash.Data;
import net.openhft.chronicle.map.ChronicleMap;
import net.openhft.chronicle.map.MapEntry;

/** Reads blobs into a buffer that it reuses. For one thread. */
final class BlobReader {
  private static final int LOCK_SECONDS = 2;

  private final ChronicleMap<byte[], byte[]> map;
  private final String storeName;
  private final ByteBuffer key = ByteBuffer.allocate(Long.BYTES);

  private final CRC32C crc = new CRC32C();
  private ByteBuffer blob =
      ByteBuffer.allocate(Pages.MAX_DATA_BYTES).order(ByteOrder.LITTLE_ENDIAN);

  BlobReader(ChronicleMap<byte[], byte[]> map, String storeName) {
    this.map = map;
    this.storeName = storeName;
  }

  boolean has(long firstKey) {
    return map.containsKey(key.putLong(0, firstKey).array());
  }

  /** The blob, valid until the next call. Every key in use has one, so absence is damage. */
  ByteBuffer get(long firstKey) {
    blob.clear();
    long pageKey = firstKey;
    while (appendPage(pageKey)) {
      pageKey++;
    }
    return blob.flip();
  }

  /**
   * Copies straight from the mapped file, which the map's own get does not. True if more follow.
   */
  private boolean appendPage(long pageKey) {
    try (var context = map.queryContext(key.putLong(0, pageKey).array())) {
      // Nothing writes to a finished store, so only damage can make a reader wait for its lock.
      if (!context.readLock().tryLock()
          && !context.readLock().tryLock(LOCK_SECONDS, TimeUnit.SECONDS)) {
        throw TraceStore.damaged(storeName, "a lock in it is stuck");
      }
      MapEntry<byte[], byte[]> entry = context.entry();
      if (entry == null) {
        throw TraceStore.damaged(storeName, "a page is missing");
      }
      Data<byte[]> page = entry.value();
      int length = (int) page.size() - Pages.HEADER_BYTES;
      if (length < 0 || length > Pages.MAX_DATA_BYTES) {
        throw TraceStore.damaged(storeName, "a page has the wrong size");
      }
      if (blob.remaining() < length) {
        blob = ByteBuffer.allocate(2 * blob.capacity()).order(blob.order()).put(blob.flip());
      }
      page.bytes().read(page.offset() + Pages.HEADER_BYTES, blob.array(), blob.position(), length);
      crc.reset();
      crc.update(blob.array(), blob.position(), length);
      if ((int) crc.getValue() != Integer.reverseBytes(page.bytes().readInt(page.offset()))) {
        throw TraceStore.damaged(storeName, "a page fails its checksum");
      }
      blob.position(blob.position() + length);
      return page.bytes().readByte(page.offset() + Integer.BYTES) != 0;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
  }
}
