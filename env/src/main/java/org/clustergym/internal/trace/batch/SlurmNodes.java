package org.clustergym.internal.trace.batch;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;
import org.clustergym.InputException;
import org.clustergym.internal.io.CsvRow;
import org.clustergym.internal.io.Lines;
import org.clustergym.internal.io.Quantities;
import org.clustergym.internal.trace.ImportOptions;
import org.clustergym.internal.trace.PartFiles;
import org.clustergym.internal.trace.log.CustomCluster;
import org.clustergym.internal.trace.log.MachinesFile;
import org.clustergym.trace.TraceSink;

/** A cluster as {@code scontrol show nodes} or {@code sinfo --Node} prints it. */
final class SlurmNodes {
  /** How the name of such a file begins. */
  static final String FILE_NAMES = "nodes|scontrol|sinfo";

  private static final Pattern FILE = Pattern.compile("(?i)(" + FILE_NAMES + ").*");
  private static final Pattern AMOUNT = Pattern.compile("\\d+(\\.\\d\\d?)?\\h?[a-zA-Z]*");
  private static final Pattern CPUS_BY_STATE = Pattern.compile("(?:\\d+/){3}(\\d{1,9})");
  private static final List<String> NEEDED = List.of("NODELIST", "CPUS", "MEMORY");
  private static final Pattern FIELD = Pattern.compile("(?:^|\\s)(\\w+)=(\\S*)");
  private static final Pattern RANGE = Pattern.compile("(.*?)\\[([\\d,-]+)](.*)");
  private static final String CALL =
      "Save the output of: scontrol show nodes, or of: sinfo --Node --format '%N|%P|%c|%m|%G'";

  private final Path file;

  /** By node, its columns as a machines.csv would have them. */
  private final Map<String, Map<String, String>> nodes = new LinkedHashMap<>();

  private List<String> header = List.of();
  private String separator = "";
  private Map<String, String> current = new HashMap<>();
  private boolean detailed;

  private SlurmNodes(Path file) {
    this.file = file;
    Lines.forEach(file, 1 << 20, (text, line) -> read(text.strip()));
    nodes.forEach(
        (name, node) -> {
          if (!node.containsKey(BatchJob.CPU) || !node.containsKey(BatchJob.MEMORY)) {
            throw new InputException(
                "%s: the node %s lacks its CPUs or memory. If the file is cut short, copy it again"
                    .formatted(file, name));
          }
        });
  }

  /** From the first such file in the folder that lists any node. */
  static Optional<MachinesFile> in(Path folder, TraceSink sink) {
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
    return found.map(
        each ->
            new MachinesFile(
                each.file, (rows, skipped) -> each.forEach(sink.options(), rows), sink));
  }

  private void read(String line) {
    detailed |= line.startsWith("NodeName=");
    if (detailed) {
      for (Matcher field = FIELD.matcher(line); field.find(); ) {
        if (field.group(1).equals("NodeName")) {
          current = nodes.computeIfAbsent(field.group(2), name -> new HashMap<>());
        }
        set(current, field.group(1).toUpperCase(Locale.ROOT), field.group(2));
      }
    } else if (header.isEmpty()) {
      separator = Stream.of("|", ";", ",").filter(line::contains).findFirst().orElse("");
      List<String> names = columns(fields(line));
      header = names.containsAll(NEEDED) ? names : header;
    } else {
      List<String> fields = fields(line);
      if (!fields.stream().allMatch(String::isEmpty) && !columns(fields).equals(header)) {
        readRow(fields);
      }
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
    List<String> names = list.isEmpty() ? List.of() : expand(list);
    for (String name : names) {
      Map<String, String> node = nodes.computeIfAbsent(name, unused -> new HashMap<>());
      for (int i = 0; i < Math.min(header.size(), fields.size()); i++) {
        // Allocated, idle, other and total, over all the row's nodes.
        Matcher byState = CPUS_BY_STATE.matcher(fields.get(i));
        set(
            node,
            header.get(i),
            byState.matches()
                ? Integer.toString(Integer.parseInt(byState.group(1)) / names.size())
                : fields.get(i));
      }
    }
  }

  private static void set(Map<String, String> node, String field, String value) {
    switch (field) {
      case "CPUS", "CPUTOT", "MEMORY", "REALMEMORY" -> {
        if (value.endsWith("+")) {
          throw new InputException("the row stands for nodes of several sizes. " + CALL);
        }
        if (!AMOUNT.matcher(value).matches()) {
          throw Quantities.invalid(value, field + " as Slurm prints it, in plain digits");
        }
        node.putIfAbsent(field.startsWith("CPU") ? BatchJob.CPU : BatchJob.MEMORY, value);
      }
      case "CPUEFCTV" -> node.put(BatchJob.CPU, value);
      case "PARTITION", "PARTITIONS" -> node.merge("partition", value, (a, b) -> a + " " + b);
      case "GRES" -> {
        Map<String, Long> counts = new HashMap<>();
        for (String item : StringUtils.split(value.replaceAll("\\([^()]*\\)", ""), ',')) {
          String last = StringUtils.substringAfterLast(item, ':');
          counts.merge(
              StringUtils.substringBefore(item, ':'),
              last.matches("\\d+[KMGTkmgt]?") ? SacctRow.count(last).longValue() : 1,
              Long::sum);
        }
        counts.forEach((name, count) -> node.put(name, count.toString()));
      }
      default -> {}
    }
  }

  /** Slurm's list of hosts, as in n[01-03,7],big. */
  private static List<String> expand(String list) {
    List<String> names = new ArrayList<>();
    for (String item : list.split(",(?![^\\[]*])", 0)) {
      Matcher range = RANGE.matcher(item);
      if (!range.matches()) {
        names.add(item);
        continue;
      }
      for (String piece : StringUtils.split(range.group(2), ',')) {
        String first = StringUtils.substringBefore(piece, '-');
        long last = NumberUtils.toLong(piece.substring(piece.indexOf('-') + 1));
        for (long number = NumberUtils.toLong(first); number <= last; number++) {
          names.addAll(
              expand(
                  range.group(1)
                      + StringUtils.leftPad(Long.toString(number), first.length(), '0')
                      + range.group(3)));
          if (names.size() > CustomCluster.MAX_MACHINES) {
            throw new InputException(
                "there are over "
                    + CustomCluster.MAX_MACHINES
                    + " machines. Import a part of them");
          }
        }
      }
    }
    return names;
  }

  private void forEach(ImportOptions options, Consumer<CsvRow> rows) {
    List<String> columns =
        nodes.values().stream()
            .flatMap(node -> node.keySet().stream())
            .filter(name -> !options.renamed(name).isEmpty())
            .distinct()
            .sorted()
            .toList();
    List<String> names =
        Stream.concat(Stream.of("id"), columns.stream().map(options::renamed)).toList();
    nodes.forEach(
        (name, node) ->
            rows.accept(
                CsvRow.of(
                    file,
                    1,
                    names,
                    Stream.concat(
                            Stream.of(name),
                            columns.stream()
                                .map(
                                    column ->
                                        node.getOrDefault(
                                            column, column.equals("partition") ? "" : "0")))
                        .toArray(String[]::new))));
  }
}
