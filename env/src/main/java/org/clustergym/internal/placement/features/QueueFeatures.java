package org.clustergym.internal.placement.features;

import static java.lang.Math.max;
import static java.lang.Math.min;

import java.util.Arrays;
import java.util.List;
import org.clustergym.env.Features;
import org.clustergym.env.InputSet;
import org.clustergym.env.Observation;
import org.clustergym.env.Spec;
import org.clustergym.scenario.Column;
import org.jspecify.annotations.Nullable;

/** Inputs for packing with a queue: a row for each legal machine. */
public final class QueueFeatures extends Features {
  public static final InputSet SET = set("queue-outlook", true).succeeding(set("queue", false));

  // However many the observation shows, so that a longer queue part changes no input.
  private static final int NEXT_TASKS = 8;

  private static final float TINY = 1e-9f;

  private final int resources;
  private final int machines;
  private final CommonFields fields;

  /**
   * The columns that this scenario adds, and their inputs. The input of one that it lacks stays 0.
   */
  private final Spec.Field[] extras;

  private final Column[] inExtra;

  /** An extra that has a sign is a user's attribute, whose scale is not known. */
  private final boolean[] signed;

  /** What a row's placement would evict; null in a scenario without preemption. */
  private final Spec.@Nullable Field evictedField;

  private final Column[] inRequest;
  private final Column[] inQueued;
  private final Column[] inLoad;
  private final Column[] inCapacity;
  private final Column[] inShareLeft;
  private final Column[] inLeft;
  private final Column[] inLeftWithoutRecent;
  private final Column inPriority;
  private final Column inRecent;
  private final Column inQueueLength;
  private final Column inTime;
  private final Column inLegalShare;
  private final Column inImbalance;
  private final Column inImbalanceAdded;
  private final Column inAngleToRequest;
  private final Column inAngleToQueue;
  private final Column inQueueChanceLost;
  private final Column inQueueChanceLeft;
  private final Column inHoleLeft;
  private final Column inHoleLost;
  private final Column inHoleOfLargest;

  private final int[] rowOfMachine;

  private final ExpCache freeExp;
  private final ExpCache requestExp = new ExpCache(256, -FitProbability.SHARPNESS);
  private final FitProbability next;
  private final float[] offeredExp;
  private final BacklogFeatures.Room roomBefore;
  private final BacklogFeatures.Room roomAfter;

  /** Null in the set "queue", which lacks its inputs. */
  private final @Nullable BacklogFeatures outlook;

  // The last free amount of each row and resource, and its factor: closer at hand than the cache.
  private final float[] lastFree;
  private final float[] lastFreeExp;

  private float requestSquared;
  private float demandSquared;
  private final float[] requests;
  private final float[] demands;

  private static InputSet set(String key, boolean withOutlook) {
    return new InputSet(
        key,
        List.of("queue", "cluster"),
        QueueFeatures::addedColumns,
        (spec, extraColumns) -> new QueueFeatures(spec, extraColumns, withOutlook));
  }

