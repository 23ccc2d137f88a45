package org.clustergym.env;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.clustergym.InputException;
import org.clustergym.Internal;
import org.clustergym.internal.util.Names;
import org.clustergym.scenario.Columns;
import org.clustergym.scenario.Dynamics;
import org.clustergym.scenario.EpisodeSource;
import org.clustergym.scenario.Settings;

/**
 * A workload and its rules, from which environments are made. Safe to share between threads.
 *
 * <pre>{@code
 * Env env = Scenario.load("BorgSynth-v0").newEnv("train");
 * Observation observation = env.reset(42);
 * while (!env.done()) {
 *   env.step(observation.nextLegal(0));
 * }
 * }</pre>
 */
public final class Scenario {
  private final String id;
  private final Settings config;
  private final EpisodeSource source;
  private final Optional<Formula> onlyReader;

  @Internal
  public Scenario(String id, Settings config, EpisodeSource source) {
    this(id, config, source, Optional.empty());
  }

  private Scenario(String id, Settings config, EpisodeSource source, Optional<Formula> onlyReader) {
    this.onlyReader = onlyReader;
    this.id = id;
    this.config = config;
    this.source = source;
  }

  /** Our scenarios and those of providers, including any whose trace has not been imported. */
  public static List<String> ids() {
    return Catalog.ids();
  }

  /**
   * Loads a scenario, by its id or from a file whose name ends in {@code .json}.
   *
   * @throws org.clustergym.InputException if there is no such scenario, or its trace has not been
   *     imported
   */
  public static Scenario load(String id) {
    return load(id, Map.of());
  }

  /**
   * Loads a scenario, by its id or from a scenario file, with some settings changed, such as {@code
   * "cluster.machines"} to 1000.
   */
  public static Scenario load(String idOrFile, Map<String, ?> settings) {
    ScenarioFile file = ScenarioFile.resolve(idOrFile);
    Map<String, Object> changed = new LinkedHashMap<>(file.settings());
    changed.putAll(settings);
    Settings config = Catalog.defaults(file.id(), changed.keySet()).with(changed);
    return new Scenario(file.id(), config, Catalog.load(file.id(), config));
  }

  /** One of {@link #ids}. For a scenario file it is the built-in scenario that the file changes. */
  public String id() {
    return id;
  }

  /** What its episodes are scored by. */
  public Measure score() {
    return Measure.of(source.score());
  }

  /** The names that {@link #newEnv} takes, such as "train" and "test". */
  public List<String> splits() {
    List<String> named = config.sections("splits");
    return named.isEmpty() ? List.of("train", "validation", "test") : named;
  }

  /**
   * A new environment, which must be reset before its first step.
   *
   * @throws org.clustergym.InputException if the split is not one of {@link #splits}, or a setting
   *     does not suit it
   */
  public Env newEnv(String split) {
    if (!splits().contains(split)) {
      throw Names.unknown("split", split, splits());
    }
    return new Env(this, (columns, ledger) -> source.open(split, columns, ledger), split);
  }

  /**
   * From 1 to 16,384 new environments of a split, on no more threads than environments. Close it to
   * end the threads.
   */
  public VectorEnv newVectorEnv(String split, int envs, int threads) {
    return new VectorEnv(() -> newEnv(split), envs, threads);
  }

  /**
   * What a policy of this scenario would see of a cluster that you describe, with no episode behind
   * it. It has a row for each of your machines, however many they are.
   */
  public Observation observe(ClusterState state) {
    if (!(source instanceof ClusterState.Reader reader)) {
      throw new InputException(
          "this scenario observes more than a ClusterState describes. Use one whose machines and tasks are only amounts");
    }
    Columns columns = newColumns();
    Dynamics dynamics = reader.describe(state, columns);
    Observation observation = new Observation(this, dynamics, columns);
    dynamics.reset(0);
    observation.update(true);
    return observation;
  }

  /**
   * This scenario with the shape of its Gymnasium environment, for a model over whole observations.
   * Where the rows are waiting work, only the first so many are then shown, and {@link
   * Observation#hiddenRows} counts the rest. Play its baselines in this scenario too.
   */
  public Scenario withFixedShape() {
    Map<String, Integer> limits = new LinkedHashMap<>(source.fixedShape());
    limits.keySet().removeIf(key -> !config.text(key).equals("0"));
    return limits.isEmpty() ? this : with(limits);
  }

  /**
   * The names of its baselines: "random", and its provider's heuristics that suit its settings and
   * see no future. "rollout" is left out, since it is a thousand times slower than the others.
   */
  public List<String> heuristics() {
    Spec spec = newEnv(splits().get(0)).spec();
    return Catalog.heuristics(id).stream()
        .filter(each -> each.supports(spec) && !each.isClairvoyant(spec))
        .map(Heuristic::name)
        .filter(name -> !name.equals(Rollout.NAME))
        .toList();
  }

  @Internal
  public Columns newColumns() {
    return new Columns(config, source.fixedShape());
  }

  /** With other values for settings that its workload does not depend on. */
  @Internal
  public Scenario with(Map<String, ?> settings) {
    return new Scenario(id, config.with(settings), source);
  }

  /** The same, in which the columns that a formula does not read may be left unwritten. */
  @Internal
  public Scenario readOnlyBy(Formula formula) {
    return new Scenario(id, config, source, Optional.of(formula));
  }

  Optional<Formula> onlyReader() {
    return onlyReader;
  }

  /** What an agent of this scenario is given for each choice. */
  public InputSet inputs() {
    return agentInputs().inputs();
  }

  @Internal
  public Map<String, InputSet> inputSets() {
    return agentInputs().inputSets();
  }

  private AgentInputs agentInputs() {
    return source instanceof AgentInputs own ? own : () -> ColumnInputs.SET;
  }

  @Internal
  public Settings config() {
    return config;
  }

  @Internal
  public EpisodeSource source() {
    return source;
  }
}
