package org.clustergym.internal.scenario;

import java.util.Optional;
import org.clustergym.scenario.EpisodeSource;

/**
 * A source that cuts its episodes from a log's jobs in order of submission, if it is given a log.
 */
public interface LogSource extends EpisodeSource {
  /** Empty where the episodes are generated. */
  Optional<TimeSplit> range(String split);

  @Override
  default double overlap(String split) {
    return range(split).map(TimeSplit::overlap).orElse(0.0);
  }

  @Override
  default int episodesUpTo(String split, int limit) {
    return range(split).map(range -> range.episodesUpTo(limit)).orElse(limit);
  }
}
