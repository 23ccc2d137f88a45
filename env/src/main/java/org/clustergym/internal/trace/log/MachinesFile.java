package org.clustergym.internal.trace.log;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.clustergym.InputException;
import org.clustergym.internal.io.CsvColumns;
import org.clustergym.internal.io.CsvFile;
import org.clustergym.internal.io.CsvRow;
import org.clustergym.internal.io.Quantities;
import org.clustergym.internal.trace.CustomCluster;
import org.clustergym.internal.trace.CustomTask;
import org.clustergym.internal.trace.Extent;
import org.clustergym.internal.trace.ImportOptions;
import org.clustergym.internal.trace.MachineDetails;
import org.clustergym.trace.TraceSink;

/** A machines.csv: an id, then a column for each resource, among any notes. */
public final class MachinesFile {
  private static final int MAX_EXAMPLE_ROWS = 16;
  private static final BigDecimal MEBI = BigDecimal.valueOf(1 << 20);

  private static final String IDLE = "idle_watts";
  private static final String PEAK = "peak_watts";

  /** Gives each row of the file to the first, and the reason for each other line to the second. */
  public interface Rows {
    void forEach(Consumer<CsvRow> rows, Consumer<String> skipped);
  }

  private final Path file;
  private final Rows rows;

  private final ColumnSurvey survey = new ColumnSurvey(1);
  private int machines;

  public MachinesFile(Path file, TraceSink sink) {
    this(
        file,
        (rows, skipped) ->
            CsvFile.read(
                file,
                CsvColumns.named("id").andOthers().renaming(sink.options()::renamed),
                rows,
                skipped),
        sink);
  }

  /** From a file of another form, whose rows have the id first. */
  public MachinesFile(Path file, Rows rows, TraceSink sink) {
    this.file = file;
    this.rows = rows;
    rows.forEach(
        row -> {
          survey.add(row);
          if (++machines > CustomCluster.MAX_MACHINES) {
            throw row.error(
                "there are over "
                    + CustomCluster.MAX_MACHINES
                    + " machines. Import a part of them");
          }
        },
        sink::skipped);
    if (machines == 0) {
      throw new InputException(file + ":2: there are no machines. Add a row for each");
    }
  }

  List<String> columns() {
    return survey.names();
  }

  void forEach(Consumer<CsvRow> machine) {
    rows.forEach(machine, reason -> {});
  }

  /** The columns that hold amounts and go by one of these names, in an order of their own. */
  public List<String> resourcesAmong(List<String> names) {
    return survey.amounts().stream()
        .filter(name -> indexOf(name, names) >= 0)
        .sorted(String.CASE_INSENSITIVE_ORDER)
        .toList();
  }

  /** Refuses a log whose jobs ask for something that has no column here. */
  public void requireColumns(Path log, List<String> asked) {
    List<String> offered =
        survey.amounts().stream().filter(name -> indexOf(name, List.of(IDLE, PEAK)) < 0).toList();
    List<String> missing = asked.stream().filter(name -> indexOf(name, offered) < 0).toList();
    if (!missing.isEmpty()) {
      throw lacking(
          log, file, missing, offered.stream().filter(name -> indexOf(name, asked) < 0).toList());
    }
  }

  /** {@code parser} reads an amount from its column's name and its text. */
  public CustomCluster cluster(
      List<String> resources, List<Extent> asked, BiFunction<String, String, BigDecimal> parser) {
    if (resources.isEmpty() || resources.size() > CustomTask.MAX_RESOURCES) {
      throw new InputException(
          "%s:1: %d of its columns name a resource of the tasks, and there must be 1 to %d. Name them alike, such as cpu and memory, and --ignore any others"
              .formatted(file, resources.size(), CustomTask.MAX_RESOURCES));
    }
    Map<String, List<BigDecimal>> byId = new LinkedHashMap<>();
    forEach(
        row -> {
          List<BigDecimal> amounts =
              resources.stream()
                  .map(name -> row.value(row.column(name), text -> parser.apply(name, text)))
                  .toList();
          if (byId.put(row.required(0), amounts) != null) {
            throw row.error("the machine " + row.text(0) + " is listed twice. Keep one");
          }
        });
    return CustomCluster.of(
        resources.stream().map(name -> name.toLowerCase(Locale.ROOT).replace(' ', '_')).toList(),
        List.copyOf(byId.values()),
        asked);
  }

