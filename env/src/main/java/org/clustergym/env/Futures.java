package org.clustergym.env;

import org.clustergym.Internal;
import org.clustergym.scenario.Dynamics;

/** Ways in which an episode might go on, sampled from what is known at its present decision. */
@Internal
public interface Futures {
  /** Dynamics that have such futures. */
  interface Source extends Dynamics.View {
    /** Always the same object. Throws an {@code InputException} if the settings allow none. */
    Futures futures();
  }

  /** The shape of what a policy sees in them. */
  Spec spec();

  /** Makes the futures begin at the present decision, and last at most this long. */
  void beginNow(long spanMicros);

  /** Minus the cost of taking a row now and then following a policy, in the future of this seed. */
  double returnOf(long seed, int row, Policy then);
}
