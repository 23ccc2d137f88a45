package org.clustergym.internal.scenario.batch;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.clustergym.InputException;
import org.clustergym.internal.core.Unplaceable;
import org.clustergym.internal.scenario.LogCluster;
import org.clustergym.internal.scenario.batch.JobsOfLog.Admission.Verdict;
import org.clustergym.internal.store.Home;
import org.clustergym.internal.store.TraceStore;
import org.clustergym.internal.trace.batch.BatchFormat;
import org.clustergym.internal.trace.batch.SlurmSite;
import org.clustergym.internal.util.LongRows;
import org.clustergym.scenario.Settings;

/** A batch system's log as a scenario's settings play it: its cluster, its site and its jobs. */
final class BatchStore {
  final LogCluster cluster;
  final int processors;
  final JobsOfLog jobs;

  /** Empty where the processors are pooled. */
  final Optional<SiteReplay> site;

  final String fingerprint;
  final long exportMicros;
  final List<String> alterations = new ArrayList<>();
  final List<String> gaps = new ArrayList<>();

  /**
   * @param asked the processors to pool, or 0 for the log's own cluster
   * @param paper whether to read it as RLScheduler does
   */
  BatchStore(Settings config, int asked, boolean paper, Backfill backfill, double load) {
    TraceStore store = open(config.text("workload.trace"));
    boolean swf = store.manifest().traceFormat().equals(BatchFormat.SWF.name());
    boolean pooled = paper || asked > 0 || swf;
    Optional<SlurmSite> attached = store.attachment(SlurmSite.ATTACHMENT, SlurmSite.class);
    SlurmSite exported = attached.orElse(SlurmSite.UNKNOWN);
    fingerprint = store.manifest().detailsFingerprint();
    exportMicros = exported.exportMicros();
    cluster = new LogCluster(store, config, BatchFormat::nodeAmount);
    NodeShapes nodes = new NodeShapes(cluster, exported.outages());
    processors = asked > 0 ? asked : nodes.processors();
    alterations.addAll(cluster.changes());
    alterations.addAll(LogCluster.describeLoad(load));
    LogRows log = new LogRows(store, attached.isPresent(), pooled ? null : nodes);
    UnfinishedRuns.guess(log.rows);
    if (pooled) {
      site = Optional.empty();
      jobs = new JobsOfLog(store, log.rows, row -> judge(log.rows, row), List.of(), paper, load);
      describePool(nodes.processors(), swf, exported);
    } else {
      site =
          Optional.of(new SiteReplay(exported, log.submitters, nodes, cluster, backfill, config));
      SiteAdmission admission = new SiteAdmission(log, nodes, site.get(), store.machineDetails());
      jobs = new JobsOfLog(store, log.rows, admission, nodes.shapes, false, load);
      gaps.addAll(admission.gaps());
      alterations.addAll(admission.unlisted());
      if (!config.text(SiteReplay.CHANGE).isEmpty()) {
        alterations.add("the site has " + config.text(SiteReplay.CHANGE));
      }
    }
    if (!swf && !Unplaceable.isDropped(config)) {
      jobs.requireAllPlaceable();
    }
    if (!jobs.hasEstimates()) {
      alterations.add("the log has no time limits, so each job's estimate is its true run time");
    }
  }

  private static TraceStore open(String name) {
    TraceStore store = TraceStore.open(Home.standard(), name);
    String format = store.manifest().traceFormat();
    if (!List.of(BatchFormat.SWF.name(), BatchFormat.SACCT.name()).contains(format)) {
      throw new InputException(
          "this needs a store from import swf or sacct, and '%s' is of the format %s. Choose another"
              .formatted(name, format));
    }
    if (!store.hasDetails()) {
      throw new InputException(
          "the store '%s' was made by an earlier release, and lacks the jobs' ids, time limits, users and nodes. Import the log again: clustergym import %s PATH --name '%s' --replace"
              .formatted(name, format, name));
    }
    return store;
  }

  private Verdict judge(LongRows rows, int row) {
    if (rows.get(row, LogRows.PROCESSORS) <= processors) {
      return Verdict.RUNS;
    }
    return rows.get(row, LogRows.STATE) == LogRows.PENDING ? Verdict.LEFT_OUT : Verdict.TOO_LARGE;
  }

  private void describePool(int own, boolean swf, SlurmSite exported) {
    if (processors != own) {
      alterations.add(
          "%s %d processors"
              .formatted(processors > own ? "adds" : "removes", Math.abs(processors - own)));
    }
    if (!swf) {
      gaps.add("On pooled processors, the site's nodes, limits and outages are not modelled.");
    }
    if (exported.hasLimits() || !exported.outages().isEmpty()) {
      alterations.add("pooled processors follow none of the site's limits and outages");
    }
  }
}
