package org.clustergym.internal.bridge;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.clustergym.InputException;
import org.clustergym.internal.io.Json;

/**
 * Where each array lies in a batch's shared memory. Python builds its views and spaces from this.
 */
final class SharedArrays {
  private static final int CACHE_LINE_BYTES = 64;

  private final int envs;
  private final ObjectNode arrays = Json.object();
  private int bytes;

  SharedArrays(int envs) {
    this.envs = envs;
  }

  /**
   * Adds an array with a row of this shape for each environment, and returns its offset in bytes.
   */
  int add(String name, String dtype, int itemBytes, List<Integer> shape) {
    int offset = bytes;
    long end =
        offset
            + shape.stream()
                .mapToLong(size -> size)
                .reduce((long) envs * itemBytes, (a, b) -> a * b)
            + CACHE_LINE_BYTES
            - 1;
    if (end > Integer.MAX_VALUE) {
      throw new InputException(
          "the observations of "
              + envs
              + " environments take over 2 GB. Use fewer environments or machines");
    }
    bytes = (int) end & -CACHE_LINE_BYTES;
    arrays.putObject(name).put("dtype", dtype).put("offset", offset).putPOJO("shape", shape);
    return offset;
  }

  static ByteBuffer map(Path file, int bytes) throws IOException {
    try (FileChannel channel =
        FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
      return channel.map(FileChannel.MapMode.READ_WRITE, 0, bytes).order(ByteOrder.nativeOrder());
    }
  }

  /**
   * Gives a mapping back now, where the collector might leave it for hours. Java 17 has no public
   * call for this. Nothing may touch the buffer afterwards.
   */
  static void unmap(ByteBuffer mapped) {
    try {
      if (mapped.isDirect()) {
        Class<?> unsafe = Class.forName("sun.misc.Unsafe");
        unsafe
            .getMethod("invokeCleaner", ByteBuffer.class)
            .invoke(FieldUtils.readDeclaredStaticField(unsafe, "theUnsafe", true), mapped);
      }
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  int envs() {
    return envs;
  }

  int bytes() {
    return bytes;
  }

  ObjectNode toJson() {
    return Json.object().put("envs", envs).put("bytes", bytes).set("arrays", arrays);
  }
}
