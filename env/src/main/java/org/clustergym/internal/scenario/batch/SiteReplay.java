package org.clustergym.internal.scenario.batch;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.clustergym.InputException;
import org.clustergym.internal.scenario.LogCluster;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.trace.batch.SiteChange;
import org.clustergym.internal.trace.batch.SiteGaps;
import org.clustergym.internal.trace.batch.SlurmKey;
import org.clustergym.internal.trace.batch.SlurmSite;
import org.clustergym.internal.trace.batch.SlurmSite.Outage;
import org.clustergym.internal.trace.batch.SlurmValues;
import org.clustergym.scenario.Settings;

/** A Slurm log's site under a scenario's settings, with any change applied. */
final class SiteReplay {
  static final String CHANGE = "site.change";
  static final String AS_RECORDED = "site.as_recorded";

  /** Slurm gives a reservation with no end a year. One that outlasts the log so long has none. */
  private static final long ENDLESS_MICROS = 30 * 86_400 * Table.MICROS_PER_SECOND;

  final Site site;

  private final SlurmSite settings;
  private final Function<SlurmSite, SiteRules> rulesOf;
  private final SiteRules own;

  SiteReplay(
      SlurmSite exported,
      List<Submitter> submitters,
      NodeShapes nodes,
      LogCluster cluster,
      Backfill backfill,
      Settings config) {
    Associations associations = new Associations(exported, submitters);
    rulesOf =
        each ->
            Standings.of(
                each,
                submitters,
                associations.numbers,
                nodes,
                cluster.listed(),
                backfill.isSites() ? Backfill.ofSite(each.config()) : backfill);
    own = rulesOf.apply(associations.site);
    String change = config.text(CHANGE);
    settings = change.isEmpty() ? associations.site : changed(associations.site, own, change);
    double load = config.number("workload.load", 0.01, 100);
    site =
        new Site(
            new PoolLayout(
                nodes,
                exported.outages().stream().map(each -> played(each, load)).toList(),
                backfill.oneQueue()),
            change.isEmpty() ? own : rulesOf.apply(settings),
            exported.bootMicros(),
            config.flag(AS_RECORDED) && exported.exportMicros() != Table.BLANK
                ? JobsOfLog.atLoad(exported.exportMicros(), load)
                : Table.BLANK);
  }

  private Outage played(Outage outage, double load) {
    return new Outage(
        outage.reservation(),
        outage.nodes(),
        JobsOfLog.atLoad(outage.fromMicros(), load),
        outage.toMicros() - ENDLESS_MICROS > settings.exportMicros()
            ? Table.NEVER
            : JobsOfLog.atLoad(outage.toMicros(), load));
  }

  /** Refuses a change that is not modelled, or that makes no difference to any job of the log. */
  private SlurmSite changed(SlurmSite from, SiteRules before, String change) {
    SiteChange.Result result = SiteChange.apply(from, change);
    SiteRules after = rulesOf.apply(result.site());
    for (String resource : after.unknownResources()) {
      if (!before.unknownResources().contains(resource)) {
        throw new InputException(
            "'%s' names %s, which is not among the cluster's resources. Name one that is, such as cpu"
                .formatted(change, resource));
      }
    }
    List<String> flags = SlurmValues.words(SlurmKey.PRIORITY_FLAGS.in(from.config()));
    for (String flag : SlurmValues.words(SlurmKey.PRIORITY_FLAGS.in(result.site().config()))) {
      if (!flags.contains(flag) && !SiteGaps.KNOWN_PRIORITY_FLAGS.contains(flag)) {
        throw new InputException(
            "PriorityFlags=%s is not modelled. Choose from: %s"
                .formatted(flag, String.join(", ", SiteGaps.KNOWN_PRIORITY_FLAGS)));
      }
    }
    if (after.actLike(before)) {
      throw new InputException(
          "'%s' changes nothing: %s".formatted(change, whyNothing(result, after)));
    }
    return result.site();
  }

  private static String whyNothing(SiteChange.Result result, SiteRules rules) {
    if (result.changed().isEmpty()) {
      return "the site has that already. Give another value";
    }
    SlurmKey key = result.changed().get(0);
    if (SlurmKey.LIMITS.contains(key) && !result.site().enforcesLimits()) {
      return "the site does not enforce limits. Add AccountingStorageEnforce=limits";
    }
    if ((key.key().startsWith("bf_") || key == SlurmKey.SCHEDULER_TYPE)
        && !rules.backfill().isSites()) {
      return "only the site's own scheduler has that setting. Add --set batch.backfill=site";
    }
    if (key.key().startsWith("Priority") && !Priorities.isMultifactor(result.site().config())) {
      return "the site's priority is first come, first served. Add PriorityType=priority/multifactor";
    }
    return "%s bears on no job of this log. It may need a weight, or be overridden by another setting"
        .formatted(key.key());
  }

  /** The value of {@link #CHANGE} that makes a further change to the settings in effect. */
  String plus(String inEffect, String change) {
    var unused = changed(settings, site.rules(), change);
    return inEffect.isEmpty() ? change : inEffect + "," + change;
  }

  SlurmSite settings() {
    return settings;
  }

  /** The rules before any change. */
  SiteRules ownRules() {
    return own;
  }

  /** The settings of the priority that could tell two of the log's jobs apart. */
  List<String> priorityWeights() {
    if (!settings.configured() || !Priorities.isMultifactor(settings.config())) {
      return List.of();
    }
    List<SlurmKey> keys = new ArrayList<>(List.of(SlurmKey.WEIGHT_AGE, SlurmKey.WEIGHT_SIZE));
    if (site.rules().standings().stream().map(Standing::association).distinct().count() > 1) {
      keys.add(SlurmKey.WEIGHT_FAIR_SHARE);
    }
    for (SlurmKey key :
        List.of(SlurmKey.WEIGHT_PARTITION, SlurmKey.WEIGHT_QOS, SlurmKey.WEIGHT_ASSOCIATION)) {
      SlurmSite alone =
          settings.with(
              Map.of(key.key(), "1"),
              settings.partitions(),
              settings.qos(),
              settings.associations());
      if (rulesOf.apply(alone).standings().stream().map(Standing::priority).distinct().count()
          > 1) {
        keys.add(key);
      }
    }
    keys.add(SlurmKey.FAVOR_SMALL);
    return keys.stream().map(SlurmKey::key).toList();
  }
}
