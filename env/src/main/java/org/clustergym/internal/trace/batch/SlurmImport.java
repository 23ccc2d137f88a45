package org.clustergym.internal.trace.batch;

import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;
import org.clustergym.internal.trace.CustomCluster;
import org.clustergym.internal.trace.CustomTask;
import org.clustergym.internal.trace.MachineDetails;
import org.clustergym.internal.trace.SlurmJob;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.trace.log.MachinesFile;
import org.clustergym.trace.TraceSink;

/** What an import does for a Slurm log beyond what it does for any batch log. */
final class SlurmImport {
  private final JobSurvey log;
  private final SiteFiles files;
  private final TraceSink sink;

  /** Empty where the cluster is a machines.csv. */
  private final Optional<SlurmNodes> nodes;

  private final List<SlurmNode> listed;
  private final boolean schedulesMemory;
  private final boolean mixesModels;
  private final List<String> gaps = new ArrayList<>();
  private boolean anyUneven;

  /** Made once the log has been surveyed. */
  SlurmImport(Path folder, JobSurvey log, boolean readsNodes, TraceSink sink) {
    this.sink = sink;
    this.log = log;
    files = new SiteFiles(folder, log.clusters);
    nodes = readsNodes ? SlurmNodes.in(folder) : Optional.empty();
    listed = nodes.map(SlurmNodes::all).orElse(List.of());
    String consumed = files.setting("SelectTypeParameters").toUpperCase(Locale.ROOT);
    schedulesMemory =
        consumed.matches(".*CR_(CPU|CORE|SOCKET|MEMORY)(_MEMORY)?\\b.*")
            ? consumed.contains("MEMORY")
            : listed.isEmpty() || !log.memory.showsUnscheduled(listed);
    mixesModels = listed.stream().anyMatch(node -> modelsOf(node).size() > 1);
    if (!schedulesMemory) {
      sink.irregular("memory_not_scheduled");
    }
  }

  boolean schedulesMemory() {
    return schedulesMemory;
  }

  private static List<String> modelsOf(SlurmNode node) {
    return node.amounts.keySet().stream().filter(BatchJob::isGpuModel).toList();
  }

  /** Slurm's list of nodes. {@code asked} are the resources of the jobs, but for GPU models. */
  Optional<MachinesFile> machines(Set<String> asked) {
    Set<String> shared = modelsSharingAPartition();
    long others =
        asked.stream()
            .filter(name -> listed.stream().anyMatch(node -> node.amounts.containsKey(name)))
            .count();
    List<String> used =
        shared.stream()
            .filter(log.gpuModels::containsKey)
            .sorted(Comparator.comparing(model -> -log.gpuModels.getOrDefault(model, 0L)))
            .toList();
    List<String> kept =
        used.stream().limit(Math.max(0, CustomTask.MAX_RESOURCES - others)).toList();
    if (kept.size() < used.size()) {
      gaps.add(
          "A store has no room for more resources, so jobs of %s may take any GPU."
              .formatted(SiteGaps.few(used.subList(kept.size(), used.size()))));
    }
    if (!shared.isEmpty() && log.gpuModels.isEmpty()) {
      gaps.add(
          "A partition has several models of GPU, and the log does not say which a job took. Their names in AccountingStorageTRES would settle it.");
    }
    Predicate<String> isColumn = name -> !BatchJob.isGpuModel(name) || kept.contains(name);
    return nodes.map(each -> each.asMachines(isColumn, sink));
  }

  /** A model that has its partitions to itself needs no resource of its own. */
  private Set<String> modelsSharingAPartition() {
    Map<String, Map<String, BigDecimal>> byPartition = new HashMap<>();
    for (SlurmNode node : listed) {
      for (String partition :
          node.partitions.isEmpty() || log.partitions.isEmpty() ? Set.of("") : node.partitions) {
        Map<String, BigDecimal> totals =
            byPartition.computeIfAbsent(partition, p -> new HashMap<>());
        node.amounts.forEach((name, amount) -> totals.merge(name, amount, BigDecimal::add));
      }
    }
    Set<String> shared = new TreeSet<>();
    for (Map<String, BigDecimal> totals : byPartition.values()) {
      totals.forEach(
          (name, amount) -> {
            if (BatchJob.isGpuModel(name)
                && amount.compareTo(totals.getOrDefault(BatchJob.GPU, amount)) < 0) {
              shared.add(name);
            }
          });
    }
    return shared;
  }

