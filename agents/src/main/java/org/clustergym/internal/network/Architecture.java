package org.clustergym.internal.network;

import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.clustergym.InputException;
import org.clustergym.env.FeatureTable;
import org.clustergym.env.Features;
import org.clustergym.env.InputSet;
import org.clustergym.env.Scenario;
import org.clustergym.env.Spec;
import org.clustergym.internal.lanes.Lanes;
import org.clustergym.internal.util.Rng;

/**
 * The scoring network, which is applied to each row with the same weights.
 *
 * <p>A built-in one's weights are one flat array: a matrix of {@link #inputs} rows by {@code
 * hidden} columns and its biases, a square matrix and biases for each further layer, the matrix of
 * the pooled units if there is one, then the output weights.
 *
 * @param extraColumns what {@code set} reads of the columns that not every scenario has
 * @param inputNames the set's shared inputs, its inputs of a row, then any of the user's own
 *     features
 */
public record Architecture(
    InputSet set, List<String> extraColumns, List<String> inputNames, NetworkShape body) {

  /** What the names of the user's own features begin with. */
  private static final String USERS = FeatureTable.PART + ".";

  public Architecture {
    if (body.builtIn() && body.hidden() % Lanes.UNITS != 0) {
      throw new InputException(
          "network.hidden must be a multiple of " + Lanes.UNITS + ", not " + body.hidden());
    }
  }

  public int hidden() {
    return body.hidden();
  }

  /** For a new network, which takes all that the scenario shows. */
  public static Architecture of(Scenario scenario, Spec spec, int hidden) {
    return of(scenario, spec, scenario.inputs(), NetworkShape.plain(hidden));
  }

  /** {@code set} is one of the scenario's. */
  public static Architecture of(Scenario scenario, Spec spec, InputSet set, NetworkShape body) {
    List<String> shown =
        spec.hasPart(FeatureTable.PART) ? spec.part(FeatureTable.PART).columnNames() : List.of();
    List<String> builtIn = scenario.inputs().columns(spec);
    // Where the set's own inputs are shown too, they stand together.
    int from = Collections.indexOfSubList(shown, builtIn);
    List<String> users =
        shown.stream()
            .filter(name -> from < 0 || !builtIn.contains(name))
            .map(name -> USERS + name)
            .toList();
    return of(set, spec, set.extraColumns().apply(spec), users, body);
  }

  /** Of {@code named}, only the user's own features count; the set names the rest. */
  static Architecture of(
      InputSet set, Spec spec, List<String> extraColumns, List<String> named, NetworkShape body) {
    Stream<String> own =
        set.factory().apply(spec, extraColumns).inputs().stream().map(Features.Input::name);
    return new Architecture(
        set,
        extraColumns,
        Stream.concat(own, named.stream().filter(name -> name.startsWith(USERS))).toList(),
        body);
  }

  /** The same network with only some of its inputs. */
  public Architecture taking(Predicate<String> input) {
    return new Architecture(set, extraColumns, inputNames.stream().filter(input).toList(), body);
  }

  public FeatureTable newFeatures(Spec spec) {
    List<String> users =
        inputNames.stream()
            .filter(name -> name.startsWith(USERS))
            .map(name -> name.substring(USERS.length()))
            .toList();
    return FeatureTable.ofAgent(
        spec, set.factory().apply(spec, extraColumns), inputNames::contains, users);
  }

  /** The inputs as the observation's part {@code features} names them. */
  public List<String> columnNames() {
    return inputNames.stream()
        .map(name -> name.startsWith(USERS) ? name.substring(USERS.length()) : name)
        .toList();
  }

  public int inputs() {
    return inputNames.size();
  }

  public int weights() {
    return body.weights(inputs());
  }

  public float[] randomWeights(long seed) {
    Rng rng = new Rng(seed);
    float[] weights = new float[weights()];
    for (int i = 0; i < weights.length; i++) {
      int row = i / hidden() - inputs();
      boolean bias = row % (hidden() + 1) == 0 && row / (hidden() + 1) < body.layers();
      double scale = row < 0 ? 1 / Math.sqrt(inputs()) : bias ? 0 : 1 / Math.sqrt(hidden());
      weights[i] = (float) (scale * rng.nextGaussian());
    }
    return weights;
  }
}