  /** The machines' names, watts and partitions. */
  public MachineDetails details() {
    List<String> names = new ArrayList<>();
    List<Double> idle = new ArrayList<>();
    List<Double> peak = new ArrayList<>();
    SortedMap<String, List<Integer>> groups = new TreeMap<>();
    forEach(
        row -> {
          idle.add(watts(row, IDLE));
          peak.add(watts(row, PEAK));
          if (peak.get(names.size()) >= 0 && peak.get(names.size()) < idle.get(names.size())) {
            throw row.error("peak_watts is below idle_watts. " + CsvRow.CORRECT_IT);
          }
          for (String partition :
              new TreeSet<>(
                  List.of(
                      StringUtils.split(
                          text(row, "partition") + " " + text(row, "partitions"), " ,;|*")))) {
            groups.computeIfAbsent(partition, unused -> new ArrayList<>()).add(names.size());
          }
          names.add(row.text(0));
        });
    boolean powered = Stream.concat(idle.stream(), peak.stream()).anyMatch(watts -> watts >= 0);
    return new MachineDetails(
        names, powered ? idle : List.of(), powered ? peak : List.of(), groups);
  }

  private static String text(CsvRow row, String name) {
    int column = indexOf(name, row.columns());
    return column < 0 ? "" : row.text(column);
  }

  private static double watts(CsvRow row, String name) {
    return text(row, name).isEmpty()
        ? -1
        : row.value(
            indexOf(name, row.columns()),
            text -> Quantities.amount(text.replaceFirst("(?i)\\s*w$", "")).doubleValue());
  }

  /** Where a name is among others, whatever its case and punctuation; or -1. */
  public static int indexOf(String name, List<String> names) {
    return names.stream().map(CsvColumns::key).toList().indexOf(CsvColumns.key(name));
  }

  /** The refusal of amounts that no machine has. {@code spare} are those that no job asks for. */
  public static InputException lacking(
      Path log, Path machines, List<String> asked, List<String> spare) {
    return new InputException(
        "%s:1: jobs ask for %s, which no machine has. Give the amounts in %s. %s"
            .formatted(
                log, String.join(", ", asked), machines, ImportOptions.waysToMatch(asked, spare)));
  }

  /** The refusal of a log with no cluster. It ends with a file whose machines hold any one task. */
  public static InputException absent(Path log, Map<String, BigDecimal> largest, int nodes) {
    String amounts =
        largest.values().stream().map(amount -> "," + typed(amount)).collect(Collectors.joining());
    return new InputException(
        "%s does not describe its cluster. Save the lines below as %s, and correct them to a row for each real machine:\n\nid%s\n%s"
            .formatted(
                log,
                log.resolveSibling("machines.csv"),
                largest.keySet().stream()
                    .map(name -> "," + name.replaceAll("[,;|\"\\p{Cntrl}]", "_"))
                    .collect(Collectors.joining()),
                IntStream.rangeClosed(1, Math.min(nodes, MAX_EXAMPLE_ROWS))
                    .mapToObj(node -> "node" + node + amounts)
                    .collect(Collectors.joining("\n"))));
  }

  private static String typed(BigDecimal amount) {
    return amount.compareTo(MEBI) >= 0
        ? amount.divide(MEBI, 0, RoundingMode.UP) + "Mi"
        : amount.stripTrailingZeros().toPlainString();
  }
}
