package org.clustergym.internal.trace.batch;

import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.commons.lang3.StringUtils;

/** What a Slurm log's jobs show of their site, gathered in the first reading. */
final class JobSurvey {
  final Set<String> clusters = new HashSet<>();
  final Set<String> partitions = new TreeSet<>();
  final Set<String> qos = new TreeSet<>();
  final Set<String> reservations = new TreeSet<>();

  /** How many jobs have each. */
  final Map<String, Long> reasons = new TreeMap<>();

  final Map<String, Long> gpuModels = new TreeMap<>();

  final MemoryEvidence memory = new MemoryEvidence();

  /** The requests that Slurm has spread over more nodes than they asked for, with their users. */
  private final Set<List<Object>> spread = new HashSet<>();

  long startMicros = Long.MAX_VALUE;
  long endMicros;
  long preempted;
  long heterogeneous;
  long pendingOfNoSize;
  boolean showsAccounts;
  boolean showsEligible;
  boolean showsReservations;
  boolean hasLocalDates;

  /** Whether any job has more to it than every batch log gives. */
  boolean hasExtras;

  void add(BatchJob job) {
    BatchJob.Extras extras = job.extras();
    startMicros = Math.min(startMicros, job.arrivalMicros());
    addUnlessEmpty(clusters, extras.cluster());
    addUnlessEmpty(qos, extras.qos());
    addUnlessEmpty(reservations, extras.reservation());
    partitions.addAll(List.of(StringUtils.split(job.facts().partition(), ',')));
    if (!extras.reason().isEmpty()) {
      reasons.merge(extras.reason(), 1L, Long::sum);
    }
    job.totals().keySet().stream()
        .filter(BatchJob::isGpuModel)
        .forEach(model -> gpuModels.merge(model, 1L, Long::sum));
    memory.add(job);
    if (extras.askedNodes() > 0
        && extras.askedNodes() < job.nodes()
        && Set.of(BatchJob.CPU, BatchJob.MEMORY).containsAll(job.totals().keySet())) {
      spread.add(request(job));
    }
    preempted += extras.state() == BatchJob.State.PREEMPTED ? 1 : 0;
    heterogeneous += job.facts().id().contains("+") ? 1 : 0;
    showsAccounts |= !extras.account().isEmpty();
    hasExtras |=
        showsAccounts
            || !spread.isEmpty()
            || !qos.isEmpty()
            || !reservations.isEmpty()
            || extras.state() == BatchJob.State.PENDING;
  }

  private static List<Object> request(BatchJob job) {
    return List.of(job.facts().user(), job.extras().askedNodes(), job.totals());
  }

  /** Whether a job asked for tasks, wherever they are, as with sbatch --ntasks alone. */
  boolean isFlexible(BatchJob job) {
    return !spread.isEmpty() && spread.contains(request(job));
  }

  private static void addUnlessEmpty(Set<String> names, String name) {
    if (!name.isEmpty()) {
      names.add(name);
    }
  }
}
