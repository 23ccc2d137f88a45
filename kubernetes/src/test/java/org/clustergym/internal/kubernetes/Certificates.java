package org.clustergym.internal.kubernetes;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Path;

/** Self-signed certificates for servers on loopback. */
final class Certificates {
  private Certificates() {}

  /** Writes NAME.crt and NAME.key. */
  static void make(Path folder, String name, String alternativeName)
      throws IOException, InterruptedException {
    String command =
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=%1$s -addext subjectAltName=%2$s -keyout %1$s.key -out %1$s.crt"
            .formatted(name, alternativeName);
    assumeTrue(
        new ProcessBuilder("sh", "-c", command).directory(folder.toFile()).start().waitFor() == 0,
        "needs openssl");
  }
}
