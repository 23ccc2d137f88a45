package org.clustergym.internal.trace.batch;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.clustergym.internal.trace.batch.SlurmSite.Association;

/** Finds what may have made a site's jobs wait, and is missing from its export or from a replay. */
public final class SiteGaps {
  /** The flags of PriorityFlags that a replay follows, or that do not bear on waits. */
  public static final List<String> KNOWN_PRIORITY_FLAGS =
      List.of(
          "CALCULATE_RUNNING",
          "FAIR_TREE",
          "MAX_TRES",
          "NO_FAIR_TREE",
          "NO_NORMAL_ALL",
          "NO_NORMAL_ASSOC",
          "NO_NORMAL_PART",
          "NO_NORMAL_QOS",
          "NO_NORMAL_TRES",
          "SMALL_RELATIVE_TO_TIME");

  private static final List<String> UNMODELLED_PARAMETERS =
      List.of(
          "assoc_limit_stop",
          "bf_job_part_count_reserve",
          "bf_max_job_assoc",
          "bf_max_job_start",
          "bf_max_job_user_part",
          "bf_min_age_reserve",
          "bf_min_prio_reserve",
          "defer",
          "partition_job_depth");

  private static final List<String> UNMODELLED_LIMITS =
      List.of(
          "GrpWall",
          "GrpTRESMins",
          "GrpTRESRunMins",
          "MaxTRESRunMinsPU",
          "MaxTRESRunMinsPA",
          "GrpJobsAccrue",
          "MaxJobsAccrue",
          "MaxJobsAccruePU",
          "MaxJobsAccruePA",
          "UsageThres");

  // Slurm's reasons for a wait, by what a replay needs in order to follow them.
  private static final Pattern NOTHING_MORE =
      Pattern.compile(
          "None|Priority|Resources|Prolog|Cleaning|NonZeroExitCode|RaisedSignal|TimeLimit|OutOfMemory");
  private static final Pattern NOT_ELIGIBLE =
      Pattern.compile("Dependency.*|BeginTime|JobHeld.*|JobArrayTaskLimit|.*requeued.*held.*");
  private static final Pattern CLOSED_NODES =
      Pattern.compile("ReqNodeNotAvail.*|NodeDown|Reservation|Nodes required.*");
  private static final Pattern LIMIT = Pattern.compile("(QOS|Assoc|Max)(?!.*(Min|GrpWall)).*");

  private static final int MAX_NAMED = 5;

  private final SiteFiles files;
  private final SlurmSite site;
  private final JobSurvey log;
  private final List<String> gaps = new ArrayList<>();

  private SiteGaps(SiteFiles files, SlurmSite site, JobSurvey log) {
    this.files = files;
    this.site = site;
    this.log = log;
  }

  static List<String> find(
      SiteFiles files, SlurmSite site, List<SlurmSite.Outage> outages, JobSurvey log) {
    SiteGaps found = new SiteGaps(files, site, log);
    found.missingFiles();
    found.missingColumns();
    found.unmodelledSettings();
    found.reasons(!outages.isEmpty());
    found.jobs(outages);
    return found.gaps;
  }

  static String lacking(List<String> names) {
    return "The export cannot show whether the site has limits or priorities. Saving %s beside the log, and importing it again, would settle it."
        .formatted(String.join(", ", names));
  }

  /** The first few names, and how many more there are. */
  public static String few(Collection<String> names) {
    return names.stream().limit(MAX_NAMED).collect(Collectors.joining(", "))
        + (names.size() > MAX_NAMED ? " and " + (names.size() - MAX_NAMED) + " more" : "");
  }

  private boolean weighs(SlurmKey weight) {
    return weight.count(site.config()) > 0
        && !SlurmKey.PRIORITY_TYPE.in(site.config()).equals("priority/basic");
  }

