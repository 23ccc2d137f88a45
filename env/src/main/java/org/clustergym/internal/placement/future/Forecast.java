package org.clustergym.internal.placement.future;

import java.util.ArrayList;
import java.util.List;
import java.util.function.ObjLongConsumer;
import org.clustergym.internal.placement.WorkloadSampler;
import org.clustergym.internal.placement.future.Past.Task;
import org.clustergym.internal.placement.state.Workload;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.util.Rng;

/**
 * Draws the tasks of a future: those that are here now, and then arrivals. The arrivals are a
 * stretch of this episode's past or, as often, of an episode of the train split. A task lasts as
 * those with its priority and request have in this episode. Once it outlasts them, it lasts as
 * those with its priority did in the train split.
 */
final class Forecast {
  /** Episodes of the train split are kept until they have this many machines in all. */
  private static final int TRAIN_MACHINES = 8192;

  private static final int MOST_TRAIN_EPISODES = 128;

  interface Arrivals {
    /** The time counts from the future's start. */
    void accept(Task like, long atMicros, long durationMicros);
  }

  private final List<Past> train = new ArrayList<>();
  private final Lifetimes trainByGroup = new Lifetimes();
  private final Lifetimes ownByKind = new Lifetimes();
  private Past own = new Past(0, List.of());
  private long spanMicros;

  Forecast(WorkloadSampler trainSplit, List<String> resources) {
    Workload drawn = new Workload(resources, trainSplit.machines());
    int episodes = Math.min(MOST_TRAIN_EPISODES, 1 + (TRAIN_MACHINES - 1) / trainSplit.machines());
    for (int seed = 0; seed < episodes; seed++) {
      trainSplit.draw(seed, drawn);
      Past episode = Past.whole(drawn, trainSplit::traits);
      episode
          .tasks()
          .forEach(task -> trainByGroup.add(task.group(), task.ranMicros(), task.ended()));
      train.add(episode);
    }
    trainByGroup.seal();
  }

  /** The span is at most an episode's length. */
  void goOnFrom(Past soFar, long spanMicros) {
    this.spanMicros = spanMicros;
    own = soFar;
    ownByKind.clear();
    soFar.tasks().forEach(task -> ownByKind.add(task.kind(), task.ranMicros(), task.ended()));
    ownByKind.seal();
  }

  long spanMicros() {
    return spanMicros;
  }

  /** Gives each task that waits or runs with its whole duration, and then the arrivals. */
  void draw(long seed, ObjLongConsumer<Task> present, Arrivals arrivals) {
    for (int at = 0; at < own.tasks().size(); at++) {
      Task task = own.tasks().get(at);
      if (!task.ended()) {
        present.accept(task, duration(task, seed, at));
      }
    }
    Rng rng = new Rng(seed);
    boolean repeats = own.untilMicros() >= spanMicros && rng.nextInt(2) == 0;
    Past past = repeats ? own : train.get(rng.nextInt(train.size()));
    long fromMicros = (long) (rng.nextDouble() * (double) (past.untilMicros() - spanMicros));
    for (Task task : past.between(fromMicros, fromMicros + spanMicros)) {
      arrivals.accept(
          task,
          task.arrivalMicros() - fromMicros,
          task.ended()
              ? task.ranMicros()
              : repeats ? duration(task, seed, rng.nextLong()) : Table.NEVER);
    }
  }

  private long duration(Task task, long seed, long stream) {
    long micros = ownByKind.draw(task.kind(), task.ranMicros(), new Rng(Rng.derive(seed, stream)));
    if (micros < 0) {
      // A job's tasks mostly last about as long as each other, so those of a kind share this draw.
      micros = trainByGroup.draw(task.group(), ~micros, new Rng(Rng.derive(seed, task.kind())));
    }
    return micros < 0 ? Table.NEVER : micros;
  }
}
