package org.clustergym.internal.trace.batch;

import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;
import org.clustergym.internal.io.CsvColumns;
import org.clustergym.internal.io.CsvRow;
import org.clustergym.internal.io.Quantities;
import org.clustergym.internal.io.Times;
import org.clustergym.internal.trace.CustomCluster;
import org.clustergym.internal.trace.Table;

/** A row of {@code sacct}, by Slurm's names for its columns, and the amounts that it holds. */
record SacctRow(CsvRow fields) {
  static final CsvColumns COLUMNS =
      CsvColumns.named(
              "Submit",
              "JobID",
              "Cluster",
              "Eligible",
              "Start",
              "End",
              "Elapsed",
              "State",
              "AllocTRES",
              "ReqTRES",
              "JobIDRaw",
              "ElapsedRaw",
              "AllocCPUS",
              "NCPUS",
              "ReqCPUS",
              "AllocNodes",
              "NNodes",
              "ReqMem",
              "AllocGRES",
              "ReqGRES",
              "Timelimit",
              "TimelimitRaw",
              "User",
              "Partition",
              "Account",
              "QOS",
              "Reservation",
              "Reason",
              "NodeList")
          .requiring(1)
          .dataWhereFilled("Submit");

  private static final String GPU_MODEL = "gres/gpu:";
  private static final Pattern ASKED_NODES = Pattern.compile("(?:^|,)node=(\\d{1,9})(?:,|$)");
  private static final Pattern MEMORY = Pattern.compile("(?i)([\\d.]+[KMGTP]?)([cn?]?)");
  private static final Pattern REMARK = Pattern.compile("\\([^()]*\\)");
  private static final Pattern GRES_COUNT = Pattern.compile("\\d+[kmgt]?");

  /** No node has 256 TiB, so a bare number from here up counts bytes and not MiB. */
  private static final BigDecimal LEAST_BYTES = BigDecimal.valueOf(1 << 28);

  String text(String name) {
    return fields.text(fields.column(name));
  }

  /** Whether the column is absent or blank, or has one of Slurm's words for no value. */
  boolean lacks(String name) {
    return StringUtils.equalsAnyIgnoreCase(text(name), "", "Unknown", "None", "INVALID", "N/A");
  }

  boolean hasAny(String... names) {
    for (String name : names) {
      if (fields.has(fields.column(name))) {
        return true;
      }
    }
    return false;
  }

  /** The first of these columns that the file has. */
  int column(String... names) {
    for (String name : names) {
      if (hasAny(name)) {
        return fields.column(name);
      }
    }
    throw fields.error(
        "the header has none of " + List.of(names) + ". Add one to sacct's --format");
  }

  /** As {@link TaskDetail#ESTIMATE}. */
  long limitMicros() {
    String name = lacks("Timelimit") ? "TimelimitRaw" : "Timelimit";
    if (lacks(name)) {
      return Table.BLANK;
    }
    // Slurm prints a limit of under an hour as minutes and seconds, and a bare number is minutes.
    return StringUtils.equalsAnyIgnoreCase(text(name), "UNLIMITED", "Partition_Limit", "infinite")
        ? Table.NEVER
        : fields.value(
            column(name),
            text ->
                NumberUtils.isDigits(text)
                    ? Times.duration(text + "min")
                    : Times.duration(text.matches("\\d+:\\d+") ? "0:" + text : text));
  }

  /** 0 if the log does not say. */
  int nodes() {
    BigDecimal nodes = firstCount("AllocNodes", "NNodes");
    nodes =
        nodes.signum() > 0
            ? nodes
            : in(tresColumn(), tres().getOrDefault("node", "0"), SacctRow::count);
    return nodes.min(BigDecimal.valueOf(CustomCluster.MAX_MACHINES + 1L)).intValue();
  }

  /** What the job held on all its nodes. A resource of which it held nothing is absent. */
  Map<String, BigDecimal> totals(int nodes) {
    Map<String, String> tres = tres();
    Map<String, BigDecimal> totals = new HashMap<>();
    // Slurm gives gres/gpu:a100=1 for each type, and usually their sum as gres/gpu=2.
    tres.forEach(
        (key, text) -> {
          String untyped = StringUtils.substringBefore(key, ':');
          if (StringUtils.startsWithAny(key, "gres/", "license/", "bb/")
              && (key.equals(untyped) || !tres.containsKey(untyped))) {
            totals.merge(
                StringUtils.removeStart(untyped, "gres/"),
                in(tresColumn(), text, SacctRow::count),
                BigDecimal::add);
          }
          if (key.startsWith(GPU_MODEL)) {
            totals.put(SlurmValues.resource(key), in(tresColumn(), text, SacctRow::count));
          }
        });
    gres(nodes, totals);
    BigDecimal listed = in(tresColumn(), tres.getOrDefault("cpu", "0"), SacctRow::count);
    BigDecimal cpus = listed.signum() > 0 ? listed : firstCount("AllocCPUS", "NCPUS", "ReqCPUS");
    totals.put(BatchJob.CPU, cpus);
    if (tres.containsKey("mem")) {
      totals.put(
          BatchJob.MEMORY, in(tresColumn(), tres.get("mem"), text -> bytes(text, cpus, nodes)));
    } else if (!lacks("ReqMem")) {
      totals.put(BatchJob.MEMORY, fields.value(column("ReqMem"), text -> bytes(text, cpus, nodes)));
    }
    totals.values().removeIf(total -> total.signum() == 0);
    return totals;
  }

