package org.clustergym.internal.scenario.batch;

import java.util.stream.Stream;
import org.clustergym.scenario.StateCopy;

/**
 * All that a replay on nodes needs of its cluster.
 *
 * @param bootMicros a moment at which the site worked out its priorities
 * @param asRecordedUntilMicros up to when jobs start as the log says; blank for not at all
 */
record Site(PoolLayout layout, SiteRules rules, long bootMicros, long asRecordedUntilMicros)
    implements StateCopy.Fixed {
  /** Whether some jobs go before others, whatever their priority. */
  boolean hasTiers() {
    return Stream.of(layout.lanes).anyMatch(lane -> lane != null && lane.reserved())
        || rules.standings().stream().map(Standing::tier).distinct().count() > 1;
  }
}