  /** The most that any node keeps of a resource for its system. */
  BigDecimal keptForSystem(String resource) {
    return listed.stream()
        .map(node -> node.amount(resource).subtract(node.usable(resource)))
        .reduce(BigDecimal.ZERO, BigDecimal::max);
  }

  /**
   * The machines with the partitions that only partition.txt gives them. A partition of the log
   * that still has no node gets an empty group, so that its jobs keep off the others' nodes.
   */
  MachineDetails withPartitions(MachineDetails machines) {
    SortedMap<String, List<Integer>> groups = new TreeMap<>(machines.groups());
    Map<String, Integer> positions = new HashMap<>();
    machines.names().forEach(name -> positions.put(name, positions.size()));
    files.partitions.forEach(
        (name, partition) -> {
          String list = partition.text("Nodes");
          Set<String> members =
              new HashSet<>(
                  list.equalsIgnoreCase("ALL")
                      ? machines.names()
                      : partition.parse(list, HostList::expand));
          members.retainAll(positions.keySet());
          if (!members.isEmpty()) {
            groups.putIfAbsent(name, members.stream().map(positions::get).sorted().toList());
          }
        });
    if (!groups.isEmpty()) {
      log.partitions.forEach(partition -> groups.putIfAbsent(partition, List.of()));
    }
    return new MachineDetails(machines.names(), machines.idleWatts(), machines.peakWatts(), groups);
  }

  /** A job that asked for any GPU is not held to the model that it got, if no node mixes them. */
  BatchJob asAsked(BatchJob job) {
    return job.extras().anyGpuModel() && !mixesModels ? job.withoutGpuModels() : job;
  }

  /** Keeps the rest of a job that is in the table of tasks, or the whole of a pending one. */
  void add(BatchJob job, long[] detail, NodeShares.Share share) {
    BatchJob.Extras extras = job.extras();
    boolean pending = extras.state() == BatchJob.State.PENDING;
    long[] row = Table.SLURM_JOBS.blankRow();
    row[Table.TIME] = job.arrivalMicros();
    row[SlurmJob.ACCOUNT] = sink.symbol(extras.account());
    row[SlurmJob.QOS] = sink.symbol(extras.qos());
    row[SlurmJob.RESERVATION] = sink.symbol(extras.reservation());
    row[SlurmJob.RUNNING] = extras.state() == BatchJob.State.RUNNING ? 1 : 0;
    // A pending job is no task, so its request has no other place.
    row[SlurmJob.SHARES] =
        sink.symbol(
            pending && share.listed().isEmpty()
                ? UnevenShares.text(new long[][] {share.largest()})
                : share.listed());
    row[SlurmJob.NODE_LIST] = sink.symbol(extras.nodeList());
    row[SlurmJob.HELD] = extras.heldMicros();
    row[SlurmJob.LEAST_NODES] = log.isFlexible(job) ? extras.askedNodes() : Table.BLANK;
    String id = job.facts().id();
    if (id.contains("_")) {
      row[SlurmJob.ARRAY] = NumberUtils.toLong(StringUtils.substringBefore(id, '_'), Table.BLANK);
      row[SlurmJob.ARRAY_LIMIT] = extras.arrayLimit();
    }
    anyUneven |= !share.listed().isEmpty();
    if (pending) {
      sink.row(Table.PENDING_JOBS, ArrayUtils.addAll(detail, row));
    } else {
      sink.row(Table.SLURM_JOBS, row);
    }
  }

  /** Attaches the site, unless there is nothing to say of it or of its jobs. */
  void finish(CustomCluster cluster, MachineDetails machines) {
    SiteClock clock = new SiteClock(sink.options().zone(), log, files);
    OutageFiles closed = new OutageFiles(machines.names(), cluster, clock, log);
    closed.read(files, listed);
    SlurmSite settings = files.settings();
    gaps.addAll(0, SiteGaps.find(files, settings, closed.outages, log));
    gaps.addAll(closed.gaps);
    if (log.hasExtras
        || anyUneven
        || !closed.outages.isEmpty()
        || !settings.equals(SlurmSite.UNKNOWN)
        || !gaps.equals(SlurmSite.UNKNOWN.gaps())) {
      sink.attach(
          SlurmSite.ATTACHMENT,
          new SlurmSite(
              files.isConfigured(),
              settings.config(),
              settings.partitions(),
              settings.qos(),
              settings.associations(),
              closed.outages,
              gaps,
              files
                  .dated("BOOT_TIME")
                  .map(at -> clock.roughly(at, at.text("BOOT_TIME")))
                  .orElse(0L),
              log.endMicros));
    }
  }
}
