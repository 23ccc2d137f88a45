package org.clustergym.internal.run;

import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.protobuf.ProtobufMapper;
import com.fasterxml.jackson.dataformat.protobuf.schema.ProtobufSchemaLoader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32C;
import org.apache.commons.lang3.math.NumberUtils;
import org.clustergym.internal.io.Disk;
import org.clustergym.internal.io.Json;

/** A run's metrics as TensorBoard scalars: TFRecords of {@code tensorflow.Event} messages. */
final class TensorBoardFile {
  /** The fields of TensorFlow's messages that a scalar needs. */
  private static final String SCHEMA =
      """
      message Event {
        optional double wall_time = 1; optional int64 step = 2;
        optional string file_version = 3; optional Summary summary = 5;
      }
      message Summary { repeated Value value = 1; }
      message Value { optional string tag = 1; optional float simple_value = 2; }
      """;

  private final Path file;
  private final ObjectWriter events;

  TensorBoardFile(Path file) throws IOException {
    this.file = file;
    events = new ProtobufMapper().writer(ProtobufSchemaLoader.std.parse(SCHEMA, "Event"));
  }

  void write(List<Map<String, String>> rows) throws IOException {
    ByteArrayOutputStream records = new ByteArrayOutputStream();
    records.writeBytes(record(Json.object().put("file_version", "brain.Event:2")));
    for (Map<String, String> row : rows) {
      records.writeBytes(record(event(row)));
    }
    Disk.replace(file, records.toByteArray());
  }

  void append(Map<String, String> row) throws IOException {
    Files.write(file, record(event(row)), StandardOpenOption.CREATE, StandardOpenOption.APPEND);
  }

  private static ObjectNode event(Map<String, String> row) {
    // Time spent training, which is what TensorBoard's relative axis shows.
    ObjectNode event = Json.object().put("wall_time", NumberUtils.toDouble(row.get("seconds")));
    event.put("step", NumberUtils.toLong(row.get(Metrics.ITERATION)));
    ArrayNode values = event.putObject("summary").putArray("value");
    row.forEach(
        (name, text) -> {
          if (!name.equals(Metrics.ITERATION) && NumberUtils.isCreatable(text)) {
            values.addObject().put("tag", name).put("simple_value", NumberUtils.toFloat(text));
          }
        });
    return event;
  }

  private byte[] record(ObjectNode event) throws IOException {
    byte[] data = events.writeValueAsBytes(event);
    ByteBuffer record = ByteBuffer.allocate(Long.BYTES + 2 * Integer.BYTES + data.length);
    record.order(ByteOrder.LITTLE_ENDIAN).putLong(data.length);
    record.putInt(maskedCrc(record.array(), Long.BYTES));
    return record.put(data).putInt(maskedCrc(data, data.length)).array();
  }

  private static int maskedCrc(byte[] bytes, int length) {
    CRC32C crc = new CRC32C();
    crc.update(bytes, 0, length);
    return Integer.rotateRight((int) crc.getValue(), 15) + 0xa282ead8;
  }
}