  private void missingFiles() {
    List<String> missing = new ArrayList<>();
    if (!files.isConfigured()) {
      missing.add("config.txt");
    }
    if (files.qos.isEmpty() && (site.enforcesLimits() || weighs(SlurmKey.WEIGHT_QOS))) {
      missing.add("qos.txt");
    }
    if (files.associations.isEmpty()
        && (site.enforcesLimits()
            || weighs(SlurmKey.WEIGHT_FAIR_SHARE)
            || weighs(SlurmKey.WEIGHT_ASSOCIATION))) {
      missing.add("assoc.txt");
    }
    boolean partitionsMatter =
        (site.enforcesLimits() && files.qos.size() > 1)
            || (log.partitions.size() > 1 && weighs(SlurmKey.WEIGHT_PARTITION));
    if (files.partitions.isEmpty() && partitionsMatter) {
      missing.add("partition.txt");
    }
    if (!missing.isEmpty()) {
      gaps.add(lacking(missing));
    }
  }

  private void missingColumns() {
    Set<String> ofPartitions =
        site.partitions().values().stream()
            .map(SlurmKey.PARTITION_QOS::in)
            .collect(Collectors.toSet());
    if (log.qos.isEmpty()
        && site.qos().keySet().stream().filter(name -> !ofPartitions.contains(name)).count() > 1) {
      gaps.add(
          "The site has several QOS, and the log does not give a job's. QOS in sacct's --format would settle it.");
    }
    List<Association> users =
        site.associations().stream().filter(each -> !each.user().isEmpty()).toList();
    if (!log.showsAccounts
        && users.stream().map(each -> List.of(each.user(), each.account())).distinct().count()
            > users.stream().map(Association::user).distinct().count()) {
      gaps.add(
          "Some users have several accounts, and the log does not give a job's. Account in sacct's --format would settle it.");
    }
    Set<String> withUsers = users.stream().map(Association::account).collect(Collectors.toSet());
    withUsers.add(SlurmSite.ROOT);
    if (files.associations.stream().noneMatch(row -> row.has("ParentName") || row.has("ParName"))
        && site.associations().stream().anyMatch(each -> !withUsers.contains(each.account()))) {
      gaps.add(
          "Some accounts may be above others. ParentName in sacctmgr's format for assoc.txt would settle it.");
    }
  }

  private void unmodelledSettings() {
    Set<String> found = new TreeSet<>();
    if (!StringUtils.equalsAnyIgnoreCase(files.setting("PreemptMode"), "", "OFF")) {
      found.add("preemption (PreemptMode=" + files.setting("PreemptMode") + ")");
    }
    Stream.of("PriorityUsageResetPeriod", "PrioritySiteFactorPlugin", "Include")
        .filter(name -> !StringUtils.equalsAny(files.setting(name), "", "site_factor/none"))
        .forEach(name -> found.add(name + "=" + files.setting(name)));
    SlurmValues.words(SlurmKey.PRIORITY_FLAGS.in(site.config())).stream()
        .filter(flag -> !KNOWN_PRIORITY_FLAGS.contains(flag))
        .forEach(flag -> found.add("PriorityFlags=" + flag));
    UNMODELLED_PARAMETERS.stream()
        .filter(files.schedulerParameters()::containsKey)
        .forEach(found::add);
    Set<String> usedQos = new TreeSet<>(log.qos.isEmpty() ? files.qos.keySet() : log.qos);
    files.partitions.forEach(
        (name, partition) -> {
          if (log.partitions.contains(name)) {
            usedQos.add(SiteFiles.lower(partition, "QOS"));
            Stream.of("OverSubscribe", "ExclusiveUser", "MaxCPUsPerNode", "State")
                .filter(
                    key ->
                        !StringUtils.equalsAnyIgnoreCase(
                            partition.text(key), "", "NO", "EXCLUSIVE", "UP"))
                .forEach(key -> found.add("%s=%s in %s".formatted(key, partition.text(key), name)));
          }
        });
    if (site.enforcesLimits()) {
      Stream.concat(
              usedQos.stream().filter(files.qos::containsKey).map(files.qos::get),
              files.associations.stream())
          .forEach(
              row ->
                  UNMODELLED_LIMITS.stream()
                      .filter(name -> !row.text(name).isEmpty())
                      .forEach(found::add));
    }
    if (!found.isEmpty()) {
      gaps.add("The site has settings that are not modelled: " + String.join("; ", found) + ".");
    }
  }

