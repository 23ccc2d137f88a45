package org.clustergym.internal.scenario.yarn;

import java.util.Arrays;
import java.util.List;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.trace.hadoop.Calculator;
import org.clustergym.internal.trace.hadoop.QueueSpec;
import org.clustergym.internal.trace.hadoop.ResourceTypes;
import org.clustergym.internal.trace.hadoop.SchedulerFile;
import org.clustergym.internal.trace.hadoop.UserSpec;
import org.clustergym.scenario.Settings;
import org.clustergym.scenario.StateCopy;

/**
 * The rules of a YARN cluster that hold in every episode.
 *
 * @param phases how many groups of nodes take turns within one heartbeat interval
 * @param overcommitTimeoutMicros negative for never
 * @param reservableShare of the nodes; a share above 0 allows at least one
 * @param slowdown of a container, by {@link Locality}
 * @param widest the furthest from its input that a container accepts
 */
public record YarnRules(
    QueueSpec root,
    UserSpec users,
    Calculator calculator,
    List<Long> minimumAllocation,
    long heartbeatMicros,
    int phases,
    long expiryMicros,
    long overcommitTimeoutMicros,
    int maxAttempts,
    double reservableShare,
    List<Double> slowdown,
    Locality widest)
    implements StateCopy.Fixed {

  /** How near a container is to its input. */
  public enum Locality {
    NODE(0),
    RACK(1),
    ANY(2);

    public final int distance;

    Locality(int distance) {
      this.distance = distance;
    }
  }

  static YarnRules of(Settings config, SchedulerFile scheduler, ResourceTypes types) {
    QueueSpec root =
        config.text("yarn.ordering").isEmpty()
            ? scheduler.root()
            : scheduler.root().ordered(config.value("yarn.ordering", QueueSpec.Ordering::parse));
    Calculator calculator =
        config.text("yarn.calculator").isEmpty()
            ? scheduler.calculator()
            : config.choice("yarn.calculator", Calculator.class);
    long heartbeatMicros = config.micros("yarn.heartbeat_s", 0.01, 3600);
    return new YarnRules(
        root,
        scheduler.users(),
        calculator,
        Arrays.stream(calculator.normalise(new long[types.size()], types)).boxed().toList(),
        heartbeatMicros,
        config.integer("yarn.heartbeat_phases", 1, 1000),
        config.micros("yarn.expiry_s", (double) heartbeatMicros / 1e6, Table.MAX_SECONDS),
        config.micros("yarn.overcommit_timeout_s", -Table.MAX_SECONDS, Table.MAX_SECONDS),
        config.integer("yarn.max_attempts", 1, 1000),
        config.number("yarn.reservable_nodes", 0, 1),
        List.of(
            1.0,
            config.number("yarn.slowdown.rack", 1, 100),
            config.number("yarn.slowdown.any", 1, 100)),
        config.choice("yarn.locality", Locality.class));
  }
}
