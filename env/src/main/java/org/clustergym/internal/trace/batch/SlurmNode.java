package org.clustergym.internal.trace.batch;

import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.clustergym.InputException;
import org.clustergym.internal.io.Encoding;
import org.clustergym.internal.io.Quantities;

/** One node of Slurm's list, filled in field by field. */
final class SlurmNode {
  private static final Pattern AMOUNT = Pattern.compile("\\d+(\\.\\d\\d?)?\\h?[a-zA-Z]*");

  final String name;

  /** Where the list first names it. */
  final SlurmRecord place;

  final Set<String> partitions = new TreeSet<>();

  /** All that it has, by resource. A GPU counts under gpu, and under its model as in gpu:a100. */
  final Map<String, BigDecimal> amounts = new HashMap<>();

  String state = "";

  /** When its state was given a reason; empty if the list does not say. */
  String since = "";

  private BigDecimal effectiveCpus = BigDecimal.ZERO;
  private BigDecimal systemMemory = BigDecimal.ZERO;

  SlurmNode(String name, SlurmRecord place) {
    this.name = decoded(name);
    this.place = place;
  }

  private static String decoded(String text) {
    return Encoding.requireDecoded(text, InputException::new);
  }

  /** {@code field} is its name in scontrol or sinfo, in capitals. Others are passed over. */
  void set(String field, String value) {
    switch (field) {
      case "CPUS", "CPUTOT" -> amounts.putIfAbsent(BatchJob.CPU, SacctRow.count(one(field, value)));
      case "MEMORY", "REALMEMORY" ->
          amounts.putIfAbsent(BatchJob.MEMORY, SacctRow.nodeMemory(one(field, value)));
      case "CPUEFCTV" -> effectiveCpus = SacctRow.count(one(field, value));
      case "MEMSPECLIMIT" -> systemMemory = SacctRow.nodeMemory(one(field, value));
      case "PARTITION", "PARTITIONS" ->
          partitions.addAll(List.of(StringUtils.split(decoded(value), " ,*")));
      case "STATE" -> state = value;
      case "TIMESTAMP" -> since = value.matches("\\d.{8,}") ? value : "";
      case "GRES" -> setGres(decoded(value));
      default -> {}
    }
  }

  private static String one(String field, String value) {
    if (value.endsWith("+")) {
      throw new InputException("the row stands for nodes of several sizes. " + SlurmNodes.CALL);
    }
    if (!AMOUNT.matcher(value).matches()) {
      throw Quantities.invalid(value, field + " as Slurm prints it, in plain digits");
    }
    return value;
  }

  /** From a list such as gpu:a100:2(S:0),fpga:1. */
  private void setGres(String list) {
    Map<String, BigDecimal> counts = new HashMap<>();
    for (String item : StringUtils.split(list.replaceAll("\\([^()]*\\)", ""), ',')) {
      String[] words = item.split(":", -1);
      boolean counted = words.length > 1 && words[words.length - 1].matches("\\d+[KMGTkmgt]?");
      BigDecimal count = counted ? SacctRow.count(words[words.length - 1]) : BigDecimal.ONE;
      counts.merge(words[0], count, BigDecimal::add);
      if (words[0].equals(BatchJob.GPU) && words.length > (counted ? 2 : 1)) {
        counts.merge(words[0] + ":" + words[1].toLowerCase(Locale.ROOT), count, BigDecimal::add);
      }
    }
    amounts.putAll(counts);
  }

  BigDecimal amount(String resource) {
    return amounts.getOrDefault(resource, BigDecimal.ZERO);
  }

  /** What jobs may take, once the system has had its own cores and memory. */
  BigDecimal usable(String resource) {
    return switch (resource) {
      case BatchJob.CPU -> effectiveCpus.signum() > 0 ? effectiveCpus : amount(resource);
      case BatchJob.MEMORY -> amount(resource).subtract(systemMemory).max(BigDecimal.ZERO);
      default -> amount(resource);
    };
  }
}
