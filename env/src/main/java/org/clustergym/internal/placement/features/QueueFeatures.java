package org.clustergym.internal.placement.features;

import static java.lang.Math.max;
import static java.lang.Math.min;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.clustergym.env.Observation;
import org.clustergym.env.Spec;
import org.clustergym.scenario.Features;
import org.clustergym.scenario.InputSet;
import org.jspecify.annotations.Nullable;

/** Inputs for packing with a queue: a row for each legal machine. */
final class QueueFeatures implements Features {
  static final InputSet SET = set("queue-outlook", true).succeeding(set("queue", false));

  // However many the observation shows, so that a longer queue part changes no input.
  private static final int NEXT_TASKS = 8;

  private static final float TINY = 1e-9f;

  private final int resources;
  private final int machines;
  private final CommonFields fields;
  private final int width;

  /**
   * The columns that this scenario adds, by their place among the extra inputs. Any other stays 0.
   */
  private final Spec.Field[] extras;

  private final int[] inputOfExtra;
  private final int extraInputs;

  /** What a row's placement would evict; null in a scenario without preemption. */
  private final Spec.@Nullable Field evictedField;

  private final List<String> sharedNames;
  private final List<String> rowNames;

  private final float[] shared;
  private final float[] rows;
  private final int[] machineOfRow;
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
    outlook = withOutlook ? new BacklogFeatures(spec) : null;
    List<String> present = extraColumns.stream().filter(addedColumns(spec)::contains).toList();
    extras = present.stream().map(name -> spec.field("machines", name)).toArray(Spec.Field[]::new);
    inputOfExtra = present.stream().mapToInt(extraColumns::indexOf).toArray();
    extraInputs = extraColumns.size();
    evictedField =
        addedColumns(spec).contains("evicted_tasks") ? spec.amounts("machines", "evicted") : null;
    fields = CommonFields.of(spec);
    sharedNames =
        Stream.of(
                InputSet.perResource(spec, "request", "queued", "load"),
                List.of("priority", "recent", "queue_length", "time", "legal_share"),
                withOutlook ? BacklogFeatures.sharedNames(spec) : List.<String>of())
            .flatMap(List::stream)
            .toList();
    rowNames =
        Stream.of(
                extraColumns,
                withOutlook ? BacklogFeatures.ROW_NAMES : List.<String>of(),
                InputSet.perResource(spec, "capacity", "share_left", "left", "left_without_recent"),
                List.of(
                    "imbalance",
                    "imbalance_added",
                    "angle_to_request",
                    "angle_to_queue",
                    "queue_chance_lost",
                    "queue_chance_left",
                    "hole_left",
                    "hole_lost",
                    "hole_of_largest"))
            .flatMap(List::stream)
            .toList();
    width = rowNames.size();
    resources = spec.resources().size();
    machines = spec.machines();
    shared = new float[sharedNames.size()];
    rows = new float[machines * width];
    machineOfRow = new int[machines];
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
  public List<String> sharedNames() {
    return sharedNames;
  }

  @Override
  public List<String> rowNames() {
    return rowNames;
  }

  @Override
  public float[] shared() {
    return shared;
  }

  @Override
  public float[] rows() {
    return rows;
  }

  @Override
  public int action(int row) {
    return machineOfRow[row];
  }

  @Override
  public int rowOf(Observation observation, int action, int count) {
    return action < machines && observation.actionMask()[action] != 0 ? rowOfMachine[action] : -1;
  }

  @Override
  public int read(Observation observation) {
    readShared(observation);
    readQueue(observation);
    int row = 0;
    float largestHole = TINY;
    for (int machine = observation.nextLegal(0);
        machine != Observation.NONE;
        machine = observation.nextLegal(machine + 1)) {
      machineOfRow[row] = machine;
      rowOfMachine[machine] = row;
      largestHole = max(largestHole, readMachine(observation, machine, row++));
    }

    for (int i = 1; i <= row; i++) {
      float share = rows[i * width - 1] / largestHole;
      rows[i * width - 1] = share * share;
    }
    return row;
  }

  private void readShared(Observation seen) {
    int i = 0;
    requestSquared = 0;
    demandSquared = 0;
    for (int resource = 0; resource < resources; resource++) {
      float request = fields.request().of(seen, 0, resource);
      float demand = fields.queued().of(seen, fields.wholeQueueRow(), resource);
      requests[resource] = request;
      demands[resource] = demand;
      requestSquared += request * request;
      demandSquared += demand * demand;
      shared[i++] = 4 * sqrt(request) - 0.7f;
      shared[i++] = 2 * sqrt(demand) - 0.5f;
      shared[i++] = 3 * (fields.load().of(seen, 0, resource) - 0.8f);
      offeredExp[resource] = requestExp.of(request);
    }
    shared[i++] = 2 * fields.priority().of(seen, 0) - 0.5f;
    shared[i++] = fields.arrivedInEpisode().of(seen, 0) - 0.5f;
    shared[i++] = sqrt(sqrt(fields.queuedCount().of(seen, fields.wholeQueueRow()))) - 1;
    shared[i++] = 2 * fields.time().of(seen, 0) - 0.5f;
    shared[i++] = 2f * seen.legalCount() / machines - 1;
    if (outlook != null) {
      outlook.readShared(seen, shared, i);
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
      rows[row * width + inputOfExtra[extra]] = 2 * sqrt(extras[extra].of(seen, machine));
    }
    int i = row * width + extraInputs + (outlook == null ? 0 : BacklogFeatures.ROW_NAMES.size());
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
      rows[i++] = 3 * (capacity - 0.55f);
      rows[i++] = 2 * fraction - 0.5f;
      rows[i++] = 3 * sqrt(after) - 1;
      // What would be free if the tasks of this episode, which are mostly short, ended.
      rows[i++] = 3 * (after + fields.recent().of(seen, machine, resource)) - 0.5f;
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
    rows[i++] = 4 * (mostFraction - leastFraction) - 0.5f;
    rows[i++] = 30 * ((mostAfter - leastAfter) - (mostBefore - leastBefore));
    rows[i++] = 3 * sine(requestDotFree, requestSquared * freeSquared) - 1;
    rows[i++] = 2 * sine(demandDotAfter, demandSquared * afterSquared) - 0.7f;
    rows[i++] = 4 * (next.of(roomBefore.exps) - chanceAfter);
    rows[i++] = chanceAfter - 0.5f;
    rows[i++] = holeLeft;
    rows[i++] = holeLost;
    rows[i] = leastBefore;
    if (outlook != null) {
      outlook.readMachine(
          seen,
          machine,
          roomBefore,
          roomAfter,
          holeLeft,
          holeLost,
          rows,
          row * width + extraInputs);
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
