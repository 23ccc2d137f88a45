package org.clustergym.internal.core;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import org.clustergym.InputException;
import org.clustergym.scenario.Settings;

/**
 * Work in a user's own log that their cluster could never run. Leaving it out would flatter the
 * score.
 */
public final class Unplaceable {
  /** The setting by which the user agrees to leave it out. */
  public static final String DROP = "workload.drop_unplaceable";

  private Unplaceable() {}

  /**
   * Whether such work is to be left out and counted. If not, a source must look for it as it loads.
   */
  public static boolean isDropped(Settings config) {
    return config.flag(DROP);
  }

  /**
   * The refusal of a workload.
   *
   * @param things what is counted, in the plural
   * @param first which is the first of them, and why it can never run
   */
  public static InputException refusal(long count, long total, String things, String first) {
    return new InputException(
        "%,d of the %,d %s can never run on this cluster: %s. Correct the cluster, or leave them out with --set %s=true"
            .formatted(count, total, things, first, DROP));
  }

  /**
   * Migrates the flat settings of a file of format version 1, when such work was always left out.
   */
  public static void migrate(ObjectNode settings) {
    if (List.of("custom", "yarn", "staging").contains(settings.path("workload.source").asText())) {
      settings.put(DROP, true);
    }
    // Settings of Hadoop that we have no rule for were passed over too.
    if (settings.has("yarn.scheduler")) {
      settings.put("yarn.ignore", "all");
    }
  }
}
