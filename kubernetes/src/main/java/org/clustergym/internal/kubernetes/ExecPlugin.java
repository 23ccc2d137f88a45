package org.clustergym.internal.kubernetes;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.AuthInfo;
import io.fabric8.kubernetes.api.model.Cluster;
import io.fabric8.kubernetes.api.model.ExecConfig;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.clustergym.InputException;
import org.clustergym.internal.io.Json;

/**
 * Runs a kubeconfig's credential plugin as kubectl does. The client library would read the plugin's
 * standard error as part of the credential.
 */
final class ExecPlugin {
  private static final int MAX_OUTPUT_BYTES = 1 << 20;
  private static final long LIMIT_SECONDS = 120;
  private static final long RENEW_EARLY_SECONDS = 30;

  private final ProcessBuilder command;
  private final String name;
  private JsonNode status = MissingNode.getInstance();
  private Instant expires = Instant.MIN;

  ExecPlugin(ExecConfig exec, Cluster cluster, Path kubeconfig) {
    name = "the credential plugin " + exec.getCommand() + " of " + kubeconfig;
    List<String> words = new ArrayList<>(exec.getArgs());
    words.add(
        0,
        exec.getCommand().contains("/")
            ? kubeconfig.toAbsolutePath().resolveSibling(exec.getCommand()).toString()
            : exec.getCommand());
    command = new ProcessBuilder(words).redirectError(ProcessBuilder.Redirect.INHERIT);
    exec.getEnv().forEach(each -> command.environment().put(each.getName(), each.getValue()));
    ObjectNode info =
        Json.object().put("apiVersion", exec.getApiVersion()).put("kind", "ExecCredential");
    ObjectNode spec = info.putObject("spec").put("interactive", false);
    if (Boolean.TRUE.equals(exec.getProvideClusterInfo())) {
      spec.putPOJO("cluster", cluster);
    }
    command.environment().put("KUBERNETES_EXEC_INFO", Json.line(info));
  }

  /** A certificate is taken once, as the client is made. */
  void giveCertificate(AuthInfo user) {
    if (status().has("clientCertificateData")) {
      user.setClientCertificateData(encoded("clientCertificateData"));
      user.setClientKeyData(encoded("clientKeyData"));
    }
  }

  private String encoded(String field) {
    return Base64.getEncoder().encodeToString(status().path(field).asText().getBytes(UTF_8));
  }

  boolean givesToken() {
    return !token().isEmpty();
  }

  String token() {
    return status().path("token").asText("");
  }

  synchronized void forget() {
    expires = Instant.MIN;
  }

  private synchronized JsonNode status() {
    if (Instant.now().plusSeconds(RENEW_EARLY_SECONDS).isAfter(expires)) {
      String output = run();
      try {
        status = Json.parse(output, name).path("status");
        JsonNode until = status.path("expirationTimestamp");
        expires =
            until.isTextual() ? OffsetDateTime.parse(until.asText()).toInstant() : Instant.MAX;
      } catch (InputException | DateTimeParseException e) {
        // The message may quote a secret.
        status = MissingNode.getInstance();
      }
      if (!status.has("token") && !status.has("clientCertificateData")) {
        forget();
        throw failure("printed no ExecCredential with a token or a certificate");
      }
    }
    return status;
  }

  private String run() {
    try {
      Process process = command.start();
      CompletableFuture.delayedExecutor(LIMIT_SECONDS, TimeUnit.SECONDS)
          .execute(process::destroyForcibly);
      process.getOutputStream().close();
      byte[] output = process.getInputStream().readNBytes(MAX_OUTPUT_BYTES);
      int exit = process.onExit().join().exitValue();
      if (exit != 0) {
        throw failure("ended with the status " + exit);
      }
      return new String(output, UTF_8);
    } catch (IOException e) {
      throw failure("cannot be run: " + e.getMessage());
    }
  }

  private InputException failure(String cause) {
    return new InputException(name + " " + cause + ". Check it with: kubectl get nodes");
  }
}
