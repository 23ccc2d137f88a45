package org.clustergym.internal.scenario.batch;

import static org.clustergym.internal.scenario.batch.BatchColumns.seconds;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.clustergym.env.Greedy;
import org.clustergym.env.Heuristic;
import org.clustergym.env.Heuristic.Knob;
import org.clustergym.internal.util.Names;
import org.clustergym.scenario.Dynamics;
import org.clustergym.scenario.Settings;

/**
 * The priority rules. Each gives a waiting job a value: the least goes first, then the oldest. They
 * take each number as {@link BatchColumns} shows it, so a user's copy of a rule picks the same job.
 */
final class Rules {
  enum Rule {
    FCFS,
    SJF,
    SAF,
    F1,
    WFP3,
    SAF_PREDICTED,
    SAF_AGED,
    MULTIFACTOR,
    SITE;

    static final Map<String, Rule> BY_NAME =
        Stream.of(values())
            .collect(
                Collectors.toMap(
                    rule -> rule.name().toLowerCase(Locale.ROOT).replace('_', '-'), rule -> rule));

    static Rule named(String name) {
      Rule rule = BY_NAME.get(name.toLowerCase(Locale.ROOT));
      if (rule == null) {
        throw Names.unknown("priority rule", name, new TreeSet<>(BY_NAME.keySet()));
      }
      return rule;
    }
  }

  /** The value of each row under a rule, for that rule as a policy. */
  interface OfRows extends Dynamics.View {
    double value(Rule rule, int row);
  }

  static final List<Heuristic> HEURISTICS =
      List.of(
          rule("fcfs", "the oldest job"),
          rule("sjf", "the shortest estimate"),
          rule("saf", "the smallest estimate x size"),
          rule("f1", "the rule that Carastan-Santos and de Camargo fitted"),
          rule("wfp3", "the most (wait / estimate)^3 x size"),
          rule("saf-predicted", "saf, by the mean of the user's last two run times"),
          rule(
              "saf-aged",
              "saf, but a job that has waited long goes first",
              new Knob(
                  "starving_hours",
                  80,
                  0,
                  1e9,
                  List.of(6.0, 12.0, 24.0, 48.0, 80.0, 120.0, 200.0, 400.0))),
          rule(
              "multifactor",
              "like Slurm's: age, size, and fair share with decay",
              Knob.weight("size_weight"),
              Knob.scale("fair_share_weight")),
          rule("site", "the priority that a Slurm site's own settings give; else the oldest job"));

  /** Slurm's default for the wait at which a job's age counts in full. */
  private static final double MAX_AGE_S = 7 * 86_400;

  private final BatchState state;
  private final Protocol protocol;
  private final double starvingSeconds;
  private final double sizeWeight;
  private final double fairShareWeight;

  Rules(BatchState state, Settings settings, Protocol protocol) {
    this.state = state;
    this.protocol = protocol;
    starvingSeconds = 3600 * settings.number("policies.starving_hours", 0, 1e9);
    sizeWeight = settings.number("policies.size_weight", -1000, 1000);
    fairShareWeight = settings.number("policies.fair_share_weight", 0, 1e9);
  }

  private static Heuristic rule(String name, String description, Knob... knobs) {
    Rule rule = Rule.named(name);
    return new Heuristic(
        name,
        "for batch jobs, as in Batch-v0: " + description,
        (spec, values) -> new Greedy((seen, row) -> -seen.view(OfRows.class).value(rule, row)),
        knobs);
  }

  double value(Rule rule, int job) {
    Jobs jobs = state.jobs;
    double size = jobs.processors[job];
    double estimate = seconds(jobs.estimate[job]);
    double wait = seconds(state.nowMicros - jobs.submit[job]);
    return switch (rule) {
      case FCFS -> 0;
      case SJF -> estimate;
      case SAF -> estimate * size;
      case F1 ->
          log10(estimate) * size + 870 * log10(seconds(jobs.submit[job] - protocol.originMicros()));
      case WFP3 -> {
        double ratio = wait / Math.max(1e-6, estimate);
        yield -ratio * ratio * ratio * size;
      }
      case SAF_PREDICTED -> predicted(state.users.of(jobs.user[job]), estimate) * size;
      case SAF_AGED -> wait >= starvingSeconds ? -1 : estimate * size;
      case SITE -> -(float) protocol.sitePriority(job);
      case MULTIFACTOR ->
          -(Math.min(1, wait / MAX_AGE_S)
              + sizeWeight * size / state.processors
              + fairShareWeight * state.users.fairShare(jobs.user[job], state.nowMicros));
    };
  }

  /** The mean of the last two run times, if that is under the estimate (Tsafrir et al., 2007). */
  private static double predicted(Users.User user, double estimate) {
    return user.ended == 0
        ? estimate
        : Math.min(estimate, ((double) user.lastRunSeconds + user.secondRunSeconds) / 2);
  }

  private static double log10(double value) {
    return value <= 0 ? -1 : Math.log10(value);
  }
}
