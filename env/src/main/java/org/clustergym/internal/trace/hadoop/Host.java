package org.clustergym.internal.trace.hadoop;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.clustergym.InputException;
import org.clustergym.internal.io.JsonObject;
import org.clustergym.internal.io.Text;

/**
 * A node of a topology.
 *
 * @param resources amounts by name, where they differ from the scenario's node
 * @param exclusive whether it has a label that keeps other applications off
 */
public record Host(
    String name,
    String rack,
    Map<String, String> resources,
    List<String> labels,
    boolean exclusive) {
  private static final String DEFAULT_RACK = "default-rack";

  /** From "/rack/node", or a bare name. */
  public static Host at(String path) {
    int cut = path.lastIndexOf('/');
    String rack = StringUtils.strip(path.substring(0, Math.max(0, cut)), "/");
    return new Host(
        path.substring(cut + 1), rack.isEmpty() ? DEFAULT_RACK : rack, Map.of(), List.of(), false);
  }

  /** The nodes that SLS makes up from a count of nodes and of racks. */
  public static List<Host> numbered(int nodes, int racks) {
    return IntStream.range(0, nodes)
        .mapToObj(node -> at("/rack" + node % Math.min(nodes, racks) + "/node" + node))
        .toList();
  }

  /** Reads an SLS topology. */
  public static List<Host> topology(Text file) {
    Map<String, Host> hosts = new LinkedHashMap<>();
    for (JsonObject rack : JsonObject.all(file)) {
      for (JsonObject node : rack.objects("nodes")) {
        // Hadoop's own sample ends with an empty entry, which describes no node.
        if (node.keys().isEmpty()) {
          continue;
        }
        if (!node.has("node")) {
          throw node.error(
              "the entry "
                  + StringUtils.abbreviate(node.node().toString(), 80)
                  + " of this rack has no name. Add one, as in \"node\": \"n1\"");
        }
        if (hosts.put(node.text("node", ""), of(node, rack.text("rack", DEFAULT_RACK))) != null) {
          throw node.error("the node " + node.text("node", "") + " is listed twice. Keep one");
        }
      }
    }
    if (hosts.isEmpty()) {
      throw new InputException(
          file.name()
              + ":1: found no nodes. Expected {\"rack\": \"r1\", \"nodes\": [{\"node\": \"n1\"}]}");
    }
    return List.copyOf(hosts.values());
  }

  private static Host of(JsonObject node, String rack) {
    Map<String, String> resources = new TreeMap<>();
    for (String key : node.keys()) {
      boolean remark =
          !ResourceTypes.DEFAULT.names().contains(ResourceType.canonical(key))
              && !node.field(key).asText().strip().matches("(?s)[-+.\\d].*");
      if (!remark && !key.equalsIgnoreCase("node") && !key.equalsIgnoreCase("labels")) {
        node.parse(key, ResourceType.unlimited(key)::parse);
        resources.put(ResourceType.canonical(key), node.text(key, ""));
      }
    }
    List<String> labels =
        List.of(StringUtils.split(StringUtils.deleteWhitespace(node.text("labels", "")), ','));
    return new Host(
        node.text("node", ""),
        StringUtils.strip(rack, "/"),
        resources,
        labels.stream().map(label -> StringUtils.substringBefore(label, '(')).toList(),
        labels.stream()
            .anyMatch(label -> !label.toLowerCase(Locale.ROOT).endsWith("(exclusive=false)")));
  }

  public String path() {
    return "/" + rack + "/" + name;
  }
}
