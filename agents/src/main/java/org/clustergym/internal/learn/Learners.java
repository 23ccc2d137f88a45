package org.clustergym.internal.learn;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiFunction;
import org.clustergym.internal.djl.Djl;
import org.clustergym.internal.io.Json;
import org.clustergym.internal.util.Providers;
import org.clustergym.learn.Actors;
import org.clustergym.learn.Learner;
import org.clustergym.learn.LearnerProvider;
import org.clustergym.scenario.Settings;

/**
 * The values of {@code train.learner}. Each of our own has its defaults in {@code
 * configs/learners/}.
 */
public final class Learners {
  private static final List<BuiltIn> BUILT_IN =
      List.of(
          new BuiltIn("es", EvolutionStrategies::new),
          new BuiltIn("ppo", Ppo::new),
          new BuiltIn("dqn", Dqn::new),
          new BuiltIn("bc", BehaviourCloning::new));

  private record BuiltIn(String name, BiFunction<Settings, Actors, Learner> factory)
      implements LearnerProvider {
    @Override
    public Learner create(Map<String, Double> settings, Actors actors) {
      return factory.apply(actors.config(), actors);
    }
  }

  private Learners() {}

  private static LearnerProvider named(String name) {
    Djl.turnOffTelemetry(); // A user's class may load DJL as soon as it is found.
    return Providers.named(
        "learner",
        name.strip().toLowerCase(Locale.ROOT),
        LearnerProvider.class,
        Providers.byName(
            LearnerProvider.class, BUILT_IN, provider -> provider.name().toLowerCase(Locale.ROOT)));
  }

  private static String key(LearnerProvider provider, String setting) {
    return (provider.name() + "." + setting).toLowerCase(Locale.ROOT);
  }

  /** The defaults of a learner, and of training in general. */
  public static Settings defaults(String name) {
    LearnerProvider provider = named(name);
    ObjectNode own = Json.object().put("train.learner", provider.name());
    new TreeMap<>(provider.settings())
        .forEach((setting, value) -> own.put(key(provider, setting), value));
    return Settings.packaged(
            "learners/" + (provider instanceof BuiltIn ? provider.name() : "common") + ".json")
        .plus(Settings.of(own));
  }

  /** Weights that imitate {@code bc.teacher}, for another learner to start from. */
  public static float[] warmStart(Settings config, Actors actors, float[] weights, long seed) {
    return new BehaviourCloning(config, actors)
        .warmStart(weights, seed, config.integer("bc.warm_start_iterations", 1, 100_000));
  }

  public static Learner create(Settings config, Actors actors) {
    LearnerProvider provider = named(config.text("train.learner"));
    Map<String, Double> settings = new HashMap<>(provider.settings());
    settings.replaceAll(
        (setting, standard) ->
            config.number(key(provider, setting), -Double.MAX_VALUE, Double.MAX_VALUE));
    Learner learner = provider.create(settings, actors);
    // Fails now, if the engine is missing, not after the first rollouts.
    Djl.newManager().close();
    return learner;
  }
}