  private QueueFeatures(Spec spec, List<String> extraColumns, boolean withOutlook) {
    super(spec.rows());
    List<String> present = extraColumns.stream().filter(addedColumns(spec)::contains).toList();
    extras = present.stream().map(name -> spec.field("machines", name)).toArray(Spec.Field[]::new);
    List<Column> all =
        extraColumns.stream()
            .map(
                name ->
                    column(
                        name,
                        "The root of the machine's column of that name, or its logarithm if it has a sign."))
            .toList();
    inExtra =
        present.stream().map(name -> all.get(extraColumns.indexOf(name))).toArray(Column[]::new);
    Spec.Part rows = spec.part("machines");
    signed = new boolean[extras.length];
    for (int extra = 0; extra < signed.length; extra++) {
      signed[extra] = rows.columns().get(rows.column(present.get(extra))).low() < 0;
    }
    evictedField =
        addedColumns(spec).contains("evicted_tasks") ? spec.amounts("machines", "evicted") : null;
    fields = CommonFields.of(spec);
    resources = spec.resources().size();
    machines = spec.rows();
    inRequest = new Column[resources];
    inQueued = new Column[resources];
    inLoad = new Column[resources];
    inCapacity = new Column[resources];
    inShareLeft = new Column[resources];
    inLeft = new Column[resources];
    inLeftWithoutRecent = new Column[resources];
    for (int resource = 0; resource < resources; resource++) {
      String name = spec.resources().get(resource);
      inRequest[resource] = shared("request_" + name, "The root of what the task asks for.");
      inQueued[resource] =
          shared("queued_" + name, "The root of what the whole queue asks for, per machine.");
      inLoad[resource] = shared("load_" + name, "The share of the cluster that is allocated.");
    }
    inPriority = shared("priority", "The task's priority.");
    inRecent = shared("recent", "Whether it arrived in this episode.");
    inQueueLength = shared("queue_length", "The fourth root of the waiting tasks per machine.");
    inTime = shared("time", "The clock, as a share of the horizon.");
    inLegalShare = shared("legal_share", "The share of the machines that the task may take.");
    outlook = withOutlook ? new BacklogFeatures(spec, this::shared, this::column) : null;
    for (int resource = 0; resource < resources; resource++) {
      String name = spec.resources().get(resource);
      inCapacity[resource] = column("capacity_" + name, "The machine's size.");
      inShareLeft[resource] =
          column("share_left_" + name, "The share of the machine that would be left.");
      inLeft[resource] = column("left_" + name, "The root of the amount that would be left.");
      inLeftWithoutRecent[resource] =
          column(
              "left_without_recent_" + name,
              "What would be left once this episode's tasks on it ended.");
    }
    inImbalance = column("imbalance", "The gap between the largest and the smallest share left.");
    inImbalanceAdded =
        column(
            "imbalance_added",
            "The growth in the gap between the largest and the smallest amount free.");
    inAngleToRequest =
        column("angle_to_request", "The sine of the angle between the request and what is free.");
    inAngleToQueue =
        column(
            "angle_to_queue",
            "The sine of the angle between the queue's demand and what would be left.");
    inQueueChanceLost =
        column(
            "queue_chance_lost", "The fall in the machine's chance to take the next eight tasks.");
    inQueueChanceLeft = column("queue_chance_left", "That chance after the placement.");
    inHoleLeft =
        column(
            "hole_left",
            "The root of the machine's hole, its least free resource, after the placement.");
    inHoleLost = column("hole_lost", "The fall in that root.");
    inHoleOfLargest =
        column(
            "hole_of_largest", "The square of its hole over the largest hole of a legal machine.");

    rowOfMachine = new int[machines];
    freeExp = new ExpCache(8 * machines * resources, FitProbability.SHARPNESS);
    next = new FitProbability(NEXT_TASKS, resources);
    offeredExp = new float[resources];
    roomBefore = new BacklogFeatures.Room(resources);
    roomAfter = new BacklogFeatures.Room(resources);
    lastFree = new float[machines * resources];
    lastFreeExp = new float[lastFree.length];
    Arrays.fill(lastFreeExp, 1);
    requests = new float[resources];
    demands = new float[resources];
  }

  /** The columns of the machines beyond those that every scenario has. */
  static List<String> addedColumns(Spec spec) {
    List<String> columns = spec.part("machines").columnNames();
    return columns.subList(columns.indexOf("up") + 1, columns.size());
  }

  @Override
  public int rowOf(Observation observation, int action) {
    return action < machines && observation.actionMask()[action] != 0 ? rowOfMachine[action] : -1;
  }

  @Override
  protected void write(Observation observation) {
    readShared(observation);
    readQueue(observation);
    float largestHole = TINY;
    for (int machine = observation.nextLegal(0);
        machine != Observation.NONE;
        machine = observation.nextLegal(machine + 1)) {
      rowOfMachine[machine] = add(machine);
      largestHole = max(largestHole, readMachine(observation, machine, rowOfMachine[machine]));
    }
    for (int row = 0; row < observation.legalCount(); row++) {
      float share = inHoleOfLargest.get(row) / largestHole;
      inHoleOfLargest.set(row, share * share);
    }
  }

  private void readShared(Observation seen) {
    requestSquared = 0;
    demandSquared = 0;
    for (int resource = 0; resource < resources; resource++) {
      float request = fields.request().of(seen, 0, resource);
      float demand = fields.queued().of(seen, fields.wholeQueueRow(), resource);
      requests[resource] = request;
      demands[resource] = demand;
      requestSquared += request * request;
      demandSquared += demand * demand;
      inRequest[resource].set(0, 4 * sqrt(request) - 0.7f);
      inQueued[resource].set(0, 2 * sqrt(demand) - 0.5f);
      inLoad[resource].set(0, 3 * (fields.load().of(seen, 0, resource) - 0.8f));
      offeredExp[resource] = requestExp.of(request);
    }
    inPriority.set(0, 2 * fields.priority().of(seen, 0) - 0.5f);
    inRecent.set(0, fields.arrivedInEpisode().of(seen, 0) - 0.5f);
    inQueueLength.set(0, sqrt(sqrt(fields.queuedCount().of(seen, fields.wholeQueueRow()))) - 1);
    inTime.set(0, 2 * fields.time().of(seen, 0) - 0.5f);
    inLegalShare.set(0, 2f * seen.legalCount() / machines - 1);
    if (outlook != null) {
      outlook.readShared(seen);
    }
  }

