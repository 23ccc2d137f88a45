package org.clustergym.internal.djl;

import ai.djl.ndarray.NDArray;
import ai.djl.nn.Activation;
import org.clustergym.env.Spec;
import org.clustergym.internal.network.Architecture;
import org.clustergym.internal.network.NetworkPolicy;
import org.clustergym.network.Scorer;

/** Our own networks: plain Java for rollouts, and the same as DJL operations for gradients. */
record BuiltInNetwork(Architecture architecture) implements Network {
  @Override
  public float[] randomWeights(long seed) {
    return architecture.randomWeights(seed);
  }

  @Override
  public Scorer newScorer(Spec spec) {
    return new NetworkPolicy(spec, architecture);
  }

  @Override
  public boolean readsOtherRows() {
    return architecture.body().pooled();
  }

  @Override
  public NDArray scores(NDArray weights, NDArray inputs) {
    int hidden = architecture.hidden();
    NDArray rows = weights.reshape(-1, hidden);
    NDArray units = inputs;
    for (int layer = 0, at = 0, width = architecture.inputs();
        layer < architecture.body().layers();
        layer++, at += width + 1, width = hidden) {
      NDArray sums = units.matMul(rows.get("{}:{}", at, at + width)).add(rows.get(at + width));
      if (layer == 1 && architecture.body().pooled()) {
        sums = sums.add(units.max(new int[] {1}, true).matMul(rows.get("{}:-1", -1 - hidden)));
      }
      units = Activation.relu(sums);
    }
    return units.matMul(rows.get("-1")).flatten();
  }
}
