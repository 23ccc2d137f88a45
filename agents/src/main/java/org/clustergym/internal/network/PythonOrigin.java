package org.clustergym.internal.network;

import com.fasterxml.jackson.databind.node.ObjectNode;
import org.clustergym.env.Scenario;
import org.clustergym.env.Spec;
import org.clustergym.internal.io.Disk;

/**
 * How Python trained a saved network. Such a network scores every legal action, as it did there.
 *
 * @param providers where its inputs come from, as in the setting {@code observation.features}
 * @param config the settings of the environment that it trained in
 * @param onnxSha256 of the model beside the file; empty if the network is our own kind
 * @param readsOtherRows whether that model must see the rows of illegal actions too
 */
public record PythonOrigin(
    String version,
    String traceFingerprint,
    String providers,
    boolean defers,
    boolean namesDevices,
    ObjectNode config,
    String onnxSha256,
    boolean readsOtherRows) {
  public static PythonOrigin of(
      Scenario scenario, Spec spec, String onnxSha256, boolean readsOtherRows) {
    String shown = scenario.config().text("observation.features");
    return new PythonOrigin(
        Disk.productVersion(),
        scenario.source().fingerprint(),
        shown.isBlank() ? scenario.inputs().name() : shown,
        spec.defers(),
        spec.namesDevices(),
        scenario.config().toJson(),
        onnxSha256,
        readsOtherRows);
  }
}
