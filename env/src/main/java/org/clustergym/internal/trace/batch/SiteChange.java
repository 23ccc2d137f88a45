package org.clustergym.internal.trace.batch;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.clustergym.InputException;
import org.clustergym.internal.trace.batch.SlurmKey.Scope;
import org.clustergym.internal.trace.batch.SlurmSite.Association;
import org.clustergym.internal.trace.batch.SlurmValues.Form;
import org.clustergym.internal.util.Names;

/**
 * A site's settings as KEY=VALUE. A key is one of slurm.conf, or names its owner, as in
 * qos.normal.MaxTRESPU, partition.gpu.PriorityTier, account.lab.GrpTRES or user.ann.MaxJobs.
 */
public final class SiteChange {
  /** An item that goes on with the list before it: a word, or an amount of a resource. */
  private static final Pattern MORE_OF_A_LIST =
      Pattern.compile("(?i)[^=]*|(cpu|mem|node|billing|energy|(gres|license|bb)/[^=]*)=.*");

  private static final List<String> OWNERS = List.of("partition", "qos", "account", "user");

  private final Map<String, String> config;
  private final Map<String, Map<String, String>> partitions = new TreeMap<>();
  private final Map<String, Map<String, String>> qos = new TreeMap<>();
  private final List<Association> associations;
  private final List<SlurmKey> changed = new ArrayList<>();

  /** The site after some changes, and which settings they gave another value. */
  public record Result(SlurmSite site, List<SlurmKey> changed) {}

  private SiteChange(SlurmSite site) {
    config = new TreeMap<>(site.config());
    site.partitions().forEach((name, values) -> partitions.put(name, new TreeMap<>(values)));
    site.qos().forEach((name, values) -> qos.put(name, new TreeMap<>(values)));
    associations =
        site.associations().stream()
            .map(
                each ->
                    new Association(
                        each.account(),
                        each.parent(),
                        each.user(),
                        each.partition(),
                        new TreeMap<>(each.values())))
            .toList();
  }

  /** Applies KEY=VALUE[,KEY=VALUE] from left to right. */
  public static Result apply(SlurmSite site, String changes) {
    SiteChange edit = new SiteChange(site);
    List<String> items = new ArrayList<>();
    for (String piece : StringUtils.stripAll(StringUtils.split(changes, ','))) {
      if (!items.isEmpty() && MORE_OF_A_LIST.matcher(piece).matches()) {
        items.set(items.size() - 1, items.get(items.size() - 1) + "," + piece);
      } else {
        items.add(piece);
      }
    }
    items.forEach(edit::set);
    return new Result(
        site.with(edit.config, edit.partitions, edit.qos, edit.associations), edit.changed);
  }

  private void set(String item) {
    if (!item.contains("=")) {
      throw new InputException(
          "'%s' is not KEY=VALUE. Write it as in PriorityWeightAge=1000".formatted(item));
    }
    String typed = StringUtils.substringBefore(item, '=').strip();
    String value = StringUtils.substringAfter(item, '=').strip();
    if (typed.equalsIgnoreCase(SlurmKey.SCHEDULER_PARAMETERS)) {
      set(value);
    } else if (!typed.contains(".")) {
      put(key(typed, Scope.CONFIG, Scope.SCHEDULER), List.of(config), value);
    } else {
      String kind = StringUtils.substringBefore(typed, '.').toLowerCase(Locale.ROOT);
      String owner = StringUtils.substringBeforeLast(StringUtils.substringAfter(typed, '.'), ".");
      String name = StringUtils.substringAfterLast(typed, '.');
      switch (kind) {
        case "partition" -> put(key(name, Scope.PARTITION), named(kind, owner, partitions), value);
        case "qos" -> put(key(name, Scope.QOS), named("QOS", owner, qos), value);
        case "account", "user" ->
            put(key(name, Scope.ASSOCIATION), associationsOf(kind, owner), value);
        default -> throw Names.unknown("owner of a setting", kind, OWNERS);
      }
    }
  }

  private static SlurmKey key(String name, Scope... scopes) {
    return Stream.of(scopes)
        .map(scope -> SlurmKey.named(scope, name))
        .flatMap(Optional::stream)
        .findFirst()
        .orElseThrow(
            () ->
                Names.unknown(
                    "or unmodelled setting",
                    name,
                    Stream.of(scopes)
                        .flatMap(scope -> SlurmKey.of(scope).stream())
                        .map(SlurmKey::key)
                        .toList()));
  }

  private static List<Map<String, String>> named(
      String kind, String name, Map<String, Map<String, String>> all) {
    Map<String, String> found = all.getOrDefault(name, all.get(name.toLowerCase(Locale.ROOT)));
    if (found == null) {
      throw Names.unknown(kind, name, all.keySet());
    }
    return List.of(found);
  }

  /** A user's name alone stands for all of their associations, and ann@lab for those in lab. */
  private List<Map<String, String>> associationsOf(String kind, String name) {
    List<Association> ofKind =
        associations.stream()
            .filter(each -> each.user().isEmpty() == kind.equals("account"))
            .toList();
    List<Map<String, String>> found =
        ofKind.stream()
            .filter(each -> StringUtils.equalsAnyIgnoreCase(name, each.user(), nameOf(each)))
            .map(Association::values)
            .toList();
    if (found.isEmpty() || name.isEmpty()) {
      throw Names.unknown(kind, name, ofKind.stream().map(SiteChange::nameOf).distinct().toList());
    }
    return found;
  }

  private static String nameOf(Association association) {
    return (association.user().isEmpty() ? "" : association.user() + "@") + association.account();
  }

  private void put(SlurmKey key, List<Map<String, String>> owners, String value) {
    boolean differs = false;
    for (Map<String, String> values : owners) {
      String before = key.in(values);
      // As in sacctmgr, the resources that a change does not name keep their limits.
      boolean merges = key.form() == Form.TRES && !SlurmValues.isUnset(value);
      key.put(values, merges ? before + "," + value : value);
      differs |= !key.in(values).equals(before);
      if ((key == SlurmKey.PARTITION_QOS || key == SlurmKey.DEFAULT_QOS)
          && !key.in(values).isEmpty()) {
        var unused = named("QOS", key.in(values), qos);
      }
    }
    if (differs) {
      changed.add(key);
    }
  }

  /**
   * Each setting that is not at its default, and with a configuration all those of slurm.conf.
   *
   * @param withScheduler whether the site's own schedulers play, so that their parameters count
   */
  public static Map<String, String> settingsOf(SlurmSite site, boolean withScheduler) {
    Map<String, String> settings = new LinkedHashMap<>();
    for (SlurmKey key : SlurmKey.of(Scope.CONFIG)) {
      if (site.config().containsKey(key.key()) || site.configured()) {
        settings.put(key.key(), key.in(site.config()));
      }
    }
    settings.values().removeIf(String::isEmpty);
    if (withScheduler) {
      settings.put(
          SlurmKey.SCHEDULER_PARAMETERS,
          SlurmKey.of(Scope.SCHEDULER).stream()
              .map(key -> key.key() + "=" + key.in(site.config()))
              .collect(Collectors.joining(",")));
    }
    site.partitions().forEach((name, values) -> list("partition." + name, values, settings));
    site.qos().forEach((name, values) -> list("qos." + name, values, settings));
    for (Association each : site.associations()) {
      list((each.user().isEmpty() ? "account." : "user.") + nameOf(each), each.values(), settings);
    }
    return settings;
  }

  private static void list(String owner, Map<String, String> values, Map<String, String> into) {
    values.forEach((key, value) -> into.put(owner + "." + key, value));
  }
}
