package org.clustergym.testing;

import java.util.Map;
import org.clustergym.env.Env;
import org.clustergym.internal.placement.Placement;
import org.clustergym.internal.placement.loop.Simulator;
import org.clustergym.internal.placement.loop.SimulatorPlugin;
import org.clustergym.internal.placement.state.Workload;

/** What lies behind an environment that places tasks. */
public final class Inside {
  private Inside() {}

  public static Simulator simulator(Env env) {
    return ((Placement) env.accounts()).simulator();
  }

  public static Workload workload(Env env) {
    return simulator(env).workload();
  }

  /** A simulator with the plain rules, at the case's first decision. */
  public static Simulator start(Case episode) {
    return simulator(episode.newEnv(Map.of()));
  }

  /** The environment's part of this class. */
  public static <T extends SimulatorPlugin> T part(Env env, Class<T> type) {
    return simulator(env).parts(type).get(0);
  }
}
