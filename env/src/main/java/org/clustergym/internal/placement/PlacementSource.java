package org.clustergym.internal.placement;

import java.util.List;
import java.util.Map;
import org.clustergym.env.AgentInputs;
import org.clustergym.env.InputSet;
import org.clustergym.internal.placement.energy.Power;
import org.clustergym.internal.placement.features.LiveFeatures;
import org.clustergym.internal.placement.features.QueueFeatures;
import org.clustergym.internal.placement.state.Resource;
import org.clustergym.scenario.Columns;
import org.clustergym.scenario.Dynamics;
import org.clustergym.scenario.EpisodeSource;
import org.clustergym.scenario.Ledger;
import org.clustergym.scenario.Measured;

/** The source of a scenario that places tasks on machines. */
public interface PlacementSource extends EpisodeSource, AgentInputs {
  /** For priorities with no known range: they show within that of the tasks that have arrived. */
  int PRIORITIES_SO_FAR = -1;

  List<Resource> resources();

  /** The priority that an observation shows as 1, or {@link #PRIORITIES_SO_FAR}. */
  default int maxPriority() {
    return 0;
  }

  Power power();

  WorkloadSampler sampler(String split);

  @Override
  default Dynamics open(String split, Columns columns, Ledger ledger) {
    return new Placement(this, sampler(split), columns);
  }

  @Override
  default Measured score() {
    return Ledger.MEAN_WAIT;
  }

  @Override
  default Map<String, InputSet> inputSets() {
    Map<String, InputSet> sets = AgentInputs.super.inputSets();
    if (inputs().equals(QueueFeatures.SET)) {
      sets.put(ORIGINAL, QueueFeatures.FIRST_SET);
    }
    sets.put(InputSet.LIVE, LiveFeatures.SET);
    return sets;
  }

  @Override
  default InputSet inputs() {
    return QueueFeatures.SET;
  }
}
