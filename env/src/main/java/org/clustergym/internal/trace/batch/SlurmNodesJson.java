package org.clustergym.internal.trace.batch;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.clustergym.InputException;
import org.clustergym.internal.io.Json;

/** The nodes of {@code scontrol show nodes --json} or {@code sinfo --json}. */
final class SlurmNodesJson {
  private SlurmNodesJson() {}

  /** Fills in the nodes that {@code named} gives. */
  static void read(Path file, Function<String, SlurmNode> named) {
    JsonNode all = Json.read(file);
    try {
      all.path("nodes").forEach(node -> readNode(node, named.apply(node.path("name").asText())));
      // From 23.02, sinfo has an entry for each group of nodes that are alike.
      for (JsonNode group : all.path("sinfo")) {
        group.at("/nodes/nodes").forEach(name -> readGroup(group, named.apply(name.asText())));
      }
    } catch (InputException e) {
      throw new InputException(file + ": " + e.getMessage(), e);
    }
  }

  private static void readNode(JsonNode json, SlurmNode node) {
    set(node, "CPUTOT", SacctJson.number(json.path("cpus")));
    set(node, "CPUEFCTV", SacctJson.number(json.path("effective_cpus")));
    set(node, "REALMEMORY", SacctJson.number(json.path("real_memory")));
    set(node, "MEMSPECLIMIT", SacctJson.number(json.path("specialized_memory")));
    set(node, "GRES", json.path("gres").asText(""));
    set(node, "PARTITIONS", joined(json.path("partitions")));
    set(node, "STATE", joined(json.path("state"), json.path("state_flags")));
    set(node, "TIMESTAMP", SacctJson.number(json.path("reason_changed_at")));
  }

  private static void readGroup(JsonNode json, SlurmNode node) {
    set(node, "CPUS", size(json.path("cpus")));
    set(node, "MEMORY", size(json.path("memory")));
    set(node, "GRES", json.at("/gres/total").asText(""));
    set(node, "PARTITION", json.at("/partition/name").asText(""));
    set(node, "STATE", joined(json.at("/node/state")));
    set(node, "TIMESTAMP", SacctJson.number(json.at("/reason/time")));
  }

  /** As sinfo prints it, with a plus where the nodes differ. */
  private static String size(JsonNode range) {
    String least = SacctJson.number(range.path("minimum"));
    return least.equals(SacctJson.number(range.path("maximum"))) ? least : least + "+";
  }

  private static String joined(JsonNode... values) {
    return Stream.of(values)
        .flatMap(value -> value.isArray() ? value.valueStream() : Stream.of(value))
        .map(value -> value.asText(""))
        .collect(Collectors.joining(","));
  }

  private static void set(SlurmNode node, String field, String value) {
    if (!value.isEmpty()) {
      node.set(field, value);
    }
  }
}
