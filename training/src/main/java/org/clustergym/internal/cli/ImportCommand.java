package org.clustergym.internal.cli;

import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import org.clustergym.cli.Subcommand;
import org.clustergym.internal.store.Home;
import org.clustergym.internal.store.Importer;
import org.clustergym.internal.store.Manifest;
import org.clustergym.internal.store.TraceFormats;
import org.clustergym.internal.trace.ImportOptions;
import org.clustergym.internal.util.Names;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.TypeConversionException;

@Command(name = "import", description = "Read a trace into a store.")
final class ImportCommand implements Subcommand {
  @Parameters(
      index = "0",
      paramLabel = "FORMAT",
      description =
          "google-2011, google-2019, alibaba-gpu-2023, yarn-sls, yarn-rumen, staging, csv, swf, sacct, kubernetes, tpch, mooncake, azure-llm, requests, or one of your own")
  private String format;

  @Parameters(
      index = "1",
      paramLabel = "PATH",
      description = "The trace's folder or file, as published.")
  private Path path;

  @Option(names = "--name", paramLabel = "N", description = "The store's name (default: FORMAT).")
  private @Nullable String name;

  @Option(names = "--replace", description = "Delete a store of that name that holds other data.")
  private boolean replace;

  @Option(
      names = "--map",
      paramLabel = "A=B",
      split = ",",
      description = "Read the column or resource A as B, such as mem=memory.")
  private Map<String, String> mapped = new LinkedHashMap<>();

  @Option(
      names = "--ignore",
      paramLabel = "NAME",
      split = ",",
      description = "Leave out this column or resource, such as gpu.")
  private List<String> ignored = new ArrayList<>();

  @Option(
      names = ImportOptions.ATTRIBUTE,
      paramLabel = "NAME[=duration]",
      split = ",",
      description = "Show policies this column of tasks or machines, such as a predicted lifetime.")
  private List<String> attributes = new ArrayList<>();

  @Option(
      names = "--time-zone",
      paramLabel = "ZONE",
      converter = Zone.class,
      description = "The zone of dates that have no offset, such as Europe/Berlin or UTC.")
  private @Nullable ZoneId zone;

  @Option(
      names = "--repeated-hour",
      paramLabel = "WHICH",
      description =
          "first or second: which is meant by a time that came twice as clocks went back.")
  private @Nullable String repeatedHour;

  @Option(
      names = "--time-unit",
      paramLabel = "UNIT",
      description =
          "seconds, or a spreadsheet's days: what moments written as numbers count. Durations stay seconds.")
  private @Nullable String timeUnit;

  @Option(
      names = "--encoding",
      paramLabel = "NAME",
      converter = Encoding.class,
      description = "The files' encoding, such as latin1 or windows-1252 (default: UTF-8).")
  private Charset encoding = StandardCharsets.UTF_8;

  @Mixin private Output output;

  @Override
  public void run() {
    String store = name == null ? format : name;
    ImportOptions options =
        new ImportOptions(
            mapped,
            ignored,
            zone,
            repeatedHour == null
                ? null
                : Names.constant("--repeated-hour", repeatedHour, ImportOptions.RepeatedHour.class),
            timeUnit == null
                ? null
                : Names.constant("--time-unit", timeUnit, ImportOptions.TimeUnit.class),
            encoding,
            attributes);
    options.requireHeededBy(format, TraceFormats.named(format).flags());
    Manifest manifest;
    try (ProgressBars progress = new ProgressBars()) {
      manifest = Importer.run(format, path, options, Home.standard(), store, replace, progress);
    }
    TraceReport.print(output, store, manifest);
  }

  static final class Encoding implements ITypeConverter<Charset> {
    @Override
    public Charset convert(String text) {
      // Python and iconv also spell it latin-1.
      String name = text.replaceFirst("(?i)^latin[-_]", "latin");
      try {
        return Charset.forName(name);
      } catch (IllegalArgumentException e) {
        throw new TypeConversionException(
            Names.unknown("encoding", text, Charset.availableCharsets().keySet()).getMessage());
      }
    }
  }

  static final class Zone implements ITypeConverter<ZoneId> {
    @Override
    public ZoneId convert(String text) {
      try {
        return ZoneId.of(text);
      } catch (DateTimeException e) {
        throw new TypeConversionException(
            Names.unknown("time zone", text, new TreeSet<>(ZoneId.getAvailableZoneIds()))
                .getMessage());
      }
    }
  }
}
