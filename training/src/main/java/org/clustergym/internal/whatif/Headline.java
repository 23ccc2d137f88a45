package org.clustergym.internal.whatif;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.clustergym.internal.evaluation.Estimate;
import org.jspecify.annotations.Nullable;

/** The answer in a few sentences: the best case, by how much, how surely, and who loses. */
final class Headline {
  private static final int MOST_NAMED = 3;

  /** A longest wait that grows by this factor is told, since a mean hides the jobs that starve. */
  private static final double STARVING = 1.5;

  private Headline() {}

  static String of(
      List<Answer.Case> cases, Answer.@Nullable Recommendation recommendation, boolean trusted) {
    List<String> sentences = new ArrayList<>();
    Answer.Case unchanged = cases.get(0);
    Optional<Answer.Case> smallest = smallest(cases);
    Optional<Answer.Case> best = best(cases);
    if (smallest.isPresent()) {
      sentences.add(fewest(smallest.get(), unchanged));
    } else if (best.isPresent()) {
      sentences.add(change(best.get(), unchanged));
      if (best.get().maxWaitS() > STARVING * unchanged.maxWaitS() + Fidelity.LATENCY_SECONDS) {
        sentences.add(
            "The longest wait grows from %s to %s."
                .formatted(Words.time(unchanged.maxWaitS()), Words.time(best.get().maxWaitS())));
      }
    } else {
      sentences.add(
          "As the cluster is, the mean wait is %s.".formatted(Words.time(unchanged.meanWaitS())));
    }
    int unstarted = subject(cases).orElse(unchanged).unstarted();
    if (unchanged.unstarted() > 0) {
      sentences.add(
          "Today there is no room for %s%s."
              .formatted(
                  Words.count(unchanged.unstarted(), "job"),
                  subject(cases).isEmpty()
                      ? ""
                      : unstarted == 0
                          ? ", and that case starts every job"
                          : ", and in that case for %,d".formatted(unstarted)));
    }
    List<String> losing =
        cases.stream().filter(each -> each.lost() > 0).map(each -> quoted(each.name())).toList();
    if (!losing.isEmpty()) {
      sentences.add(
          "%s cannot run every job, and so %s no gain."
              .formatted(Words.some(losing, MOST_NAMED), losing.size() == 1 ? "is" : "are"));
    }
    if (recommendation != null) {
      sentences.add(advice(recommendation));
    }
    if (!trusted) {
      sentences.add("The replay is not trusted, so do not act on these amounts alone.");
    }
    return String.join(" ", sentences);
  }

  /** The case that the headline speaks of, if any. */
  static Optional<Answer.Case> subject(List<Answer.Case> cases) {
    return smallest(cases).or(() -> best(cases));
  }

  /** Of those that lose no job, the one that starts the most, and then has the least wait. */
  private static Optional<Answer.Case> best(List<Answer.Case> cases) {
    return cases.stream()
        .skip(1)
        .filter(each -> each.lost() == 0)
        .min(
            Comparator.comparingInt(Answer.Case::unstarted)
                .thenComparingDouble(each -> each.difference().value()));
  }

  private static Optional<Answer.Case> smallest(List<Answer.Case> cases) {
    return cases.stream()
        .filter(each -> each.fewest() != null && each.lost() == 0)
        .min(
            Comparator.comparing((Answer.Case each) -> each.load() != 1)
                .thenComparingInt(each -> Objects.requireNonNull(each.fewest()).misses())
                .thenComparingDouble(each -> usage(each).nodeHours()));
  }

  static Answer.Usage usage(Answer.Case each) {
    return Objects.requireNonNull(each.usage());
  }

  private static String quoted(String name) {
    return "“" + name + "”";
  }

