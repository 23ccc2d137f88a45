package org.clustergym.internal.trace.batch;

import static java.util.Objects.requireNonNull;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.clustergym.InputException;
import org.clustergym.internal.io.CsvRow;
import org.clustergym.internal.io.Lines;
import org.clustergym.internal.trace.ImportOptions;
import org.clustergym.internal.trace.PartFiles;
import org.clustergym.internal.trace.log.MachinesFile;
import org.clustergym.trace.TraceSink;
import org.jspecify.annotations.Nullable;

/** A cluster as {@code scontrol show nodes} or {@code sinfo --Node} prints it. */
final class SlurmNodes {
  /** How the name of such a file begins. */
  static final String FILE_NAMES = "nodes|scontrol|sinfo";

  private static final Pattern FILE = Pattern.compile("(?i)(" + FILE_NAMES + ").*");
  private static final Pattern CPUS_BY_STATE = Pattern.compile("(?:\\d+/){3}(\\d{1,9})");
  private static final String PARTITION = "partition";
  private static final List<String> NEEDED = List.of("NODELIST", "CPUS", "MEMORY");
  private static final Pattern FIELD = Pattern.compile("(?:^|\\s)(\\w+)=(\\S*)");
  private static final Pattern REASONS_DATE = Pattern.compile("^Reason=.*\\[[^\\[@]*@([^\\[@]*)]$");

  static final String CALL =
      "Save the output of: scontrol --all show nodes, or of: sinfo --all --Node --format '%N|%P|%c|%m|%G'";

  private final Path file;
  private final Map<String, SlurmNode> nodes = new LinkedHashMap<>();
  private List<String> header = List.of();
  private String separator = "";
  private @Nullable SlurmNode current;
  private long line = 1;

  private SlurmNodes(Path file) {
    this.file = file;
    if (SacctJson.isJson(Sacct.headOf(file))) {
      SlurmNodesJson.read(file, this::named);
    } else {
      Lines.forEach(
          file,
          1 << 20,
          (text, number) -> {
            line = number;
            read(text.strip());
          });
    }
    for (SlurmNode node : nodes.values()) {
      if (!node.amounts.containsKey(BatchJob.CPU) || !node.amounts.containsKey(BatchJob.MEMORY)) {
        throw new InputException(
            "%s: the node %s lacks its CPUs or memory. If the file is cut short, copy it again"
                .formatted(file, node.name));
      }
    }
  }

  /** From the first such file in the folder that lists any node. */
  static Optional<SlurmNodes> in(Path folder) {
    List<Path> files =
        PartFiles.children(folder).stream()
            .filter(
                file ->
                    Files.isRegularFile(file)
                        && FILE.matcher(file.getFileName().toString()).matches())
            .toList();
    Optional<SlurmNodes> found =
        files.stream().map(SlurmNodes::new).filter(each -> !each.nodes.isEmpty()).findFirst();
    if (found.isEmpty() && !files.isEmpty()) {
      throw new InputException(
          files.get(0) + ":1: it does not give each node's CPUs and memory. " + CALL);
    }
    return found;
  }

  List<SlurmNode> all() {
    return List.copyOf(nodes.values());
  }

  private SlurmNode named(String name) {
    return nodes.computeIfAbsent(
        name, unused -> new SlurmNode(name, new SlurmRecord(file, line, Map.of())));
  }

  private void read(String text) {
    if (current != null || text.startsWith("NodeName=")) {
      readFields(text);
    } else if (header.isEmpty()) {
      separator = Stream.of("|", ";", ",").filter(text::contains).findFirst().orElse("");
      List<String> names = columns(fields(text));
      header = names.containsAll(NEEDED) ? names : header;
    } else {
      List<String> fields = fields(text);
      if (!fields.stream().allMatch(String::isEmpty) && !columns(fields).equals(header)) {
        readRow(fields);
      }
    }
  }

  private void readFields(String text) {
    for (Matcher field = FIELD.matcher(text); field.find(); ) {
      String name = field.group(1).toUpperCase(Locale.ROOT);
      SlurmNode node = name.equals("NODENAME") ? named(field.group(2)) : requireNonNull(current);
      current = node;
      // These are free text, which ends the line and may look like further fields.
      if (StringUtils.equalsAny(name, "REASON", "COMMENT", "EXTRA")) {
        Matcher date = REASONS_DATE.matcher(text.substring(field.start(1)));
        if (date.find()) {
          node.set("TIMESTAMP", date.group(1));
        }
        return;
      }
      node.set(name, field.group(2));
    }
  }

  private List<String> fields(String line) {
    return List.of(line.split(separator.isEmpty() ? "\\h+" : "\\h*[" + separator + "]\\h*", -1));
  }

  private static List<String> columns(List<String> fields) {
    return fields.stream()
        .map(name -> StringUtils.substringBefore(name.toUpperCase(Locale.ROOT), '('))
        .map(name -> name.equals("HOSTNAMES") ? "NODELIST" : name)
        .toList();
  }

  private void readRow(List<String> fields) {
    int lastRead =
        Stream.concat(NEEDED.stream(), Stream.of("PARTITION", "GRES"))
            .mapToInt(header::indexOf)
            .max()
            .orElseThrow();
    // Slurm quotes nothing, and its lists of hosts and of resources hold commas.
    if (fields.size() <= lastRead || (separator.equals(",") && fields.size() > header.size())) {
      throw new InputException(
          "expected %d fields, found %d. %s".formatted(header.size(), fields.size(), CALL));
    }
    String list = fields.get(header.indexOf("NODELIST"));
    if (list.equalsIgnoreCase("total")) {
      throw new InputException("a row is named Total. If it is a sum, remove it");
    }
    List<String> names = list.isEmpty() ? List.of() : HostList.expand(list);
    for (String name : names) {
      SlurmNode node = named(name);
      for (int i = 0; i < Math.min(header.size(), fields.size()); i++) {
        // Allocated, idle, other and total, over all the row's nodes.
        Matcher byState = CPUS_BY_STATE.matcher(fields.get(i));
        node.set(
            header.get(i),
            byState.matches()
                ? Integer.toString(Integer.parseInt(byState.group(1)) / names.size())
                : fields.get(i));
      }
    }
  }

  /** The list as a machines.csv would have it, with a column for each resource that is wanted. */
  MachinesFile asMachines(Predicate<String> wanted, TraceSink sink) {
    ImportOptions options = sink.options();
    List<String> columns =
        Stream.concat(
                Stream.of(PARTITION),
                nodes.values().stream()
                    .flatMap(node -> node.amounts.keySet().stream())
                    .filter(wanted))
            .filter(name -> !options.renamed(name).isEmpty())
            .distinct()
            .sorted()
            .toList();
    List<String> names =
        Stream.concat(Stream.of("id"), columns.stream().map(options::renamed)).toList();
    return new MachinesFile(
        file,
        (rows, skipped) -> nodes.values().forEach(node -> rows.accept(row(node, names, columns))),
        sink);
  }

  private CsvRow row(SlurmNode node, List<String> names, List<String> columns) {
    return CsvRow.of(
        file,
        node.place.line(),
        names,
        Stream.concat(Stream.of(node.name), columns.stream().map(column -> field(node, column)))
            .toArray(String[]::new));
  }

  private static String field(SlurmNode node, String column) {
    return column.equals(PARTITION)
        ? String.join(" ", node.partitions)
        : node.usable(column).toPlainString() + (column.equals(BatchJob.MEMORY) ? "B" : "");
  }
}
