package org.clustergym.internal.scenario.batch;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.clustergym.internal.trace.batch.SlurmKey;
import org.clustergym.internal.trace.batch.SlurmSite;
import org.clustergym.internal.trace.batch.SlurmSite.Association;

/**
 * Finds each submitter's association. What a log names and its export lacks is added with Slurm's
 * defaults, so that it has a fair share and a change can name it.
 */
final class Associations {
  /** Slurm's QOS for a job that has no other. */
  static final String DEFAULT_QOS = "normal";

  /** Stands for all jobs of no known user. */
  private static final String NO_USER = "nobody";

  final SlurmSite site;

  /** By submitter, its position among the site's associations. */
  final int[] numbers;

  private final List<Association> all;
  private final Set<String> accounts = new HashSet<>();

  /** By the name in small letters, as Slurm's database has it. */
  private final Map<String, List<Integer>> byUser = new HashMap<>();

  Associations(SlurmSite exported, List<Submitter> submitters) {
    all = new ArrayList<>(exported.associations());
    for (int number = 0; number < all.size(); number++) {
      index(number);
    }
    requireAccount(SlurmSite.ROOT);
    for (Association each : exported.associations()) {
      requireAccount(each.parent().isEmpty() ? each.account() : each.parent());
    }
    numbers = submitters.stream().mapToInt(this::numberOf).toArray();
    Map<String, Map<String, String>> partitions = new TreeMap<>(exported.partitions());
    Map<String, Map<String, String>> qos = new TreeMap<>(exported.qos());
    for (Submitter each : submitters) {
      partitions.putIfAbsent(each.partition(), Map.of());
      qos.putIfAbsent(each.qos().isEmpty() ? DEFAULT_QOS : each.qos(), Map.of());
    }
    partitions.remove("");
    partitions
        .values()
        .forEach(values -> qos.putIfAbsent(SlurmKey.PARTITION_QOS.in(values), Map.of()));
    qos.remove("");
    site = exported.with(exported.config(), partitions, qos, all);
  }

  private void index(int number) {
    Association association = all.get(number);
    if (association.user().isEmpty()) {
      accounts.add(association.account());
    } else {
      byUser
          .computeIfAbsent(association.user().toLowerCase(Locale.ROOT), unused -> new ArrayList<>())
          .add(number);
    }
  }

  private int add(Association association) {
    all.add(association);
    index(all.size() - 1);
    return all.size() - 1;
  }

  private void requireAccount(String name) {
    if (!accounts.contains(name)) {
      add(
          new Association(
              name, name.equals(SlurmSite.ROOT) ? "" : SlurmSite.ROOT, "", "", Map.of()));
    }
  }

  /** One for the job's own partition goes before one for all. */
  private int numberOf(Submitter job) {
    String user = job.user().isEmpty() ? NO_USER : job.user();
    return find(user, job.account(), job.partition())
        .or(() -> find(user, job.account(), ""))
        .orElseGet(
            () -> {
              String account = job.account().isEmpty() ? SlurmSite.ROOT : job.account();
              requireAccount(account);
              return add(new Association(account, "", user, "", Map.of()));
            });
  }

  private Optional<Integer> find(String user, String account, String partition) {
    return byUser.getOrDefault(user.toLowerCase(Locale.ROOT), List.of()).stream()
        .filter(each -> account.isEmpty() || all.get(each).account().equals(account))
        .filter(each -> all.get(each).partition().equals(partition))
        .findFirst();
  }
}
