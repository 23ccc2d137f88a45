package org.clustergym.internal.scenario.yarn;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.clustergym.InputException;
import org.clustergym.internal.io.JsonObject;
import org.clustergym.internal.io.Text;
import org.clustergym.internal.placement.state.Workload;
import org.clustergym.internal.store.Home;
import org.clustergym.internal.store.TraceStore;
import org.clustergym.internal.trace.hadoop.ClusterFiles;
import org.clustergym.internal.trace.hadoop.Host;
import org.clustergym.internal.trace.hadoop.LoadSpec;
import org.clustergym.internal.trace.hadoop.ResourceTypes;
import org.clustergym.internal.trace.hadoop.SchedulerFile;
import org.clustergym.internal.trace.hadoop.Unmodelled;
import org.clustergym.internal.trace.hadoop.YarnJob;
import org.clustergym.internal.trace.hadoop.YarnTrace;
import org.clustergym.scenario.Settings;

/** A YARN scenario's files, read and put together: a setting wins over a trace's own file. */
final class YarnSetup {
  private static final String NODE = "cluster.node";
  private static final String STANDARD_NODE =
      Settings.packaged("scenarios/YarnQueues-v0.json").text(NODE);

  private record Submitter(String queue, String user) {}

  final Optional<YarnTrace> trace;
  final LoadSpec spec;
  final List<Host> hosts;
  final ResourceTypes types;
  final long[][] capacity;
  final YarnRules rules;

  /** The names of settings and resources to play without. */
  final Set<String> ignored;

  private final Map<Submitter, Integer> leaves = new HashMap<>();
  private final Settings config;
  private final boolean builtIn;

  /** Of what the files say, and of their very text. */
  private final List<String> digests = new ArrayList<>();

  private final List<String> textDigests = new ArrayList<>();

  YarnSetup(Settings config) {
    this.config = config;
    ignored = Unmodelled.names(config.text(Unmodelled.IGNORE));
    trace =
        Optional.of(config.text("workload.trace")).filter(name -> !name.isEmpty()).map(this::open);
    Optional<Text> model = file("workload.model", JsonObject::digest);
    if (model.isPresent() && trace.isPresent()) {
      throw new InputException("workload.trace and workload.model each name a workload. Set one");
    }
    builtIn = trace.isEmpty() && model.isEmpty();
    spec = new LoadSpec(model.orElseGet(() -> Text.packaged("yarn/workload.json")));
    hosts = hosts();
    ClusterFiles files = clusterFiles();
    Map<String, String> node = new TreeMap<>(config.value(NODE, ResourceTypes::byName));
    if (config.text(NODE).equals(STANDARD_NODE)) {
      node.putAll(files.node());
    }
    types = files.types().with(resourceNames(node));
    long[] standard = config.value(NODE, unused -> types.amounts(node, new long[types.size()]));
    capacity =
        hosts.stream()
            .map(host -> types.amounts(host.resources(), standard))
            .toArray(long[][]::new);
    SchedulerFile scheduler =
        builtIn
            ? files.scheduler(types, Text.packaged("yarn/fair-scheduler.xml"))
            : files.scheduler(types);
    place(scheduler);
    rules = YarnRules.of(config, scheduler, types);
    jobs().stream().map(YarnJob::label).distinct().forEach(files::checkLabel);
    trace
        .map(YarnTrace::unmodelled)
        .orElse(spec.unmodelled().places())
        .forEach(files.unmodelled()::add);
    files.unmodelled().refuseUnless(ignored);
    files.requireAgreement(key -> config.number(key, 0, Double.MAX_VALUE), ignored);
  }

  /** The trace's applications, or the largest of each class in the spec. */
  List<YarnJob> jobs() {
    return trace.map(YarnTrace::jobs).orElse(spec.largest());
  }

  /** The position of an application's queue among the leaves. */
  int leafOf(YarnJob job) {
    return requireNonNull(leaves.get(new Submitter(job.queue(), job.user())));
  }

  /** What multiplies the spec's applications on so many nodes. */
  double scale(int nodes) {
    return config.number("workload.load", 0.001, 1000) * nodes / spec.nodes();
  }

  /** Of the trace and the files, but not of where they lie or how they are laid out. */
  String fingerprint() {
    return fingerprint(digests);
  }

  private String fingerprint(List<String> parts) {
    return (trace.isEmpty() ? "synthetic-" : "") + DigestUtils.sha256Hex(parts.toString());
  }

  /** What release 0.1.0 stored for the same files. */
  String textFingerprint() {
    return fingerprint(textDigests);
  }

  private YarnTrace open(String name) {
    TraceStore store = TraceStore.open(Home.standard(), name).requiring(YarnTrace.ROWS);
    YarnTrace document = store.document(YarnTrace.class);
    textDigests.add(store.manifest().fingerprint());
    digests.add(document.holdsLayout() ? document.digest() : store.manifest().fingerprint());
    return document;
  }

