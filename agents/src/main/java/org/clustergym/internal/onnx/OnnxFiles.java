package org.clustergym.internal.onnx;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.dataformat.protobuf.ProtobufFactory;
import com.fasterxml.jackson.dataformat.protobuf.schema.ProtobufSchemaLoader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.SortedSet;
import java.util.TreeSet;
import org.apache.commons.codec.digest.DigestUtils;
import org.clustergym.InputException;
import org.clustergym.internal.io.Disk;

/** The files of an ONNX model: its own, and those beside it that hold its tensors' data. */
public final class OnnxFiles {
  /** The fields of onnx.proto that lead to a tensor's external data. */
  private static final String SCHEMA =
      """
      message Model { optional Graph graph = 7; repeated Function functions = 25; }
      message Function { repeated Node nodes = 7; repeated Attribute defaults = 11; }
      message Graph { repeated Node nodes = 1; repeated Tensor dense = 5; repeated Sparse sparse = 15; }
      message Node { repeated Attribute attributes = 5; }
      message Attribute {
        optional Tensor t = 5; optional Graph g = 6; repeated Tensor ts = 10; repeated Graph gs = 11;
        optional Sparse s = 22; repeated Sparse ss = 23;
      }
      message Sparse { optional Tensor values = 1; optional Tensor indices = 2; }
      message Tensor { repeated Entry external = 13; }
      message Entry { optional string key = 1; optional string value = 2; }
      """;

  private OnnxFiles() {}

  /** Of the model's bytes, followed by those of each data file in order of name. */
  public static String sha256(Path model) {
    Path reading = model;
    try {
      byte[] bytes = Files.readAllBytes(model);
      MessageDigest digest = DigestUtils.updateDigest(DigestUtils.getSha256Digest(), bytes);
      for (String location : locations(model, bytes)) {
        reading = model.resolveSibling(location);
        if (location.startsWith("/")
            || Path.of(location).normalize().startsWith("..")
            || !Files.isRegularFile(reading)) {
          throw new InputException(
              "%s keeps its weights in '%s', which is no file in its folder. Copy that file beside it"
                  .formatted(model, location));
        }
        DigestUtils.updateDigest(digest, reading);
      }
      return HexFormat.of().formatHex(digest.digest());
    } catch (IOException e) {
      throw Disk.failure("read", reading, e);
    }
  }

  private static SortedSet<String> locations(Path model, byte[] bytes) throws IOException {
    SortedSet<String> locations = new TreeSet<>();
    try (JsonParser parser = new ProtobufFactory().createParser(bytes)) {
      parser.enable(JsonParser.Feature.IGNORE_UNDEFINED);
      parser.setSchema(ProtobufSchemaLoader.std.parse(SCHEMA, "Model"));
      String key = "";
      for (JsonToken token; (token = parser.nextToken()) != null; ) {
        if (token == JsonToken.VALUE_STRING && parser.currentName().equals("key")) {
          key = parser.getText();
        } else if (token == JsonToken.VALUE_STRING && key.equals("location")) {
          locations.add(parser.getText());
        }
      }
    } catch (JsonProcessingException e) {
      throw new InputException(
          model
              + " is not an ONNX model that can be played. Save it with clustergym.networks.export",
          e);
    }
    return locations;
  }
}
