package org.clustergym.internal.network;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import org.apache.commons.codec.digest.DigestUtils;
import org.clustergym.InputException;
import org.clustergym.internal.lanes.Lanes;

/**
 * The weights of a scoring network, laid out as {@link Architecture} says, in the form that goes
 * between Python and Java.
 *
 * @param inputs named as the columns of the observation's part {@code features}
 */
public record NamedWeights(List<String> inputs, NetworkShape body, List<Float> weights) {
  /** Of weights as little-endian 32-bit floats. */
  public static String sha256(List<Float> weights) {
    ByteBuffer bytes =
        ByteBuffer.allocate(Float.BYTES * weights.size()).order(ByteOrder.LITTLE_ENDIAN);
    weights.forEach(bytes::putFloat);
    return DigestUtils.sha256Hex(bytes.array());
  }

  /** The fewest hidden units that an {@link Architecture} with these weights can have. */
  public int hiddenInJava() {
    return (body.hidden() + Lanes.UNITS - 1) / Lanes.UNITS * Lanes.UNITS;
  }

  /** The same scores from other columns. One that this network lacks gets no weight. */
  public NamedWeights over(List<String> columns) {
    List<String> missing = inputs.stream().filter(name -> !columns.contains(name)).toList();
    if (!missing.isEmpty()) {
      throw new InputException(
          "this policy needs the feature columns %s. Name their providers in observation.features"
              .formatted(missing));
    }
    return select(columns);
  }

  /** As {@link #over}, but any input that is left out counts as 0. */
  NamedWeights select(List<String> columns) {
    float[] own = Floats.toArray(weights);
    int hidden = body.hidden();
    float[] moved = new float[(columns.size() + body.rowsAfterInputs()) * hidden];
    for (int column = 0; column < columns.size(); column++) {
      int input = inputs.indexOf(columns.get(column));
      if (input >= 0) {
        System.arraycopy(own, input * hidden, moved, column * hidden, hidden);
      }
    }
    System.arraycopy(
        own,
        inputs.size() * hidden,
        moved,
        columns.size() * hidden,
        body.rowsAfterInputs() * hidden);
    return new NamedWeights(columns, body, Floats.toList(moved));
  }

  /**
   * The same scores from a network that may be wider. Its further units keep their weights from
   * {@code spare}, so that they can learn, but add nothing yet.
   */
  public float[] in(Architecture architecture, float[] spare) {
    NetworkShape shape = architecture.body();
    if (!shape.name().equals(body.name()) || shape.layers() != body.layers()) {
      throw new InputException(
          "this policy is the network '%s' with %d layers of %d units. Leave the settings under network to it"
              .formatted(body.name(), body.layers(), body.hidden()));
    }
    if (body.hidden() > shape.hidden()) {
      throw new InputException(
          "this policy has %d hidden units, more than network.hidden. Set that to %d"
              .formatted(body.hidden(), hiddenInJava()));
    }
    return over(architecture.columnNames()).widened(shape, spare);
  }

  float[] widened(NetworkShape shape, float[] spare) {
    float[] own = Floats.toArray(weights);
    float[] wide = spare.clone();
    int narrow = body.hidden();
    int width = shape.hidden();
    int to = 0;
    for (int row = 0; row < own.length / narrow; row++, to += width) {
      System.arraycopy(own, row * narrow, wide, to, narrow);
      // After a square matrix come the rows of the further units, which feed none of the old ones.
      int inLayer = row - inputs.size();
      for (int unit = narrow;
          inLayer > 0
              && inLayer % (narrow + 1) == narrow
              && row < own.length / narrow - 1
              && unit < width;
          unit++) {
        to += width;
        Arrays.fill(wide, to, to + narrow, 0);
      }
    }
    Arrays.fill(wide, wide.length - width + narrow, wide.length, 0);
    return wide;
  }
}
