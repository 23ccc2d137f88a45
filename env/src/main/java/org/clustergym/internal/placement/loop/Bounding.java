package org.clustergym.internal.placement.loop;

/** Gives the reference line "bound", in a scenario whose score is not the tasks' wait. */
public interface Bounding extends SimulatorPlugin {
  /** A score that no policy can beat in the loaded episode. */
  double bound();
}
