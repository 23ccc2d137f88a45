package org.clustergym.internal.trace.batch;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.clustergym.internal.trace.PartFiles;
import org.clustergym.internal.trace.batch.SlurmKey.Scope;
import org.clustergym.internal.trace.batch.SlurmSite.Association;

/** The files beside a Slurm log that give the site's configuration, partitions and accounting. */
final class SiteFiles {
  /** The names of all the files that describe a site. */
  static final String NAMES =
      "(?:config|partition|qos|assoc|reservation|event|squeue)s?\\.txt|slurm\\.conf";

  private final List<Path> beside;
  private final Set<String> clusters;

  /** The lines of the configuration that set the cluster as a whole. */
  private final List<SlurmRecord> config = new ArrayList<>();

  final Map<String, SlurmRecord> partitions = new TreeMap<>();
  final Map<String, SlurmRecord> qos = new TreeMap<>();
  final List<SlurmRecord> associations;

  /** {@code clusters} are those that the log's jobs name. One database may serve others too. */
  SiteFiles(Path folder, Set<String> clusters) {
    beside = PartFiles.children(folder).stream().filter(Files::isRegularFile).toList();
    Stream.of(file("config"), matching("slurm\\.conf"))
        .flatMap(Optional::stream)
        .map(SlurmRecord::lines)
        .filter(lines -> lines.stream().anyMatch(SiteFiles::isSlurms))
        .findFirst()
        .ifPresent(this::takeConfig);
    this.clusters = setting("ClusterName").isEmpty() ? clusters : Set.of(setting("ClusterName"));
    for (SlurmRecord partition :
        file("partition")
            .map(found -> SlurmRecord.blocks(found, "PartitionName"))
            .orElse(List.of())) {
      partitions.put(partition.text("PartitionName"), partition);
    }
    rows("qos", "Name").forEach(row -> qos.put(lower(row, "Name"), row));
    associations = rows("assoc", "Account");
  }

  private static boolean isSlurms(SlurmRecord line) {
    return line.has("ClusterName")
        || line.has(SlurmKey.SCHEDULER_PARAMETERS)
        || line.has("SelectType")
        || line.has("SelectTypeParameters")
        || SlurmKey.of(Scope.CONFIG).stream().anyMatch(key -> line.has(key.key()));
  }

  private void takeConfig(List<SlurmRecord> lines) {
    Map<String, String> defaults = new HashMap<>();
    for (SlurmRecord line : lines) {
      if (line.text("PartitionName").equalsIgnoreCase("DEFAULT")) {
        defaults.putAll(line.fields());
      } else if (line.has("PartitionName")) {
        defaults.forEach(line.fields()::putIfAbsent);
        partitions.put(line.text("PartitionName"), line);
      } else if (!line.has("NodeName")) {
        config.add(line);
      }
    }
  }

  Optional<Path> file(String name) {
    return matching(name + "s?\\.txt");
  }

  private Optional<Path> matching(String pattern) {
    return beside.stream()
        .filter(file -> file.getFileName().toString().matches("(?i)" + pattern + "(\\.gz)?"))
        .findFirst();
  }

  /** The rows of a file from sacctmgr that are about this cluster. */
  List<SlurmRecord> rows(String name, String column) {
    return file(name).map(found -> SlurmRecord.rows(found, column)).orElse(List.of()).stream()
        .filter(
            row ->
                clusters.isEmpty()
                    || !row.has("Cluster")
                    || clusters.stream().anyMatch(row.text("Cluster")::equalsIgnoreCase))
        .toList();
  }

  boolean isConfigured() {
    return !config.isEmpty();
  }

  /** The last line of the configuration that sets this. */
  Optional<SlurmRecord> line(String name) {
    return config.stream().filter(line -> line.has(name)).reduce((earlier, later) -> later);
  }

  String setting(String name) {
    return line(name).map(line -> line.text(name)).orElse("");
  }

