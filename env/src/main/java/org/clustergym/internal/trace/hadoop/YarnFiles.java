package org.clustergym.internal.trace.hadoop;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.commons.io.FilenameUtils;
import org.clustergym.InputException;
import org.clustergym.internal.io.JsonObject;
import org.clustergym.internal.io.Text;
import org.clustergym.internal.trace.PartFiles;
import org.clustergym.internal.util.Progress;
import org.clustergym.internal.util.Rng;
import org.clustergym.trace.TraceFormat;
import org.clustergym.trace.TraceSink;

/**
 * A YARN workload file, or a folder of them with a topology and scheduler files. Files are told
 * apart by what they hold, since people name them freely.
 */
public record YarnFiles(String name, Function<TraceSink, YarnJobs> format) implements TraceFormat {
  public static final YarnFiles SLS = new YarnFiles("yarn-sls", SlsJobs::new);
  public static final YarnFiles RUMEN = new YarnFiles("yarn-rumen", RumenJobs::new);

  private enum Kind {
    SPEC,
    TOPOLOGY,
    SCHEDULER,
    SETTINGS,
    JOBS,
    OTHER
  }

  @Override
  public void read(Path path, TraceSink sink) {
    Progress progress = sink.progress();
    YarnJobs reader = format.apply(sink);
    Map<Kind, List<Path>> files = new EnumMap<>(Kind.class);
    List<Path> all = Files.isDirectory(path) ? PartFiles.children(path) : List.of(path);
    for (Path file : all) {
      String name = file.getFileName().toString().toLowerCase(Locale.ROOT);
      Kind kind =
          name.endsWith(".xml")
              ? kindOf(Text.read(file))
              : file.equals(path) || name.matches("[^.].*\\.(json|trace)(\\.gz)?")
                  ? scan(file, reader)
                  : Kind.OTHER;
      files.computeIfAbsent(kind, unused -> new ArrayList<>()).add(file);
      progress.update("Reading", all.indexOf(file) + 1L, all.size());
    }
    files.getOrDefault(Kind.OTHER, List.of()).forEach(file -> sink.skipped("file_of_another_kind"));
    files
        .getOrDefault(Kind.JOBS, List.of())
        .forEach(file -> JsonObject.forEach(file, reader::read));
    List<Path> specs = files.getOrDefault(Kind.SPEC, List.of());
    if (reader.jobs.isEmpty() && specs.size() > 1) {
      throw new InputException(specs + " are each a synthetic-load spec. Keep one in the folder");
    }
    if (reader.jobs.isEmpty() && !specs.isEmpty()) {
      generate(new LoadSpec(Text.read(specs.get(0))), reader);
    }
    if (reader.jobs.isEmpty()) {
      throw new InputException(
          path
              + ":1: found no jobs. yarn-sls reads objects with job.tasks, or a synthetic-load spec; yarn-rumen reads objects with mapTasks");
    }
    reader.jobs.sort(Comparator.comparingLong(YarnJob::submitMicros));
    List<Path> topologies = files.getOrDefault(Kind.TOPOLOGY, List.of());
    List<Host> hosts =
        topologies.size() == 1
            ? Host.topology(Text.read(topologies.get(0)))
            : reader.hosts.isEmpty() ? named(reader.jobs) : reader.hosts;
    List<Text> settings =
        files.getOrDefault(Kind.SETTINGS, List.of()).stream().map(Text::read).toList();
    List<Text> schedulers =
        files.getOrDefault(Kind.SCHEDULER, List.of()).stream().map(Text::read).toList();
    check(settings, schedulers, hosts);
    sink.document(
        new YarnTrace(
            reader.jobs,
            hosts,
            portable(schedulers),
            portable(settings),
            topologies.size() > 1
                ? topologies.stream().map(file -> file.getFileName().toString()).toList()
                : List.of(),
            reader.unmodelled.places()),
        Map.of(
            YarnTrace.ROWS,
            (long) reader.jobs.size(),
            "yarn_containers",
            reader.jobs.stream().mapToLong(job -> job.containers() - 1).sum()));
  }

  /**
   * Reads the XML files now, so that a fault in them stops the import. Alternatives are read once
   * one is chosen.
   */
  private static void check(List<Text> settings, List<Text> schedulers, List<Host> hosts) {
    if (schedulers.size() <= 1
        && settings.stream().map(ClusterFiles::roleOf).distinct().count() == settings.size()) {
      ClusterFiles files = new ClusterFiles(settings, schedulers.stream().findFirst());
      files.scheduler(
          files
              .types()
              .with(files.node().keySet())
              .with(
                  hosts.stream()
                      .flatMap(host -> host.resources().keySet().stream())
                      .distinct()
                      .toList()));
    }
  }

  private static Kind kindOf(Text xml) {
    return switch (ClusterFiles.roleOf(xml)) {
      case SCHEDULER -> Kind.SCHEDULER;
      case RESOURCE_TYPES, SITE -> Kind.SETTINGS;
      case OTHER -> Kind.OTHER;
    };
  }

  /**
   * Tells what a JSON file is, and counts its containers, so that too many are refused before any
   * is kept.
   */
  private static Kind scan(Path file, YarnJobs reader) {
    List<Kind> kind = new ArrayList<>();
    JsonObject.forEach(
        file,
        object -> {
          if (kind.isEmpty()) {
            kind.add(
                reader.begins(object)
                    ? Kind.JOBS
                    : object.has("workloads")
                        ? Kind.SPEC
                        : object.has("nodes") ? Kind.TOPOLOGY : Kind.OTHER);
          }
          if (kind.get(0) == Kind.JOBS) {
            reader.count(object);
          }
        });
    return kind.isEmpty() ? Kind.OTHER : kind.get(0);
  }

  /** As SLS does, gives each map one random host. */
  private static void generate(LoadSpec spec, YarnJobs into) {
    spec.requireLikelyToFit(1);
    List<Host> hosts = spec.hosts(0);
    Function<Rng, List<String>> inputs =
        rng -> List.of(hosts.get(rng.nextInt(hosts.size())).path());
    spec.requireToFit(spec.seed(), 1, inputs);
    into.hosts = hosts;
    into.jobs.addAll(spec.generate(new Rng(spec.seed()), 1, inputs));
    spec.unmodelled().places().forEach(into.unmodelled::add);
  }

  private static List<Host> named(List<YarnJob> jobs) {
    Map<String, Host> hosts = new TreeMap<>();
    jobs.stream()
        .flatMap(job -> job.groups().stream())
        .flatMap(group -> group.containers().stream())
        .flatMap(container -> container.hosts().stream())
        .distinct()
        .map(Host::at)
        .forEach(host -> hosts.putIfAbsent(host.name(), host));
    return List.copyOf(hosts.values());
  }

  /** Without its folder and line ends, which must not change the fingerprint. */
  private static List<Text> portable(List<Text> files) {
    return files.stream()
        .map(text -> new Text(FilenameUtils.getName(text.name()), text.content().replace("\r", "")))
        .toList();
  }
}
