package org.clustergym.internal.kubernetes;

import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.clustergym.cli.Subcommand;
import org.clustergym.internal.kube.ObjectKind;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The command {@code serve}. */
@Command(
    name = "serve",
    description =
        "Be a Kubernetes scheduler extender. Unless it enforces, it only logs what it would choose.")
public final class ServeCommand implements Subcommand {
  @CommandLine.Spec private CommandLine.Model.CommandSpec command;

  @Option(
      names = "--policy",
      required = true,
      paramLabel = "P",
      description = "A heuristic, pretrained, or a run with network.inputs=live.")
  private String policy;

  @Option(
      names = "--kubeconfig",
      required = true,
      paramLabel = "FILE",
      description = "Its current context is the only cluster that is contacted.")
  private Path kubeconfig;

  @Option(
      names = "--port",
      paramLabel = "N",
      defaultValue = "8888",
      description = "0 takes a free one (default: ${DEFAULT-VALUE}).")
  private int port;

  @Option(names = "--enforce", description = "Make the scheduler take the policy's node.")
  private boolean enforces;

  @Option(
      names = "--bind",
      paramLabel = "ADDRESS",
      defaultValue = "127.0.0.1",
      description = "Beyond loopback it needs TLS (default: ${DEFAULT-VALUE}).")
  private String bind;

  @Option(
      names = "--probe-port",
      paramLabel = "N",
      description = "Also answer /healthz and /livez here, with no TLS, for a kubelet's probes.")
  private @Nullable Integer probePort;

  @Option(
      names = "--probe-bind",
      paramLabel = "ADDRESS",
      defaultValue = "127.0.0.1",
      description = "The address of --probe-port (default: ${DEFAULT-VALUE}).")
  private String probeBind;

  @Option(
      names = "--set",
      paramLabel = "KEY=VALUE",
      description = "Change a setting of the policy. Repeatable.")
  private Map<String, String> settings = new LinkedHashMap<>();

  @CommandLine.ArgGroup(exclusive = false)
  private @Nullable Certificates certificates;

  static final class Certificates {
    @Option(
        names = "--tls-cert",
        required = true,
        paramLabel = "FILE",
        description = "The server's certificate, as PEM.")
    private Path certificate;

    @Option(
        names = "--tls-key",
        required = true,
        paramLabel = "FILE",
        description = "Its key, as PEM.")
    private Path key;

    @Option(
        names = "--client-ca",
        required = true,
        paramLabel = "FILE",
        description = "The authority of the scheduler's certificate.")
    private Path authority;
  }

  @Override
  public void run() {
    PrintWriter err = command.commandLine().getErr();
    Extender extender =
        new Extender(
            new LiveCluster(System::nanoTime),
            new Chooser(policy, settings),
            enforces,
            command.commandLine().getOut()::println);
    // The scheduler has checked the volumes before it asks.
    Set<ObjectKind> kinds = EnumSet.complementOf(EnumSet.of(ObjectKind.VOLUME));
    try (Watches watches = new Watches(kubeconfig, kinds, extender, err::println);
        Endpoints endpoints =
            Endpoints.forScheduler(
                Endpoints.address(bind, port),
                Optional.ofNullable(certificates)
                    .map(files -> Tls.of(files.certificate, files.key, files.authority)),
                extender);
        Endpoints probes =
            probePort == null
                ? null
                : Endpoints.forProbes(Endpoints.address(probeBind, probePort), extender)) {
      err.printf(
          "Serving %s on %s:%d, %s.%n",
          policy,
          bind,
          endpoints.port(),
          enforces ? "and enforcing it" : "in shadow mode, which changes nothing");
      if (probes != null) {
        err.printf("Answering probes on %s:%d.%n", probeBind, probes.port());
      }
      WarmUp.run(new Chooser(policy, settings), WarmUp.PODS);
      watches.start().join();
      err.println("In sync with the cluster.");
      new CompletableFuture<>().join();
    }
  }
}
