package org.clustergym.env;

import java.util.List;
import org.clustergym.scenario.ScenarioProvider;

/** A provider whose scenarios come with heuristics. Each scenario also has "random". */
public interface Baselines extends ScenarioProvider {
  /** The baselines of its scenarios. */
  List<Heuristic> heuristics();
}
