package org.clustergym.internal.placement.loop;

import org.clustergym.internal.core.Outcome;

/** What an episode is scored by. */
public interface Score extends SimulatorPlugin {
  /** What has been added to the return since the last call, or since the start. */
  double collectReward();

  Outcome outcome();
}