  /** Neighbours in the queue are often one job's equal tasks; those share an entry. */
  private void readQueue(Observation seen) {
    next.clear();
    int slots = Math.min(NEXT_TASKS, fields.wholeQueueRow());
    for (int slot = 0; slot < slots && fields.queuedCount().of(seen, slot) > 0; slot++) {
      boolean repeat = slot > 0;
      for (int resource = 0; resource < resources; resource++) {
        repeat =
            repeat
                && fields.queued().of(seen, slot, resource)
                    == fields.queued().of(seen, slot - 1, resource);
      }
      if (!repeat) {
        next.addKind();
        for (int resource = 0; resource < resources; resource++) {
          next.setRequestExp(resource, requestExp.of(fields.queued().of(seen, slot, resource)));
        }
      }
      next.addWeight(1f / NEXT_TASKS);
    }
  }

  /** Returns the machine's hole: its least free resource. The row's last input holds it too. */
  private float readMachine(Observation seen, int machine, int row) {
    for (int extra = 0; extra < extras.length; extra++) {
      float value = extras[extra].of(seen, machine);
      inExtra[extra].set(
          row,
          signed[extra]
              ? Math.copySign(0.2 * StrictMath.log1p(Math.abs(value)), value)
              : 2 * sqrt(value));
    }

    float leastBefore = Float.MAX_VALUE;
    float mostBefore = 0;
    float leastAfter = Float.MAX_VALUE;
    float mostAfter = 0;
    float leastFraction = 1;
    float mostFraction = 0;
    float requestDotFree = 0;
    float freeSquared = 0;
    float demandDotAfter = 0;
    float afterSquared = 0;
    for (int resource = 0; resource < resources; resource++) {
      float capacity = fields.capacity().of(seen, machine, resource);
      float request = requests[resource];
      float demand = demands[resource];
      float evicted = evictedField == null ? 0 : evictedField.of(seen, machine, resource);
      float free = max(0, capacity - fields.allocated().of(seen, machine, resource) + evicted);
      float after = max(0, free - request);
      float fraction = after / (capacity + TINY);
      inCapacity[resource].set(row, 3 * (capacity - 0.55f));
      inShareLeft[resource].set(row, 2 * fraction - 0.5f);
      inLeft[resource].set(row, 3 * sqrt(after) - 1);
      // What would be free if the tasks of this episode, which are mostly short, ended.
      inLeftWithoutRecent[resource].set(
          row, 3 * (after + fields.recent().of(seen, machine, resource)) - 0.5f);
      leastBefore = min(leastBefore, free);
      mostBefore = max(mostBefore, free);
      leastAfter = min(leastAfter, after);
      mostAfter = max(mostAfter, after);
      leastFraction = min(leastFraction, fraction);
      mostFraction = max(mostFraction, fraction);
      requestDotFree += request * free;
      freeSquared += free * free;
      demandDotAfter += demand * after;
      afterSquared += after * after;
      roomBefore.amounts[resource] = free;
      roomAfter.amounts[resource] = after;
      roomBefore.exps[resource] = expOfFree(machine * resources + resource, free);
      roomAfter.exps[resource] = roomBefore.exps[resource] * offeredExp[resource];
    }
    float chanceAfter = next.of(roomAfter.exps);
    float holeLeft = 3 * sqrt(leastAfter) - 1;
    float holeLost = 10 * (sqrt(leastBefore) - sqrt(leastAfter)) - 0.3f;
    inImbalance.set(row, 4 * (mostFraction - leastFraction) - 0.5f);
    inImbalanceAdded.set(row, 30 * ((mostAfter - leastAfter) - (mostBefore - leastBefore)));
    inAngleToRequest.set(row, 3 * sine(requestDotFree, requestSquared * freeSquared) - 1);
    inAngleToQueue.set(row, 2 * sine(demandDotAfter, demandSquared * afterSquared) - 0.7f);
    inQueueChanceLost.set(row, 4 * (next.of(roomBefore.exps) - chanceAfter));
    inQueueChanceLeft.set(row, chanceAfter - 0.5f);
    inHoleLeft.set(row, holeLeft);
    inHoleLost.set(row, holeLost);
    inHoleOfLargest.set(row, leastBefore);
    if (outlook != null) {
      outlook.readMachine(seen, machine, roomBefore, roomAfter, holeLeft, holeLost, row);
    }
    return leastBefore;
  }

  private float expOfFree(int at, float free) {
    if (lastFree[at] != free) {
      lastFree[at] = free;
      lastFreeExp[at] = freeExp.of(free);
    }
    return lastFreeExp[at];
  }

  /** Unlike the cosine, the sine tells small angles apart. */
  private static float sine(float dot, float squaredLengths) {
    return sqrt(max(0, 1 - dot * dot / (squaredLengths + TINY * TINY)));
  }

  private static float sqrt(float value) {
    return (float) Math.sqrt(value);
  }
}
