package org.clustergym.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.clustergym.InputException;
import org.clustergym.cli.Subcommand;
import org.clustergym.internal.io.Disk;
import org.clustergym.internal.io.Json;
import org.clustergym.internal.util.Providers;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The {@code clustergym} command. */
@Command(
    name = "clustergym",
    description =
        "A reinforcement-learning gym for cluster scheduling. Start with: clustergym demo",
    mixinStandardHelpOptions = true,
    scope = CommandLine.ScopeType.INHERIT,
    versionProvider = Main.Version.class)
public final class Main {
  private static final int FAILED = 1;
  private static final int MISUSED = 2;

  private Main() {}

  public static void main(String[] args) {
    Locale.setDefault(Locale.ROOT);
    // Jackson starts on another core while picocli reads the arguments.
    new Thread(Json::object, "clustergym-start").start();

    System.exit(
        run(

            // System.out would swallow a failed write.
            new PrintWriter(new FileOutputStream(FileDescriptor.out), true, UTF_8),
            new PrintWriter(System.err, true, UTF_8),
            args));
  }

  static int run(PrintWriter out, PrintWriter err, String... args) {
    try {
      int status =
          commandLine(args)
              .setOut(out)
              .setErr(err)
              .setExpandAtFiles(false)
              .setParameterExceptionHandler(Main::misused)
              .setExecutionExceptionHandler(Main::failed)
              .execute(args);
      if (out.checkError()) {
        err.println(
            "error: the output could not be written. Check that its disk has room, or that its pipe is open");
        return FAILED;
      }
      return status;
    } catch (InputException | CommandLine.InitializationException e) {
      err.println("error: " + e.getMessage());
      return FAILED;
    } catch (OutOfMemoryError e) {
      err.println(
          "error: out of memory. Use fewer machines or threads, or a larger heap: JAVA_OPTS=-Xmx8g");
      return FAILED;
    } finally {
      out.flush();
      err.flush();
    }
  }

  /** Picocli is slow to read a command's options, so it gets only the command that is named. */
  private static CommandLine commandLine(String[] args) {
    CommandLine line = new CommandLine(new Main());
    Map<String, Subcommand> commands = subcommands();
    if (args.length > 0 && commands.containsKey(args[0])) {
      return line.addSubcommand(args[0], commands.get(args[0]));
    }
    commands.forEach(line::addSubcommand);
    line.addSubcommand("completion", new AutoComplete.GenerateCompletion());
    requireNonNull(line.getSubcommands().get("completion"))
        .getCommandSpec()
        .usageMessage()
        .description(
            "Print a script that completes commands in bash or zsh: source <(clustergym completion)");
    return line;
  }

  private static Map<String, Subcommand> subcommands() {
    List<Subcommand> builtIn =
        List.of(
            new DemoCommand(),
            new DownloadCommand(),
            new ImportCommand(),
            new ReplayCommand(),
            new ListCommand(),
            new DescribeCommand(),
            new FitCommand(),
            new TrainCommand(),
            new EvaluateCommand(),
            new LeaderboardCommand(),
            new WhatIfCommand(),
            new ExplainCommand(),
            new DistilCommand(),
            new RunsCommand(),
            new TuneCommand(),
            new BenchCommand(),
            new NetworkCommands.Load(),
            new NetworkCommands.Save());
    return Providers.byName(Subcommand.class, builtIn, Main::nameOf);
  }

  private static String nameOf(Subcommand command) {
    Command annotation = command.getClass().getAnnotation(Command.class);
    if (annotation == null) {
      throw new InputException(
          command.getClass().getName() + " has no name. Give it picocli's @Command(name = ...)");
    }
    return annotation.name();
  }

  private static int misused(CommandLine.ParameterException e, String[] args) {
    PrintWriter err = e.getCommandLine().getErr();
    err.println("error: " + e.getMessage());
    CommandLine.UnmatchedArgumentException.printSuggestions(e, err);
    if (args.length > 0
        && List.of("serve", "record", "manifests").contains(args[0])
        && e.getCommandLine().getParent() == null) {
      err.println(
          "That command needs a Kubernetes client, which the wheel lacks. Run it from a checkout: see docs/guides/kubernetes.md");
    }
    err.println("See: " + e.getCommandLine().getCommandSpec().qualifiedName() + " --help");
    return MISUSED;
  }

  /** Bad input gets its message alone. Anything else is a bug, and keeps its stack trace. */
  private static int failed(Exception e, CommandLine command, CommandLine.ParseResult parsed)
      throws Exception {
    if (!(e instanceof InputException)) {
      throw e;
    }
    command.getErr().println("error: " + e.getMessage());
    return FAILED;
  }

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"ClusterGym " + Disk.productVersion()};
    }
  }
}
