package org.clustergym.internal.network;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.clustergym.env.Expression;
import org.clustergym.env.FeatureTable;
import org.clustergym.env.Features;
import org.clustergym.internal.lanes.Lanes;
import org.clustergym.internal.lanes.LanesInUse;

/**
 * The forward pass of a built-in network of any depth, on the column operations. A call into DJL
 * would cost many times its arithmetic. For one thread.
 */
final class Layers implements Forward {
  private final NetworkShape shape;
  private final int hidden;

  /**
   * The inputs' positions, with the shared ones first. The weights' rows are kept in this order.
   */
  private final int[] order;

  private final Expression[] inputs;
  private final float[] shared;
  private final float[][] columns;
  private final float[] weights;
  private final float[] starts;
  private final float[] pooled;

  /** For each layer but the last, a column for each unit. */
  private final float[][][] units;

  private float[] scores = {};

  Layers(FeatureTable features, NetworkShape shape) {
    this.shape = shape;
    hidden = shape.hidden();
    List<Expression> all = features.inputs().stream().map(Features.Input::value).toList();
    order =
        IntStream.range(0, all.size())
            .boxed()
            .sorted(Comparator.comparing(input -> !all.get(input).isShared()))
            .mapToInt(input -> input)
            .toArray();
    inputs = Arrays.stream(order).mapToObj(all::get).toArray(Expression[]::new);
    shared = new float[(int) all.stream().filter(Expression::isShared).count()];
    columns = new float[inputs.length - shared.length][];
    weights = new float[shape.weights(inputs.length) + Lanes.PADDING];
    starts = new float[Lanes.padded(hidden)];
    pooled = new float[hidden];
    units = new float[shape.layers() - 1][hidden][];
  }

  @Override
  public void load(float[] newWeights) {
    System.arraycopy(newWeights, 0, weights, 0, shape.weights(inputs.length));
    for (int input = 0; input < order.length; input++) {
      System.arraycopy(newWeights, order[input] * hidden, weights, input * hidden, hidden);
    }
  }

  @Override
  public float[] score(int rows) {
    follow(rows);
    for (int input = 0; input < shared.length; input++) {
      shared[input] = inputs[input].value();
    }
    int outputsAt = shape.weights(inputs.length) - hidden;
    int biasesAt = inputs.length * hidden;
    int matrixAt = shared.length * hidden;
    float[][] below = columns;
    begin(biasesAt, shared, 0);
    for (float[][] layer : units) {
      LanesInUse.get().layer(below, weights, matrixAt, starts, layer, rows);
      matrixAt = biasesAt + hidden;
      biasesAt = matrixAt + hidden * hidden;
      if (layer == units[0] && shape.pooled()) {
        for (int unit = 0; unit < hidden; unit++) {
          pooled[unit] = layer[unit][Lanes.firstOfMost(layer[unit], 1, rows)];
        }
        begin(biasesAt, pooled, outputsAt - hidden * hidden);
      } else {
        System.arraycopy(weights, biasesAt, starts, 0, hidden);
      }
      below = layer;
    }
    LanesInUse.get().lastLayer(below, weights, matrixAt, starts, hidden, outputsAt, scores, rows);
    return scores;
  }

  /** Begins a layer's sums with its biases, and the inputs that all rows share. */
  private void begin(int biasesAt, float[] common, int matrixAt) {
    System.arraycopy(weights, biasesAt, starts, 0, hidden);
    LanesInUse.get()
        .addProduct(common, 0, 0, 1, common.length, weights, matrixAt, hidden, starts, 0, 1);
  }

  /** The features' columns are replaced when a decision outgrows them. */
  private void follow(int rows) {
    if (columns.length > 0 && columns[0] != inputs[shared.length].values()) {
      Arrays.setAll(columns, column -> inputs[shared.length + column].values());
    }
    if (scores.length < rows) {
      scores = new float[Lanes.padded(2 * rows)];
      for (float[][] layer : units) {
        Arrays.setAll(layer, unit -> scores.clone());
      }
    }
  }
}
