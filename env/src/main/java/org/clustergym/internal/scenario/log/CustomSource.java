package org.clustergym.internal.scenario.log;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.clustergym.InputException;
import org.clustergym.env.ClusterState;
import org.clustergym.internal.core.Unplaceable;
import org.clustergym.internal.placement.ClusterStateSampler;
import org.clustergym.internal.placement.PlacementSource;
import org.clustergym.internal.placement.WorkloadSampler;
import org.clustergym.internal.placement.energy.Power;
import org.clustergym.internal.placement.state.Resource;
import org.clustergym.internal.placement.state.Workload;
import org.clustergym.internal.scenario.LogCluster;
import org.clustergym.internal.scenario.LogSource;
import org.clustergym.internal.scenario.ReplaySource;
import org.clustergym.internal.scenario.TimeSplit;
import org.clustergym.internal.store.Home;
import org.clustergym.internal.store.TraceStore;
import org.clustergym.internal.trace.CustomCluster;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.trace.batch.BatchFormat;
import org.clustergym.internal.trace.batch.SlurmSite;
import org.clustergym.internal.trace.kubernetes.KubernetesFormat;
import org.clustergym.internal.trace.log.Attributes;
import org.clustergym.scenario.Columns;
import org.clustergym.scenario.Dynamics;
import org.clustergym.scenario.Settings;
import org.jspecify.annotations.Nullable;

/**
 * A user's own log. An episode starts with empty machines, and lasts until every task has started.
 */
final class CustomSource implements PlacementSource, ClusterState.Reader, LogSource, ReplaySource {
  static final long TIME_SCALE_MICROS = 4 * 3600 * Table.MICROS_PER_SECOND;

  private final Settings config;
  private final TraceStore store;
  private final SlurmSite site;
  private final LogCluster machines;
  private final CustomCluster cluster;
  private final Room room;
  private final @Nullable PodLog pods;
  private final Optional<Attributes> attributes;

  CustomSource(Settings config) {
    this.config = config;
    store = TraceStore.open(Home.standard(), config.text("workload.trace")).requiring(Table.TASKS);
    site = store.attachment(SlurmSite.ATTACHMENT, SlurmSite.class).orElse(SlurmSite.UNKNOWN);
    requireWholeJobs();
    requireNoLimits();
    machines = new LogCluster(store, config);
    cluster = machines.listed();
    room = new Room(machines, config);
    pods = PodLog.of(store, room).orElse(null);
    attributes = store.attachment(Attributes.LABEL, Attributes.class);
    if (!Unplaceable.isDropped(config)) {
      requireAllPlaceable();
    }
  }

  /** Placed one by one, half of such a job would start, and count as a job that did not wait. */
  private void requireWholeJobs() {
    long wide = store.manifest().irregular().getOrDefault(BatchFormat.SEVERAL_NODES, 0L);
    if (wide > 0) {
      throw new InputException(
          "%,d of the log's jobs need several nodes at once, and Custom-v0 gives each task one machine. %s: clustergym evaluate Batch-v0 --set 'workload.trace=%s' --policy fcfs"
              .formatted(
                  wide,
                  store.hasDetails() ? "Run" : "Import the log again with --replace, and run",
                  store.name()));
    }
  }

  private void requireNoLimits() {
    if (site.hasLimits()) {
      throw new InputException(
          "the site of '%s' has limits, which only Batch-v0 obeys. Run: clustergym evaluate Batch-v0 --set 'workload.trace=%1$s' --policy site, or import the log without qos.txt and assoc.txt"
              .formatted(store.name()));
    }
  }

  private void requireAllPlaceable() {
    LogTasks reader = new LogTasks(store, config, room, pods);
    long tasks = store.rows(Table.TASKS);
    long count = 0;
    String first = "";
    for (long i = 0; i < tasks; i++) {
      // A pod that the real cluster never placed either shows no fault of the log.
      if (!reader.isPending(i) && !reader.isPlaceable(i) && count++ == 0) {
        first =
            "the first, number %,d in order of submission, asks for %s, which no machine%s has"
                .formatted(
                    i + 1,
                    machines.inUsersUnits(reader.lastRequest()),
                    room.isConstrained() || pods != null ? " that it may use" : "");
      }
    }
    if (count > 0) {
      throw Unplaceable.refusal(count, tasks, "tasks", first);
    }
  }

