package org.clustergym.internal.cli;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.clustergym.InputException;
import org.clustergym.cli.Subcommand;
import org.clustergym.internal.download.Dataset;
import org.clustergym.internal.download.Download;
import org.clustergym.internal.download.Fetcher;
import org.clustergym.internal.io.Json;
import org.clustergym.internal.store.Home;
import org.clustergym.internal.store.Importer;
import org.clustergym.internal.trace.ImportOptions;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "download",
    description =
        "Fetch a public trace from its publisher, then import it. The same command resumes.")
final class DownloadCommand implements Subcommand {
  private static final Pattern PARTS = Pattern.compile("(\\d{1,6})(?:-(\\d{1,6}))?");
  private static final long FIRST_PAUSE_MILLIS = 500;

  @Parameters(
      paramLabel = "DATASET",
      description =
          "google-2011, google-2019, alibaba-gpu-2023, sdsc-sp2, kth-sp2, hpc2n, sdsc-ds, lanl-cm5, tpch, mooncake or azure-llm")
  private String datasetName;

  @Option(
      names = "--parts",
      paramLabel = "FIRST[-LAST]",
      description =
          "Default: 0-10 of google-2011, which the scenarios need; every shard of google-2019.")
  private @Nullable String parts;

  @Option(
      names = "--with",
      split = ",",
      paramLabel = "TABLE",
      description = "Optional tables or pod lists to add, or all.")
  private List<String> tables = new ArrayList<>();

  @Option(
      names = "--cell",
      defaultValue = "a",
      description = "Which cell of google-2019, a to h (default: a).")
  private String cell;

  @Option(names = "--name", paramLabel = "N", description = "The store's name (default: DATASET).")
  private @Nullable String name;

  @Option(
      names = "--out",
      paramLabel = "DIR",
      description = "Where to keep the files (default: beside the stores).")
  private @Nullable Path out;

  @Option(
      names = "--from",
      paramLabel = "URL",
      description = "A mirror, in place of the publisher.")
  private @Nullable String mirror;

  @Option(names = "--no-import", description = "Only fetch.")
  private boolean fetchOnly;

  @Option(names = "--replace", description = "Delete a store of that name that holds other data.")
  private boolean replace;

  @Mixin private Output output;

  @Override
  public void run() {
    Dataset dataset = Dataset.named(datasetName, cell.toLowerCase(Locale.ROOT));
    Matcher range = PARTS.matcher(parts != null ? parts : "0-10");
    int first = range.matches() ? Integer.parseInt(range.group(1)) : -1;
    int last = first < 0 || range.group(2) == null ? first : Integer.parseInt(range.group(2));
    if (parts == null && datasetName.equals("google-2019")) {
      last = Download.EVERY_PART;
    }
    if (first < 0 || last < first) {
      throw new InputException(
          "--parts must be a number or a rising range such as 0-10, not '" + parts + "'");
    }
    if (!dataset.terms().isEmpty()) {
      output.log(dataset.terms());
    }
    Home home = Home.standard();
    String own = mirror == null ? dataset.name() : dataset.name() + "-" + Download.key(mirror);
    Path folder = out != null ? out : home.folder().resolve("downloads").resolve(own);
    String store = name == null ? datasetName : name;
    try (ProgressBars progress = new ProgressBars()) {
      Fetcher fetcher = new Fetcher(System.getenv(), progress, FIRST_PAUSE_MILLIS);
      Download download =
          new Download(dataset, mirror == null ? dataset.url() : mirror, folder, fetcher);
      if (!fetchOnly) {
        download.requireImportable(tables, first, last);
      }
      List<String> files = download.fetch(tables, first, last);

      if (fetchOnly) {
        output.print(
            Json.object().put("out", folder.toString()).putPOJO("files", files),
            files.size() + " files are in " + folder);
      } else {
        TraceReport.print(
            output,
            store,
            download.read(
                files,
                chosen ->
                    Importer.run(
                        dataset.format(),
                        chosen,
                        ImportOptions.NONE,
                        home,
                        store,
                        replace,
                        progress)));
      }
    }
  }
}