  private Optional<Text> file(String key, Function<Text, String> digest) {
    if (config.text(key).isEmpty()) {
      return Optional.empty();
    }
    Text text = Text.read(Path.of(config.text(key)));
    digests.add(key + "=" + digest.apply(text));
    textDigests.add(key + "=" + text.digest());
    return Optional.of(text);
  }

  private ClusterFiles clusterFiles() {
    Optional<Text> resourceTypes =
        xml("yarn.resource_types", stored(ClusterFiles.Role.RESOURCE_TYPES));
    List<Text> settings =
        Stream.concat(
                xml("yarn.site", stored(ClusterFiles.Role.SITE)).stream(), resourceTypes.stream())
            .toList();
    List<Text> schedulers =
        new ClusterFiles(settings, Optional.empty())
            .chooseFrom(trace.map(YarnTrace::scheduler).orElse(List.of()));
    ClusterFiles files = new ClusterFiles(settings, xml("yarn.scheduler", schedulers));
    if (config.text("yarn.scheduler").isEmpty() && config.text("yarn.ordering").isEmpty()) {
      files.checkSchedulerClass();
    }
    return files;
  }

  private List<Text> stored(ClusterFiles.Role role) {
    return trace.stream()
        .flatMap(each -> each.resourceTypes().stream())
        .filter(file -> ClusterFiles.roleOf(file) == role)
        .toList();
  }

  /** The file that a setting names, or else the trace's only one. */
  private Optional<Text> xml(String key, List<Text> stored) {
    Optional<Text> named = file(key, ClusterFiles::digest);
    if (named.isEmpty() && stored.size() > 1) {
      throw alternatives(key, stored.stream().map(Text::name).toList());
    }
    return named.or(() -> stored.stream().findFirst());
  }

  private InputException alternatives(String key, List<String> names) {
    return new InputException(
        "the trace '%s' was imported with %s, which are alternatives. Give the path of one with --set %s=FILE"
            .formatted(config.text("workload.trace"), String.join(" and ", names), key));
  }

  /** Any other number of machines than the listed one repeats or cuts the list. */
  private List<Host> hosts() {
    int wanted = config.integer("cluster.machines", 0, Workload.MAX_MACHINES);
    List<Host> listed =
        file("cluster.topology", JsonObject::digest)
            .map(Host::topology)
            .orElseGet(this::storedHosts);
    if (trace.isEmpty()) {
      spec.requireLikelyToFit(
          scale(wanted > 0 ? wanted : listed.isEmpty() ? spec.nodes() : listed.size()));
    } else if (listed.isEmpty() && wanted == 0) {
      throw new InputException(
          "the trace '"
              + config.text("workload.trace")
              + "' names no nodes. Give their number with --set cluster.machines=N (cluster.node sizes them),"
              + " or --set cluster.topology=FILE with a file like this:"
              + " {\"rack\": \"r1\", \"nodes\": [{\"node\": \"n1\", \"memory-mb\": 10240, \"vcores\": 10}]}");
    }
    if (listed.isEmpty()) {
      return spec.hosts(wanted);
    }
    return IntStream.range(0, wanted == 0 ? listed.size() : wanted)
        .mapToObj(
            i -> {
              Host host = listed.get(i % listed.size());
              return i < listed.size()
                  ? host
                  : new Host(
                      host.name() + "#" + i,
                      host.rack(),
                      host.resources(),
                      host.labels(),
                      host.exclusive());
            })
        .toList();
  }

  private List<Host> storedHosts() {
    List<String> topologies = trace.map(YarnTrace::topologies).orElse(List.of());
    if (!topologies.isEmpty()) {
      throw alternatives("cluster.topology", topologies);
    }
    return trace.map(YarnTrace::hosts).orElse(List.of());
  }

  private Set<String> resourceNames(Map<String, String> node) {
    Set<String> names = new TreeSet<>();
    jobs().forEach(job -> job.groups().forEach(group -> names.addAll(group.request().keySet())));
    // Playing without a resource makes it another workload.
    for (String name : names.stream().filter(ignored::contains).toList()) {
      names.remove(name);
      digests.add("without " + name);
      textDigests.add("without " + name);
    }
    names.addAll(node.keySet());
    hosts.forEach(host -> names.addAll(host.resources().keySet()));
    return names;
  }

  /** The built-in workload knows no user's queues, so it takes them in turn. */
  private void place(SchedulerFile scheduler) {
    Map<Submitter, String> paths = new HashMap<>();
    List<String> declared = scheduler.declaredLeaves();
    for (YarnJob job : jobs()) {
      paths.computeIfAbsent(
          new Submitter(job.queue(), job.user()),
          unused ->
              !builtIn
                  ? scheduler.place(job.queue(), job.user())
                  : declared.isEmpty()
                      ? scheduler.place("root.default", job.user())
                      : scheduler
                          .declared(job.queue())
                          .orElse(
                              declared.get(spec.queues().indexOf(job.queue()) % declared.size())));
    }
    Map<String, Integer> positions = new HashMap<>();
    scheduler.root().leaves().forEach(leaf -> positions.put(leaf.path(), positions.size()));
    paths.forEach((submitter, path) -> leaves.put(submitter, requireNonNull(positions.get(path))));
  }
}
