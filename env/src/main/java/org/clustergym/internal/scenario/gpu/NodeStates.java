package org.clustergym.internal.scenario.gpu;

import java.util.Arrays;
import org.clustergym.env.Observation;
import org.clustergym.env.Spec;
import org.clustergym.internal.placement.features.CommonFields;
import org.jspecify.annotations.Nullable;

/** What the observation shows of each node's devices. A node is read again once it has changed. */
final class NodeStates {
  private static final long MIXER = 0x9E3779B97F4A7C15L;

  /** Amounts are in hundredths of a device. */
  static final class Node {
    final int[] free;

    /** What the devices that are partly taken have free, in their order. */
    final int[] partial;

    int partials;

    /** The sum of the devices that are wholly free. */
    int untouched;

    int model;
    float cpu;

    Node(int devices) {
      free = new int[devices];
      partial = new int[devices];
    }
  }

  private final CommonFields fields;
  private final Spec.Field model;
  private final Spec.Field deviceFree;
  private final Node[] nodes;
  private final long[] versions;

  /** Memory is left out of a node's hash, as it is of all the agent's inputs but one. */
  private final long[] hashes;

  /** A direct-mapped set of the hashes met in this decision, each plus the decision's number. */
  private final long[] met;

  private long decision;
  private @Nullable Observation lastSeen;

  NodeStates(Spec spec) {
    fields = CommonFields.of(spec);
    model = spec.field("machines", "model");
    deviceFree = spec.field("machines", spec.devices() == 0 ? "model" : "free_device_0");
    nodes = new Node[spec.rows()];
    Arrays.setAll(nodes, machine -> new Node(spec.devices()));
    versions = new long[nodes.length];
    hashes = new long[nodes.length];
    met = new long[Integer.highestOneBit(8 * nodes.length)];
  }

  /** Call first at each decision. */
  void begin(Observation seen) {
    decision++;
    if (!seen.equals(lastSeen)) {
      lastSeen = seen;
      Arrays.fill(versions, 0);
    }
  }

  /** Whether no node in this state has been asked about in this decision. */
  boolean isNew(Observation seen, int machine) {
    refresh(seen, machine);
    int slot = (int) (hashes[machine] >>> 40) & (met.length - 1);
    boolean fresh = met[slot] != hashes[machine] + decision;
    met[slot] = hashes[machine] + decision;
    return fresh;
  }

  Node of(Observation seen, int machine) {
    refresh(seen, machine);
    return nodes[machine];
  }

  /**
   * Of the devices that have this share free, the first with the least, or with a sign of -1 the
   * most. -1 if there is none.
   */
  int tightest(Observation seen, int machine, float share, int sign) {
    int[] free = nodes[machine].free;
    int found = -1;
    for (int device = 0; device < free.length; device++) {
      if (deviceFree.of(seen, machine, device) >= share
          && (found < 0 || sign * free[device] < sign * free[found])) {
        found = device;
      }
    }
    return found;
  }

  private void refresh(Observation seen, int machine) {
    if (versions[machine] != seen.version(machine)) {
      versions[machine] = seen.version(machine);
      read(seen, machine, nodes[machine]);
    }
  }

  private void read(Observation seen, int machine, Node node) {
    node.model = (int) model.of(seen, machine);
    node.cpu = fields.capacity().of(seen, machine) - fields.allocated().of(seen, machine);
    node.partials = 0;
    node.untouched = 0;
    long hash =
        Float.floatToRawIntBits(node.cpu) * 31L
            + node.model
            + Float.floatToRawIntBits(fields.capacity().of(seen, machine, DevicePlan.GPU));
    for (int device = 0; device < node.free.length; device++) {
      int free = (int) (deviceFree.of(seen, machine, device) * PodMix.WHOLE + 0.05f);
      node.free[device] = free;
      hash += ((free * MIXER) >>> 17) * (free + 1);
      if (free == PodMix.WHOLE) {
        node.untouched += free;
      } else if (free > 0) {
        node.partial[node.partials++] = free;
      }
    }
    hashes[machine] = hash * MIXER;
  }
}
