package org.clustergym.internal.trace.batch;

import static org.clustergym.internal.trace.batch.SlurmKey.Scope.ASSOCIATION;
import static org.clustergym.internal.trace.batch.SlurmKey.Scope.CONFIG;
import static org.clustergym.internal.trace.batch.SlurmKey.Scope.PARTITION;
import static org.clustergym.internal.trace.batch.SlurmKey.Scope.QOS;
import static org.clustergym.internal.trace.batch.SlurmKey.Scope.SCHEDULER;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.clustergym.InputException;
import org.clustergym.internal.io.CsvColumns;
import org.clustergym.internal.trace.batch.SlurmValues.Form;

/** Each setting of Slurm's that a replay follows, with its names and Slurm's default. */
public enum SlurmKey {
  PRIORITY_TYPE("PriorityType", Form.PRIORITY_PLUGIN, "priority/multifactor", CONFIG),
  WEIGHT_AGE("PriorityWeightAge", Form.COUNT, "0", CONFIG),
  WEIGHT_ASSOCIATION("PriorityWeightAssoc", Form.COUNT, "0", CONFIG),
  WEIGHT_FAIR_SHARE("PriorityWeightFairshare", Form.COUNT, "0", CONFIG),
  WEIGHT_SIZE("PriorityWeightJobSize", Form.COUNT, "0", CONFIG),
  WEIGHT_PARTITION("PriorityWeightPartition", Form.COUNT, "0", CONFIG),
  WEIGHT_QOS("PriorityWeightQOS", Form.COUNT, "0", CONFIG),
  WEIGHT_TRES("PriorityWeightTRES", Form.WEIGHTS, "", CONFIG),
  MAX_AGE("PriorityMaxAge", Form.TIME, "7-00:00:00", CONFIG),
  HALF_LIFE("PriorityDecayHalfLife", Form.TIME, "7-00:00:00", CONFIG),
  CALC_PERIOD("PriorityCalcPeriod", Form.TIME, "00:05:00", CONFIG),
  FAVOR_SMALL("PriorityFavorSmall", Form.YES_OR_NO, "NO", CONFIG),
  PRIORITY_FLAGS("PriorityFlags", Form.WORDS, "", CONFIG),
  DAMPENING("FairShareDampeningFactor", Form.POSITIVE, "1", CONFIG),
  SCHEDULER_TYPE("SchedulerType", Form.SCHEDULER_PLUGIN, "sched/backfill", CONFIG),
  /** Slurm's default is none. A configuration that is read always says, and this is for no such. */
  ENFORCE("AccountingStorageEnforce", Form.WORDS, "LIMITS", CONFIG),

  BACKFILL_INTERVAL("bf_interval", Form.POSITIVE, "30", SCHEDULER),
  BACKFILL_WINDOW("bf_window", Form.POSITIVE, "1440", SCHEDULER),
  BACKFILL_RESOLUTION("bf_resolution", Form.POSITIVE, "60", SCHEDULER),
  BACKFILL_DEPTH("bf_max_job_test", Form.POSITIVE, "500", SCHEDULER),
  BACKFILL_PER_USER("bf_max_job_user", Form.COUNT, "0", SCHEDULER),
  BACKFILL_PER_PARTITION("bf_max_job_part", Form.COUNT, "0", SCHEDULER),
  BACKFILL_PER_ARRAY("bf_max_job_array_resv", Form.COUNT, "20", SCHEDULER),

  TIER("PriorityTier", Form.COUNT, "1", PARTITION),
  JOB_FACTOR("PriorityJobFactor", Form.COUNT, "1", PARTITION),
  PARTITION_QOS("QOS", Form.NAME, "", PARTITION),
  MAX_TIME("MaxTime", Form.TIME, "", PARTITION),
  MAX_NODES("MaxNodes", Form.COUNT, "", PARTITION),
  BILLING_WEIGHTS("TRESBillingWeights", Form.WEIGHTS, "", PARTITION),