  private static String change(Answer.Case best, Answer.Case unchanged) {
    Estimate difference = best.difference();
    double before = unchanged.meanWaitS();
    if (difference.value() == 0) {
      return "No case lowers the mean wait of %s. %s leaves it as it is. %s"
          .formatted(Words.time(before), quoted(best.name()), losers(best))
          .strip();
    }
    String amounts =
        "from %s to %s%s"
            .formatted(
                Words.time(before),
                Words.time(before + difference.value()),
                before > 0 ? ", by " + Words.percent(Math.abs(difference.value()) / before) : "");
    String noise =
        difference.low() == null
            ? "This log cannot show whether that is beyond noise"
            : "That change, %s, is %s noise"
                .formatted(
                    Words.difference(difference), difference.excludesZero() ? "beyond" : "within");
    return (difference.value() < 0
            ? "The best case, %s, cuts the mean wait %s. %s. %s"
            : "No case lowers the mean wait. The best, %s, raises it %s. %s. %s")
        .formatted(quoted(best.name()), amounts, noise, losers(best));
  }

  /** Names the worst of each kind first, since one job is in a group of every kind. */
  private static String losers(Answer.Case of) {
    List<Answer.CaseGroup> losers = Cases.losers(of.groups());
    if (losers.isEmpty()) {
      return "No group of jobs clearly waits longer.";
    }
    List<String> told =
        Stream.concat(
                Stream.of("partition", "size", "user")
                    .flatMap(by -> losers.stream().filter(group -> group.by().equals(by)).limit(1)),
                losers.stream())
            .distinct()
            .filter(
                group -> of.groups().stream().filter(g -> g.by().equals(group.by())).count() > 1)
            .map(
                group ->
                    "%s %s (from %s to %s)"
                        .formatted(
                            group.by().equals("size") ? "jobs of" : group.by(),
                            group.name(),
                            Words.time(group.meanWaitS() - group.difference().value()),
                            Words.time(group.meanWaitS())))
            .toList();
    return told.isEmpty() ? "" : "Waits grow for " + Words.some(told, MOST_NAMED) + ".";
  }

  private static String fewest(Answer.Case sized, Answer.Case unchanged) {
    Answer.Fewest fewest = Objects.requireNonNull(sized.fewest());
    String waits =
        "%s within %s"
            .formatted(
                fewest.percentile() == 100
                    ? "every wait"
                    : Words.number(fewest.percentile()) + "% of waits",
                Words.time(fewest.limitS()));
    String nodes = Words.list(pools(fewest));
    return (fewest.misses() == 0
            ? "The fewest nodes that keep %s are %s, under %s."
                .formatted(waits, nodes, sized.policy())
            : "No number of nodes keeps %s, since more do not help %s. The fewest that do as well as any are %s, under %s."
                .formatted(waits, Words.count(fewest.misses(), "job"), nodes, sized.policy()))
        + " That is %s node-hours in place of %s%s."
            .formatted(
                Words.number(usage(sized).nodeHours()),
                Words.number(usage(unchanged).nodeHours()),
                gpus(sized)
                    .map(
                        idle ->
                            ". The mean number of idle GPUs is %s in place of %s"
                                .formatted(
                                    Words.number(idle), Words.number(gpus(unchanged).orElse(0.0))))
                    .orElse(""));
  }

  static List<String> pools(Answer.Fewest fewest) {
    return fewest.nodes().entrySet().stream()
        .map(pool -> "%,d of %s".formatted(pool.getValue(), pool.getKey()))
        .toList();
  }

  /** The mean number of idle GPUs. A model of GPU, such as gpu:a100, is counted in gpu already. */
  static Optional<Double> gpus(Answer.Case of) {
    return usage(of).resources().stream()
        .filter(use -> use.name().toLowerCase(Locale.ROOT).matches("(.*[/_.-])?gpus?"))
        .map(Answer.Use::idle)
        .reduce(Double::sum);
  }

  private static String advice(Answer.Recommendation advice) {
    if (advice.lines().isEmpty()) {
      return "Keep the priority weights: none of %d others did better on the earlier jobs."
          .formatted(advice.tried());
    }
    return advice.confirmed()
        ? "Other priority weights are recommended: they also do better on the later jobs, which the search did not see."
        : "Keep the priority weights: the best on the earlier jobs failed the check on the later ones.";
  }
}