  @Override
  public Optional<TimeSplit> range(String split) {
    return Optional.of(TimeSplit.of(config, split, store.rows(Table.TASKS)));
  }

  @Override
  public Power power() {
    return machines.power(Power.of(config));
  }

  @Override
  public List<Resource> resources() {
    return IntStream.range(0, cluster.resources().size())
        .mapToObj(
            i ->
                new Resource(
                    cluster.resources().get(i),
                    Math.max(1, cluster.largest(i)),
                    cluster.decimals().get(i)))
        .toList();
  }

  @Override
  public int maxPriority() {
    return PRIORITIES_SO_FAR;
  }

  @Override
  public Dynamics describe(ClusterState state, Columns columns) {
    if (attributes.isPresent()) {
      throw new InputException(
          "this log has attributes, and a described state has none. Use a store that was imported without --attribute");
    }
    return ClusterStateSampler.of(
        this,
        state,
        columns,
        into -> {
          into.clear(Long.MAX_VALUE / 4);
          into.setOpenEnded(into.horizonMicros(), TIME_SCALE_MICROS);
        });
  }

  @Override
  public String fingerprint() {
    return machines.hasRules() || pods != null || attributes.isPresent()
        ? store.manifest().detailsFingerprint()
        : store.manifest().fingerprint();
  }

  @Override
  public List<String> alterations() {
    return Stream.of(
            machines.changes().stream(),
            LogCluster.describeLoad(config.number("workload.load", 0.01, 100)).stream(),
            Stream.of("the site's drained and reserved nodes take jobs, unlike in Batch-v0")
                .filter(sentence -> !site.outages().isEmpty()),
            ignoredRules())
        .flatMap(sentences -> sentences)
        .toList();
  }

  private boolean isKubernetes() {
    return store.manifest().traceFormat().equals(new KubernetesFormat().name());
  }

  private Stream<String> ignoredRules() {
    return store.manifest().irregular().entrySet().stream()
        .filter(count -> isKubernetes() && count.getKey().startsWith(KubernetesFormat.IGNORED))
        .map(
            count ->
                "the import ignored the rule %s, which %,d of the pods have"
                    .formatted(
                        count
                            .getKey()
                            .substring(KubernetesFormat.IGNORED.length())
                            .replace('_', '-'),
                        count.getValue()));
  }

  @Override
  public List<String> unmodelled() {
    List<String> sentences = ignoredRules().collect(Collectors.toCollection(ArrayList::new));
    long lostSeconds = store.manifest().irregular().getOrDefault(KubernetesFormat.GAP_SECONDS, 0L);
    if (lostSeconds > 0) {
      sentences.add(
          "the recording has gaps of %,d s in all, and lacks the pods that came and went in them"
              .formatted(lostSeconds));
    }
    if (isKubernetes() && pods == null) {
      sentences.add(
          "release 0.2.0 imported this log, without its pending pods or its nodes' history. Import it again with --replace");
    }
    return sentences;
  }

  @Override
  public OptionalLong exportMicros() {
    return pods == null ? OptionalLong.empty() : OptionalLong.of(pods.log.endMicros());
  }

  @Override
  public double presentShare(int machine) {
    return pods == null ? 1 : pods.presentShare(machine);
  }

  @Override
  public LogCluster cluster() {
    return machines;
  }

  @Override
  public String ownPolicy() {
    return isKubernetes() ? "kube-default" : "first-fit";
  }

  @Override
  public boolean playsWhole() {
    return true;
  }

  @Override
  public WorkloadSampler sampler(String split) {
    TimeSplit range = range(split).orElseThrow();
    if (config.micros("episode.horizon_s", 0, Table.MAX_SECONDS) == 0) {
      Workload.requireWithinLimit(
          (double) range.episodeJobs(), "Choose a split of the log, and set episode.jobs");
    }
    return new LogSampler(new LogTasks(store, config, room, pods), range, room, attributes);
  }
}
