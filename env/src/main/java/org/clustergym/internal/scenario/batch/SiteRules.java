package org.clustergym.internal.scenario.batch;

import java.util.List;
import java.util.Set;
import org.clustergym.scenario.StateCopy;

/**
 * A site's settings, as a replay follows them.
 *
 * @param standings by submitter
 * @param counters how many different counters their limits have
 * @param unknownResources Slurm's names for what a setting counts and the cluster does not list
 */
record SiteRules(
    List<Standing> standings,
    int counters,
    ShareTree tree,
    Priorities priorities,
    Backfill backfill,
    Set<String> unknownResources)
    implements StateCopy.Fixed {
  /** Whether no job is treated otherwise under those rules. */
  boolean actLike(SiteRules others) {
    return standings.equals(others.standings)
        && priorities.equals(others.priorities)
        && backfill.equals(others.backfill)
        && (priorities.fairShareWeight() == 0 || tree.sharesAlike(others.tree));
  }
}