  /** Adds what only older Slurms' own column has, as in gpu:2 or gpu:a100:2(IDX:0-1). */
  private void gres(int nodes, Map<String, BigDecimal> totals) {
    String column = text("AllocGRES").isEmpty() ? "ReqGRES" : "AllocGRES";
    Map<String, BigDecimal> found = new HashMap<>();
    for (String item :
        StringUtils.split(
            REMARK.matcher(text(column).toLowerCase(Locale.ROOT)).replaceAll(""), ", ")) {
      String[] words = item.replaceFirst("^(per_\\w+:)?(gres[:/])?", "").split("[:=]", -1);
      String last = words[words.length - 1];
      // Some versions print their number for a GPU in place of its name.
      String name = words[0].equals("7696487") ? BatchJob.GPU : words[0];
      boolean counted = words.length > 1 && GRES_COUNT.matcher(last).matches();
      if (!name.isEmpty() && !name.equals("none") && !totals.containsKey(name)) {
        BigDecimal count = counted ? in(column, last, SacctRow::count) : BigDecimal.ONE;
        found.merge(name, count, BigDecimal::add);
        if (name.equals(BatchJob.GPU) && words.length > (counted ? 2 : 1)) {
          found.merge(name + ":" + words[1], count, BigDecimal::add);
        }
      }
    }
    if (column.equals("ReqGRES")
        && nodes > 1
        && found.values().stream().anyMatch(count -> count.signum() > 0)) {
      throw fields.error(
          "ReqGRES could be for each of the job's nodes or for all. Add AllocGRES to sacct's --format");
    }
    totals.putAll(found);
  }

  BatchJob.Extras extras(BatchJob.State state, long arrayLimit, long heldMicros, String nodeList) {
    String asked = text("ReqTRES");
    Matcher nodes = ASKED_NODES.matcher(asked);
    return new BatchJob.Extras(
        state,
        text("Cluster"),
        text("Account").toLowerCase(Locale.ROOT),
        text("QOS").toLowerCase(Locale.ROOT),
        text("Reservation"),
        text("Reason"),
        asked.contains("gres/gpu=") && !asked.contains(GPU_MODEL),
        arrayLimit,
        heldMicros,
        nodes.find() ? Integer.parseInt(nodes.group(1)) : 0,
        nodeList);
  }

  private String tresColumn() {
    return text("AllocTRES").isEmpty() ? "ReqTRES" : "AllocTRES";
  }

  /** Slurm's list of trackable resources, as in cpu=4,mem=8G. */
  private Map<String, String> tres() {
    Map<String, String> amounts = new HashMap<>();
    for (String item : StringUtils.split(text(tresColumn()).toLowerCase(Locale.ROOT), ',')) {
      if (!item.contains("=")) {
        throw fields.error(
            "%s: %s. %s"
                .formatted(
                    tresColumn(),
                    Quantities.invalid(item, "a list such as cpu=4,mem=8G").getMessage(),
                    CsvRow.CORRECT_IT));
      }
      amounts.put(
          StringUtils.substringBefore(item, '=').strip(),
          StringUtils.substringAfter(item, '=').strip());
    }
    return amounts;
  }

  private BigDecimal firstCount(String... names) {
    for (String name : names) {
      BigDecimal count =
          lacks(name) ? BigDecimal.ZERO : fields.value(column(name), SacctRow::count);
      if (count.signum() > 0) {
        return count;
      }
    }
    return BigDecimal.ZERO;
  }

  /** Parses a piece of a column, which an error then names. */
  private BigDecimal in(String name, String piece, Function<String, BigDecimal> parser) {
    int column = fields.column(name);
    return fields.withField(column, piece).value(column, parser);
  }

  /** Slurm's units are binary: it shortens 2048 to 2K. */
  static BigDecimal count(String text) {
    Quantities.Typed typed = Quantities.split(text, "an amount such as 4 or 2K");
    String unit = typed.unit();
    return Quantities.amount(
        typed.number()
            + (unit.isEmpty() || unit.equalsIgnoreCase("B")
                ? ""
                : unit.replaceFirst("(?i)i?b?$", "i")));
  }

  /** In M where there is no unit. A last c or n means for each CPU or node. */
  private static BigDecimal bytes(String text, BigDecimal cpus, int nodes) {
    Matcher parts = MEMORY.matcher(text);
    if (!parts.matches()) {
      throw Quantities.invalid(text, "memory such as 4G or 500Mc");
    }
    BigDecimal each = count(parts.group(1) + (NumberUtils.isParsable(parts.group(1)) ? "M" : ""));
    return switch (parts.group(2).toLowerCase(Locale.ROOT)) {
      case "c" -> each.multiply(cpus);
      case "n" -> each.multiply(BigDecimal.valueOf(Math.max(1, nodes)));
      default -> each;
    };
  }

  /** A node's memory as sinfo and slurm.conf mean it: a bare number is MiB, and G is GiB. */
  static BigDecimal nodeMemory(String text) {
    Quantities.Typed typed = Quantities.split(text, "memory such as 64000 or 64G");
    return count(
        typed.unit().isEmpty() && typed.number().compareTo(LEAST_BYTES) < 0 ? text + "M" : text);
  }
}
