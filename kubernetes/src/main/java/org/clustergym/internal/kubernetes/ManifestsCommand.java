package org.clustergym.internal.kubernetes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.text.StringSubstitutor;
import org.clustergym.InputException;
import org.clustergym.cli.Subcommand;
import org.clustergym.internal.io.Disk;
import org.clustergym.internal.io.Json;
import org.clustergym.internal.network.Checkpoint;
import org.clustergym.internal.policy.PolicyNames;
import org.clustergym.internal.util.Names;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command {@code manifests}. */
@Command(
    name = "manifests",
    description =
        "Print what Kubernetes needs for 'serve': RBAC rules, and a scheduler with a sidecar.")
public final class ManifestsCommand implements Subcommand {
  private static final List<String> PARTS = List.of("rbac", "sidecar", "scheduler");

  /** The scheduler's configuration is no object of the API. The sidecar holds a copy of it. */
  private static final List<String> APPLICABLE = PARTS.subList(0, 2);

  private static final String POLICY_FOLDER = "/etc/clustergym-policy";
  private static final int SCHEDULER_PORT = 10_259;

  /** kubectl apply keeps a copy of each object in an annotation, of at most 256 KiB. */
  private static final int MAX_POLICY_BYTES = 190_000;

  @CommandLine.Spec private CommandLine.Model.CommandSpec command;

  @Parameters(
      paramLabel = "PART",
      description = "rbac, sidecar or scheduler (default: the first two, for kubectl apply).")
  private List<String> parts = new ArrayList<>();

  @Option(
      names = "--policy",
      paramLabel = "P",
      defaultValue = "pretrained",
      description = "A trained one is carried in a ConfigMap (default: ${DEFAULT-VALUE}).")
  private String policy;

  @Option(
      names = "--port",
      paramLabel = "N",
      defaultValue = "8888",
      description = "Default: ${DEFAULT-VALUE}.")
  private int port;

  @Option(
      names = "--image",
      paramLabel = "IMAGE",
      defaultValue = "clustergym:local",
      description =
          "An image that you built from kubernetes/Dockerfile (default: ${DEFAULT-VALUE}).")
  private String image;

  @Option(names = "--enforce", description = "As for serve.")
  private boolean enforces;

  @Option(names = "--set", paramLabel = "KEY=VALUE", description = "As for serve. Repeatable.")
  private Map<String, String> settings = new LinkedHashMap<>();

  @Option(
      names = "--in-image",
      description =
          "The policy is a name or path in your image, and is neither checked nor carried.")
  private boolean inImage;

  @Override
  public void run() {
    for (String part : parts) {
      if (!PARTS.contains(part)) {
        throw Names.unknown("part", part, PARTS);
      }
    }
    if (Endpoints.requirePort(port) < 1024 || port == SCHEDULER_PORT) {
      throw new InputException(
          "--port must be 1024 or above, and not the scheduler's own %d".formatted(SCHEDULER_PORT));
    }
    List<String> wanted = parts.isEmpty() ? APPLICABLE : parts;
    Map<String, Object> values = wanted.contains("sidecar") ? sidecar() : Map.of("port", port);
    command
        .commandLine()
        .getOut()
        .print(
            wanted.stream().map(part -> filled(part, values)).collect(Collectors.joining("---\n")));
  }

  private Map<String, Object> sidecar() {
    if (!inImage) {
      var unused = new Chooser(policy, settings);
    }
    Map<String, String> files = inImage || !PolicyNames.isFile(policy) ? Map.of() : policyFiles();
    int probePort = port == 8889 ? 8890 : 8889;
    List<String> arguments =
        new ArrayList<>(
            List.of(
                "serve",
                "--policy=" + (files.isEmpty() ? policy : POLICY_FOLDER),
                "--port=" + port,
                "--probe-port=" + probePort,
                "--probe-bind=0.0.0.0",
                "--kubeconfig=/etc/clustergym/kubeconfig"));
    settings.forEach((key, value) -> arguments.add("--set=" + key + "=" + value));
    if (enforces) {
      arguments.add("--enforce");
    }
    // The kubelet would expand $(NAME) in an argument.
    arguments.replaceAll(argument -> argument.replace("$", "$$"));
    String scheduler = filled("scheduler", Map.of("port", port));
    // JSON is YAML too, and keeps the user's text a string.
    return Map.of(
        "port", port,
        "probePort", probePort,
        "schedulerPort", SCHEDULER_PORT,
        "image", Json.line(image),
        "arguments", Json.line(arguments),
        "policyFolder", POLICY_FOLDER,
        "policyFiles", Json.line(files),
        "checksum", Json.line(DigestUtils.sha256Hex(scheduler + files)),
        "scheduler", scheduler.indent(4).stripTrailing());
  }

  /** In base 64, by name. */
  private Map<String, String> policyFiles() {
    Path description = Checkpoint.fileOf(Path.of(policy));
    Map<String, Path> sources = new TreeMap<>(Map.of(Checkpoint.FILE, description));
    if (Checkpoint.read(description).usesOnnx()) {
      sources.put(Checkpoint.ONNX_FILE, description.resolveSibling(Checkpoint.ONNX_FILE));
    }
    if (sources.values().stream().mapToLong(file -> file.toFile().length()).sum()
        > MAX_POLICY_BYTES) {
      throw new InputException(
          "%s is over the %,d bytes that a ConfigMap can be applied with. Copy it into your image, and give its path there with --in-image"
              .formatted(policy, MAX_POLICY_BYTES));
    }
    Map<String, String> files = new TreeMap<>();
    sources.forEach(
        (name, file) -> {
          try {
            files.put(name, Base64.getEncoder().encodeToString(Files.readAllBytes(file)));
          } catch (IOException e) {
            throw Disk.failure("read", file, e);
          }
        });
    return files;
  }

  private static String filled(String part, Map<String, Object> values) {
    try (InputStream in =
        ManifestsCommand.class.getResourceAsStream(
            "/org/clustergym/kubernetes/" + part + ".yaml")) {
      return new StringSubstitutor(values)
          .setDisableSubstitutionInValues(true)
          .replace(new String(requireNonNull(in).readAllBytes(), UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