  private void reasons(boolean anyOutage) {
    Map<String, List<String>> byFix = new TreeMap<>();
    log.reasons.forEach(
        (reason, count) -> {
          String fix;
          if (NOTHING_MORE.matcher(reason).matches()) {
            return;
          } else if (NOT_ELIGIBLE.matcher(reason).matches()) {
            fix = log.showsEligible ? "" : "Eligible in sacct's --format would settle it";
          } else if (CLOSED_NODES.matcher(reason).matches()) {
            fix = anyOutage ? "" : "event.txt and reservation.txt would settle it";
          } else if (LIMIT.matcher(reason).matches()) {
            fix =
                hasLimitFor(reason)
                    ? ""
                    : "The export has no such limit. qos.txt and assoc.txt from that time would settle it";
          } else {
            fix = "That is not modelled";
          }
          if (!fix.isEmpty()) {
            byFix
                .computeIfAbsent(fix, unused -> new ArrayList<>())
                .add("%s (%,d)".formatted(reason, count));
          }
        });
    byFix.forEach(
        (fix, named) ->
            gaps.add("Slurm says that jobs waited for %s. %s.".formatted(few(named), fix)));
  }

  /** Whether the site has a limit of the kind that a reason such as QOSMaxCpuPerUserLimit names. */
  private boolean hasLimitFor(String reason) {
    boolean jobs = reason.contains("Jobs");
    boolean ofAssociation = reason.startsWith("Assoc");
    List<SlurmKey> keys;
    if (reason.contains("Grp")) {
      keys = List.of(jobs ? SlurmKey.GROUP_JOBS : SlurmKey.GROUP_TRES);
    } else if (reason.contains("PerUser")) {
      keys = List.of(jobs ? SlurmKey.USER_JOBS : SlurmKey.USER_TRES);
    } else if (reason.contains("PerAccount")) {
      keys = List.of(jobs ? SlurmKey.ACCOUNT_JOBS : SlurmKey.ACCOUNT_TRES);
    } else {
      keys = jobs ? List.of(SlurmKey.JOBS) : SlurmKey.LIMITS;
    }
    return site.enforcesLimits()
        && (ofAssociation
                ? site.associations().stream().map(Association::values)
                : site.qos().values().stream())
            .anyMatch(values -> keys.stream().anyMatch(key -> !key.in(values).isEmpty()));
  }

  private void jobs(List<SlurmSite.Outage> outages) {
    count(log.preempted, "Preemption is not modelled, and it stopped %s.");
    count(log.heterogeneous, "The parts of heterogeneous jobs start one by one, as %s.");
    count(
        log.pendingOfNoSize,
        "The log does not give the resources of %s still pending. ReqTRES in sacct's --format would settle it.");
    Set<String> unlisted = new TreeSet<>(log.reservations);
    outages.forEach(outage -> unlisted.remove(outage.reservation()));
    if (!unlisted.isEmpty()) {
      gaps.add(
          "Jobs ran in reservations that the export lacks: %s. A reservation.txt from sacctmgr would settle it."
              .formatted(few(unlisted)));
    }
  }

  private void count(long jobs, String sentence) {
    if (jobs > 0) {
      gaps.add(sentence.formatted(jobs(jobs)));
    }
  }

  /** As in "1 job" or "1,200 jobs". */
  public static String jobs(long count) {
    return "%,d job%s".formatted(count, count == 1 ? "" : "s");
  }
}
