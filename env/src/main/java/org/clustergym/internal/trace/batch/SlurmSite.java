package org.clustergym.internal.trace.batch;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.clustergym.internal.trace.Table;

/**
 * A Slurm cluster's settings and outages, as they were exported beside its log. Settings go by the
 * names of {@link SlurmKey}, and one at its default is absent. Times are on the log's clock.
 *
 * @param configured whether the export has Slurm's configuration
 * @param gaps a sentence for each thing that the export cannot show, or that a replay would lack
 * @param bootMicros when Slurm's periodic work began; 0 if that is not known
 * @param exportMicros the log's last moment; blank if the store does not say
 */
public record SlurmSite(
    boolean configured,
    Map<String, String> config,
    Map<String, Map<String, String>> partitions,
    Map<String, Map<String, String>> qos,
    List<Association> associations,
    List<Outage> outages,
    List<String> gaps,
    long bootMicros,
    long exportMicros) {
  /** The name of its attachment in a store. */
  public static final String ATTACHMENT = "slurm";

  /** The account above all others. */
  public static final String ROOT = "root";

  /** The site of a log that came with nothing but its nodes. */
  public static final SlurmSite UNKNOWN =
      new SlurmSite(
          false,
          Map.of(),
          Map.of(),
          Map.of(),
          List.of(),
          List.of(),
          List.of(SiteGaps.lacking(List.of("config.txt", "qos.txt", "assoc.txt"))),
          0,
          Table.BLANK);

  /**
   * An account, or with a user that user's place in it.
   *
   * @param parent of an account, the one above it. Empty for the root and for a user
   * @param partition empty unless the user has this association for one partition alone
   */
  public record Association(
      String account, String parent, String user, String partition, Map<String, String> values) {}

  /**
   * A time in which nodes took no new jobs.
   *
   * @param reservation the name of one, which the scheduler knows of ahead. Empty for a drain
   * @param nodes their positions in the cluster's list
   * @param toMicros {@link Table#NEVER} if it had not ended
   */
  public record Outage(String reservation, List<Integer> nodes, long fromMicros, long toMicros) {}

  /** Whether Slurm heeds the limits of QOS and associations. Without its configuration it may. */
  public boolean enforcesLimits() {
    return SlurmValues.words(SlurmKey.ENFORCE.in(config)).stream()
        .anyMatch(List.of("LIMITS", "SAFE", "ALL")::contains);
  }

  /** Whether a QOS or an association has a limit that Slurm heeds. */
  public boolean hasLimits() {
    return enforcesLimits()
        && Stream.concat(qos.values().stream(), associations.stream().map(Association::values))
            .anyMatch(
                values -> SlurmKey.LIMITS.stream().anyMatch(key -> !key.in(values).isEmpty()));
  }

  /** This site with other settings. */
  public SlurmSite with(
      Map<String, String> newConfig,
      Map<String, Map<String, String>> newPartitions,
      Map<String, Map<String, String>> newQos,
      List<Association> newAssociations) {
    return new SlurmSite(
        configured,
        newConfig,
        newPartitions,
        newQos,
        newAssociations,
        outages,
        gaps,
        bootMicros,
        exportMicros);
  }
}