  PRIORITY("Priority", Form.COUNT, "0", QOS, ASSOCIATION),
  GROUP_TRES("GrpTRES", Form.TRES, "", QOS, ASSOCIATION),
  GROUP_JOBS("GrpJobs", Form.COUNT, "", QOS, ASSOCIATION),
  JOB_TRES("MaxTRES MaxTRESPerJob", Form.TRES, "", QOS, ASSOCIATION),
  NODE_TRES("MaxTRESPerNode", Form.TRES, "", QOS, ASSOCIATION),
  JOB_TIME("MaxWall MaxWallDurationPerJob", Form.TIME, "", QOS, ASSOCIATION),

  USAGE_FACTOR("UsageFactor", Form.NUMBER, "1", QOS),
  QOS_FLAGS("Flags", Form.WORDS, "", QOS),
  USER_TRES("MaxTRESPU MaxTRESPerUser", Form.TRES, "", QOS),
  USER_JOBS("MaxJobsPU MaxJobsPerUser", Form.COUNT, "", QOS),
  ACCOUNT_TRES("MaxTRESPA MaxTRESPerAccount", Form.TRES, "", QOS),
  ACCOUNT_JOBS("MaxJobsPA MaxJobsPerAccount", Form.COUNT, "", QOS),

  SHARE("Fairshare Share", Form.SHARE, "1", ASSOCIATION),
  JOBS("MaxJobs", Form.COUNT, "", ASSOCIATION),
  DEFAULT_QOS("DefaultQOS DefQOS", Form.NAME, "", ASSOCIATION);

  /** Where a setting stands. Those of the scheduler are the items of SchedulerParameters. */
  public enum Scope {
    CONFIG,
    SCHEDULER,
    PARTITION,
    QOS,
    ASSOCIATION
  }

  /** What an association takes from the nearest account above it, unless it has its own. */
  public static final List<SlurmKey> INHERITED =
      List.of(PRIORITY, JOBS, JOB_TRES, NODE_TRES, JOB_TIME, DEFAULT_QOS);

  /** The limits of a QOS or an association. */
  public static final List<SlurmKey> LIMITS =
      List.of(
          GROUP_TRES,
          GROUP_JOBS,
          JOB_TRES,
          NODE_TRES,
          JOB_TIME,
          USER_TRES,
          USER_JOBS,
          ACCOUNT_TRES,
          ACCOUNT_JOBS,
          JOBS);

  static final String SCHEDULER_PARAMETERS = "SchedulerParameters";

  private final String key;

  @SuppressWarnings("ImmutableEnumChecker") // Unmodifiable, as is the next.
  private final List<String> spellings;

  @SuppressWarnings("ImmutableEnumChecker")
  private final List<Scope> scopes;

  private final Form form;
  private final String byDefault;

  SlurmKey(String names, Form form, String byDefault, Scope... scopes) {
    key = StringUtils.substringBefore(names, ' ');
    spellings = Stream.of(StringUtils.split(names)).map(CsvColumns::key).toList();
    this.form = form;
    this.byDefault = byDefault;
    this.scopes = List.of(scopes);
  }

  static List<SlurmKey> of(Scope scope) {
    return Stream.of(values()).filter(each -> each.scopes.contains(scope)).toList();
  }

  /** By any of its names, in any letter case. */
  static Optional<SlurmKey> named(Scope scope, String name) {
    String spelling = CsvColumns.key(name);
    return Stream.of(values())
        .filter(each -> each.scopes.contains(scope) && each.spellings.contains(spelling))
        .findFirst();
  }

  /** Its usual name. */
  public String key() {
    return key;
  }

  Form form() {
    return form;
  }

  /** Its value among some settings; empty for no limit. */
  public String in(Map<String, String> values) {
    return values.getOrDefault(key, byDefault);
  }

  /** A whole number that has a default. */
  public long count(Map<String, String> values) {
    return Long.parseLong(in(values));
  }

  /** Takes a value as Slurm prints or reads it. Values that mean the same are kept alike. */
  void put(Map<String, String> values, String text) {
    String value;
    try {
      value = form.plain(text.strip());
    } catch (InputException e) {
      throw new InputException(key + ": " + e.getMessage(), e);
    }
    if (value.equals(byDefault) || (value.isEmpty() && form != Form.WORDS)) {
      values.remove(key);
    } else {
      values.put(key, value);
    }
  }
}
