package org.clustergym.internal.scenario.llm;

import java.util.List;
import org.clustergym.scenario.StateCopy;

/**
 * The requests of an episode.
 *
 * @param arrivalMicros when each arrives, under the settings of load and spread
 * @param dropped how many more were left out, as no replica could hold them
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record Episode(List<Request> requests, long[] arrivalMicros, int dropped)
    implements StateCopy.Fixed {
  /** The episode that a seed names. */
  interface Source extends StateCopy.Fixed {
    Episode of(long seed);
  }
}
