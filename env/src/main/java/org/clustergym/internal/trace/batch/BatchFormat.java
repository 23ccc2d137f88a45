package org.clustergym.internal.trace.batch;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import org.clustergym.InputException;
import org.clustergym.internal.io.Quantities;
import org.clustergym.internal.trace.CustomCluster;
import org.clustergym.internal.trace.Extent;
import org.clustergym.internal.trace.ImportOptions;
import org.clustergym.internal.trace.MachineDetails;
import org.clustergym.internal.trace.PartFiles;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.trace.TaskDetail;
import org.clustergym.internal.trace.log.MachinesFile;
import org.clustergym.internal.util.Progress;
import org.clustergym.trace.TaskTable;
import org.clustergym.trace.TraceFormat;
import org.clustergym.trace.TraceSink;

/**
 * Imports a batch system's log. The log is read twice: for what its jobs ask for, then into the
 * store.
 *
 * @param fileNames a pattern for the log's name within a folder
 */
public record BatchFormat(
    String name,
    String fileNames,
    List<String> flags,
    BiFunction<Path, ImportOptions, BatchLog> opener)
    implements TraceFormat {
  /** What the import counts the jobs as that take more than one node. */
  public static final String SEVERAL_NODES = "job_split_over_nodes";

  public static final BatchFormat SWF =
      new BatchFormat(
          "swf", ".*\\.swf", ImportOptions.NAME_FLAGS, (file, options) -> new Swf(file));
  public static final BatchFormat SACCT =
      new BatchFormat(
          "sacct",
          "(?!" + SlurmNodes.FILE_NAMES + "|" + SiteFiles.NAMES + ").*",
          ImportOptions.NAME_AND_TIME_FLAGS,
          Sacct::new);

  /** A cluster, and the jobs' own name for each of its resources. */
  private record Matched(CustomCluster cluster, List<String> sources, MachineDetails details) {}

  @Override
  public void read(Path path, TraceSink sink) {
    Progress progress = sink.progress();
    Path file = Files.isDirectory(path) ? logIn(path) : path;
    BatchLog log = opener.apply(file, sink.options());
    Demand demand = new Demand(sink.options());
    log.scan(
        job -> {
          if (job.durationMicros() != BatchJob.UNRUN) {
            demand.add(job);
          }
          progress.update("Checking jobs", job.line(), -1);
        },
        reason -> {},
        rule -> {});
    if (demand.widest == 0) {
      throw new InputException(file + ":1: found no job that ran. Check that it is the right file");
    }
    Path folder = requireNonNull(file.toAbsolutePath().getParent());
    Optional<MachinesFile> own =
        PartFiles.optionalCsv(folder, "machines").map(found -> new MachinesFile(found, sink));
    Optional<SlurmImport> slurm =
        log.survey().map(survey -> new SlurmImport(folder, survey, own.isEmpty(), sink));
    if (slurm.isPresent() && !slurm.get().schedulesMemory()) {
      demand.extents.remove(BatchJob.MEMORY);
    }
    Optional<MachinesFile> beside =
        own.or(() -> slurm.flatMap(site -> site.machines(demand.withoutGpuModels())));
    Matched matched =
        beside.isPresent() ? listed(beside.get(), file, log, demand) : declared(file, log, demand);
    MachineDetails machines =
        slurm.map(site -> site.withPartitions(matched.details)).orElse(matched.details);
    NodeShares shares =
        new NodeShares(
            matched.cluster,
            machines,
            matched.sources,
            resource -> slurm.map(site -> site.keptForSystem(resource)).orElse(BigDecimal.ZERO));
    TaskTable table = new TaskTable(file, matched.cluster, machines, sink);
    log.scan(
        job -> {
          long[] detail = detail(job, sink);
          if (job.durationMicros() == BatchJob.UNRUN && slurm.isEmpty()) {
            sink.row(Table.UNRUN_JOBS, detail);
            return;
          }
          NodeShares.Share share = shares.of(slurm.map(site -> site.asAsked(job)).orElse(job));
          detail[TaskDetail.NODES] = share.nodes();
          detail[TaskDetail.BY_CPU] = share.byCpu();
          slurm.ifPresent(site -> site.add(job, detail, share));
          if (job.durationMicros() == BatchJob.UNRUN) {
            return;
          }
          table.claimId(job.id(), job.line());
          table.add(
              job.arrivalMicros(), job.durationMicros(), 0, job.name(), share.largest(), detail);
          if (share.nodes() > 1) {
            sink.irregular(SEVERAL_NODES);
          }
          if (beside.isEmpty() && job.total(BatchJob.MEMORY).signum() > 0) {
            sink.irregular("memory_not_simulated");
          }
          if (slurm.isPresent()
              && List.of().equals(machines.groups().get(job.facts().partition()))) {
            sink.irregular("partition_has_no_listed_node");
          }
          progress.update("Reading jobs", job.line(), -1);
        },
        sink::skipped,
        sink::irregular);
    table.finish(log.ifRepeated());
    sink.epoch(log.epochSeconds());
    slurm.ifPresent(site -> site.finish(matched.cluster, machines));
  }

  private static long[] detail(BatchJob job, TraceSink sink) {
    BatchJob.Facts facts = job.facts();
    long[] detail = TaskDetail.of(facts.id());
    detail[Table.TIME] = job.arrivalMicros();
    detail[TaskDetail.ESTIMATE] = facts.estimateMicros();
    detail[TaskDetail.USER] = sink.symbol(facts.user());
    detail[TaskDetail.GROUP] = sink.symbol(facts.partition());
    detail[TaskDetail.RECORDED_WAIT] = facts.waitMicros();
    detail[TaskDetail.PROCESSORS] = facts.processors();
    return detail;
  }

  /** An amount of a node's resource, in Slurm's units. */
  public static BigDecimal nodeAmount(String resource, String text) {
    return resource.equals(BatchJob.MEMORY) ? SacctRow.nodeMemory(text) : Quantities.amount(text);
  }

  private Path logIn(Path folder) {
    List<Path> logs =
        PartFiles.children(folder).stream()
            .filter(
                file ->
                    file.getFileName()
                        .toString()
                        .matches("(?i)(?!machines\\.|\\.)" + fileNames + "(\\.gz)?"))
            .toList();
    if (logs.size() != 1) {
      throw new InputException(
          folder + " has " + logs.size() + " files that could be the log. Give the log itself");
    }
    return logs.get(0);
  }

  private static Matched listed(MachinesFile machines, Path file, BatchLog log, Demand demand) {
    List<String> own = List.copyOf(demand.extents.keySet());
    List<String> names = own.stream().map(demand::renamed).toList();
    List<String> asked = List.copyOf(demand.largest().keySet());
    for (String name : asked) {
      if (names.indexOf(name) != names.lastIndexOf(name)) {
        throw new InputException(
            "--map makes two of the jobs' resources " + name + ". Map each to a name of its own");
      }
    }
    machines.requireColumns(file, asked);
    List<String> resources = machines.resourcesAmong(names);
    List<String> sources =
        resources.stream().map(name -> own.get(MachinesFile.indexOf(name, names))).toList();
    CustomCluster cluster =
        machines.cluster(
            resources,
            sources.stream().map(demand::extent).toList(),
            (name, text) ->
                sources.get(resources.indexOf(name)).equals(BatchJob.MEMORY)
                    ? log.machineMemory(text)
                    : Quantities.amount(text));
    int gpu = sources.indexOf(BatchJob.GPU);
    if (log.hidesGpus() && gpu >= 0 && cluster.largest(gpu) > 0) {
      throw new InputException(
          file
              + ":1: the machines have GPUs, and no column of the log could show a job's. Add AllocTRES to sacct's --format, or simulate without GPUs by adding --ignore gpu");
    }
    return new Matched(cluster, sources, machines.details());
  }

  /** A header gives only processors, so they are all that is simulated. */
  private static Matched declared(Path file, BatchLog log, Demand demand) {
    if (log.declaredNodes().isEmpty()) {
      throw MachinesFile.absent(file, demand.largest(), demand.widest);
    }
    if (!demand.renamed(BatchJob.CPU).equals(BatchJob.CPU)) {
      throw new InputException(
          file
              + ": its header gives only cpu, which cannot be mapped or ignored. Leave that flag out");
    }
    List<String> cpu = List.of(BatchJob.CPU);
    List<List<BigDecimal>> machines =
        log.declaredNodes().stream()
            .map(processors -> List.of(BigDecimal.valueOf(processors)))
            .toList();
    return new Matched(
        CustomCluster.of(cpu, machines, List.of(demand.extent(BatchJob.CPU))),
        cpu,
        MachineDetails.NONE);
  }

  /** What the jobs ask for on one node. */
  private static final class Demand {
    final Map<String, Extent> extents = new TreeMap<>();
    int widest;
    private final ImportOptions options;

    Demand(ImportOptions options) {
      this.options = options;
      ImportOptions.USUAL_RESOURCES.forEach(this::extent);
    }

    void add(BatchJob job) {
      int nodes = Math.max(1, job.nodes());
      widest = Math.max(widest, nodes);
      job.totals()
          .forEach(
              (resource, total) ->
                  extent(resource)
                      .add(total, total.divide(BigDecimal.valueOf(nodes), 0, RoundingMode.UP)));
    }

    Extent extent(String resource) {
      return extents.computeIfAbsent(resource, unused -> new Extent());
    }

    /** As the user's flags have it. Slurm's own names, mem and gres/gpu, may be ignored too. */
    String renamed(String resource) {
      String slurms = resource.equals(BatchJob.MEMORY) ? "mem" : "gres/" + resource;
      boolean ignored =
          options.renamed(slurms).isEmpty()
              || (BatchJob.isGpuModel(resource) && renamed(BatchJob.GPU).isEmpty());
      return ignored ? "" : options.renamed(resource);
    }

    /** The resources that are not ignored. A model of GPU is one only if the machines have it. */
    Set<String> withoutGpuModels() {
      return extents.keySet().stream()
          .filter(name -> !BatchJob.isGpuModel(name) && !renamed(name).isEmpty())
          .collect(Collectors.toSet());
    }

    /** By the new name, for each resource that some job asks for and that is not ignored. */
    Map<String, BigDecimal> largest() {
      Map<String, BigDecimal> largest = new LinkedHashMap<>();
      extents.forEach(
          (resource, extent) -> {
            if (extent.largest().signum() > 0 && withoutGpuModels().contains(resource)) {
              largest.put(renamed(resource), extent.largest());
            }
          });
      return largest;
    }
  }
}
