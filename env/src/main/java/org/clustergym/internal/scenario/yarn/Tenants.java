package org.clustergym.internal.scenario.yarn;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.clustergym.internal.trace.hadoop.Capacity;
import org.clustergym.internal.trace.hadoop.QueueSpec;
import org.clustergym.internal.trace.hadoop.UserLimit;
import org.jspecify.annotations.Nullable;

/** A leaf queue's users, and the capacity scheduler's limits on each. */
final class Tenants {
  private final @Nullable UserLimit limit;
  private final UserLimit.Room room;
  private final Map<String, Tenant> byName = new HashMap<>();

  /** Those who have applications in the queue. */
  private final ArrayList<Tenant> present = new ArrayList<>(1);

  private final long[] activeUsed;

  Tenants(QueueSpec queue, UserLimit.Room room) {
    limit = queue.capacity().map(Capacity::users).orElse(null);
    this.room = room;
    activeUsed = new long[room.cluster.length];
  }

  Tenant of(String user) {
    present.ensureCapacity(byName.size() + 1);
    return byName.computeIfAbsent(
        limit == null ? "" : user, name -> new Tenant(name, room.cluster.length));
  }

  /** Whether the user may submit one more to a queue that accepts so many. */
  boolean accepts(Tenant tenant, int ofQueue) {
    return limit == null || tenant.applications < limit.maxApplications(ofQueue);
  }

  /** Counts an application that the queue accepts, or with -1 one that ends. */
  void count(Tenant tenant, int sign) {
    if (tenant.applications == 0) {
      present.add(tenant);
    }
    tenant.applications += sign;
    if (tenant.applications == 0) {
      present.remove(tenant);
    }
  }

  /** Whether the user may have one more container. */
  boolean admits(Tenant tenant) {
    if (limit == null) {
      return true;
    }
    Arrays.fill(activeUsed, 0);
    double activeWeight = 0;
    double consumed = 0;
    for (int i = 0; i < present.size(); i++) {
      Tenant each = present.get(i);
      consumed += room.part(each.used);
      if (isActive(each, tenant)) {
        for (int resource = 0; resource < activeUsed.length; resource++) {
          activeUsed[resource] += each.used[resource];
        }
        activeWeight += limit.weight(each.name);
      }
    }
    return limit.allows(room, tenant.name, tenant.used, consumed, activeUsed, activeWeight);
  }

  /** What the user's masters may hold, as a multiple of what the queue's may. */
  double forMasters(Tenant tenant) {
    int active = 0;
    for (int i = 0; i < present.size(); i++) {
      active += isActive(present.get(i), tenant) ? 1 : 0;
    }
    return requireNonNull(limit).forMasters(tenant.name, active);
  }

  private static boolean isActive(Tenant tenant, Tenant asking) {
    return tenant.asked > 0 || tenant.equals(asking);
  }
}