  /** The line with this moment, unless SLURM_TIME_FORMAT has given it an unusual form. */
  Optional<SlurmRecord> dated(String name) {
    return line(name).filter(line -> line.text(name).matches("\\d{10}|[\\d-]{10}T[\\d:]{8}"));
  }

  /** The items of SchedulerParameters, by name. */
  Map<String, String> schedulerParameters() {
    Map<String, String> items = new TreeMap<>();
    for (String item : StringUtils.split(setting(SlurmKey.SCHEDULER_PARAMETERS), ',')) {
      items.put(
          StringUtils.substringBefore(item, '=').toLowerCase(Locale.ROOT),
          StringUtils.substringAfter(item, '='));
    }
    return items;
  }

  /** The site's settings, with nothing else. */
  SlurmSite settings() {
    Map<String, String> values = new TreeMap<>();
    if (isConfigured()) {
      SlurmKey.ENFORCE.put(values, "");
    }
    for (SlurmKey key : SlurmKey.of(Scope.CONFIG)) {
      line(key.key()).ifPresent(line -> line.put(key, line.text(key.key()), values));
    }
    Map<String, String> parameters = schedulerParameters();
    // An interval of -1 turns backfilling off.
    if (parameters.remove(SlurmKey.BACKFILL_INTERVAL.key(), "-1")) {
      SlurmKey.SCHEDULER_TYPE.put(values, "sched/builtin");
    }
    for (SlurmKey key : SlurmKey.of(Scope.SCHEDULER)) {
      line(SlurmKey.SCHEDULER_PARAMETERS)
          .ifPresent(line -> line.put(key, parameters.getOrDefault(key.key(), ""), values));
    }
    return SlurmSite.UNKNOWN.with(
        values, settings(partitions, Scope.PARTITION), settings(qos, Scope.QOS), tree());
  }

  private static Map<String, Map<String, String>> settings(
      Map<String, SlurmRecord> records, Scope scope) {
    Map<String, Map<String, String>> all = new TreeMap<>();
    records.forEach((name, each) -> all.put(name, each.settings(scope)));
    return all;
  }

  private List<Association> tree() {
    Map<String, SlurmRecord> accounts = new HashMap<>();
    associations.stream()
        .filter(row -> row.text("User").isEmpty())
        .forEach(row -> accounts.put(lower(row, "Account"), row));
    List<Association> tree = new ArrayList<>();
    for (SlurmRecord row : associations) {
      boolean user = !row.text("User").isEmpty();
      Set<String> passed = new HashSet<>();
      for (SlurmRecord at = row; at != null; at = accounts.get(above(at))) {
        if (!passed.add(above(at))) {
          throw row.error("the accounts above it form a circle. Export the file again");
        }
      }
      Map<String, String> values = row.settings(Scope.ASSOCIATION);
      SlurmRecord parent = accounts.get(above(row));
      if (parent != null) {
        // sacctmgr repeats what is inherited, which would hide a change to the account.
        Map<String, String> inherited = parent.settings(Scope.ASSOCIATION);
        SlurmKey.INHERITED.forEach(key -> values.remove(key.key(), key.in(inherited)));
      }
      tree.add(
          new Association(
              lower(row, "Account"),
              user ? "" : above(row),
              row.text("User"),
              row.text("Partition"),
              values));
    }
    return tree;
  }

  /** The account right above an association; empty for the root. */
  private static String above(SlurmRecord row) {
    if (!row.text("User").isEmpty()) {
      return lower(row, "Account");
    }
    return lower(row, "Account").equals(SlurmSite.ROOT)
        ? ""
        : StringUtils.defaultIfEmpty(lower(row, "ParentName", "ParName"), SlurmSite.ROOT);
  }

  /** Slurm keeps the names of accounts and QOS in small letters. */
  static String lower(SlurmRecord row, String... names) {
    return row.text(names).toLowerCase(Locale.ROOT);
  }
}
