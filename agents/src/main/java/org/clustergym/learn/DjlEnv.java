package org.clustergym.learn;

import ai.djl.modality.rl.ActionSpace;
import ai.djl.modality.rl.ReplayBuffer;
import ai.djl.modality.rl.env.RlEnv;
import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDList;
import ai.djl.ndarray.NDManager;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.clustergym.InputException;
import org.clustergym.env.Env;
import org.clustergym.env.FeatureTable;
import org.clustergym.env.Scenario;
import org.clustergym.internal.djl.Djl;

/**
 * An environment as DJL's {@link RlEnv}, for its {@code QAgent} and others. An observation is the
 * agent's inputs that all choices share, and an action is the inputs of one legal choice.
 */
public final class DjlEnv implements RlEnv {
  private final Env env;
  private final FeatureTable features;

  /** How many of the first features all choices share. */
  private final int shared;

  private final ReplayBuffer buffer;
  private final NDManager manager = Djl.newManager();
  private NDManager current = manager.newSubManager();
  private NDList observation = new NDList();
  private ActionSpace actions = new ActionSpace();

  /** Starts the first episode of the seed's list. Each {@link #reset} goes to the next. */
  public DjlEnv(Scenario scenario, String split, long seed, ReplayBuffer buffer) {
    this.buffer = buffer;
    env = scenario.newEnv(split);
    features =
        FeatureTable.ofAgent(
            env.spec(), scenario.inputs().features(env.spec()), name -> true, List.of());
    shared = (int) features.inputs().stream().filter(input -> input.value().isShared()).count();
    env.reset(seed);
    look();
  }

  /** The names of an observation's values. */
  public List<String> observationNames() {
    return features.names().subList(0, shared);
  }

  /** The names of an action's values. */
  public List<String> actionNames() {
    return features.names().subList(shared, features.inputs().size());
  }

  /** The environment within, for its {@link Env#result}. */
  public Env env() {
    return env;
  }

  @Override
  public void reset() {
    env.reset();
    look();
  }

  private void look() {
    current.close();
    current = manager.newSubManager();
    // After the end DJL's agents still look at the actions, so there is one of zeros.
    int count = env.done() ? 0 : features.read(env.observation());
    float[] whole = new float[features.inputs().size()];
    actions = new ActionSpace();
    for (int row = 0; row < Math.max(1, count); row++) {
      if (count > 0) {
        features.copyRow(row, whole, 0);
      }
      actions.add(new NDList(current.create(Arrays.copyOfRange(whole, shared, whole.length))));
    }
    observation = new NDList(current.create(Arrays.copyOf(whole, shared)));
  }

  @Override
  public NDList getObservation() {
    return observation;
  }

  @Override
  public ActionSpace getActionSpace() {
    return actions;
  }

  @Override
  public RlEnv.Step step(NDList action, boolean training) {
    int choice =
        IntStream.range(0, actions.size())
            .filter(row -> actions.get(row).head().contentEquals(action.head()))
            .findFirst()
            .orElseThrow(() -> new InputException("the action is not one of getActionSpace()"));
    float[] before = observation.head().toFloatArray();
    float[] taken = action.head().toFloatArray();
    float reward = (float) env.step(features.action(choice));
    look();
    // A step that no buffer takes lasts until the next one.
    NDManager own = (training ? manager : current).newSubManager();
    ActionSpace next = new ActionSpace();
    actions.forEach(each -> next.add(new NDList(own.create(each.head().toFloatArray()))));
    Taken step =
        new Taken(
            own,
            new NDList(own.create(before)),
            new NDList(own.create(taken)),
            new NDList(own.create(observation.head().toFloatArray())),
            next,
            own.create(reward),
            env.done());
    if (training) {
      buffer.addStep(step);
    }
    return step;
  }

  @Override
  public RlEnv.Step[] getBatch() {
    return buffer.getBatch();
  }

  @Override
  public void close() {
    manager.close();
  }

  private record Taken(
      NDManager manager,
      NDList getPreObservation,
      NDList getAction,
      NDList getPostObservation,
      ActionSpace getPostActionSpace,
      NDArray getReward,
      boolean isDone)
      implements RlEnv.Step {
    @Override
    public void close() {
      manager.close();
    }
  }
}
