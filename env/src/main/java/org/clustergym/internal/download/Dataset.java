package org.clustergym.internal.download;

import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.clustergym.InputException;
import org.clustergym.internal.util.Names;

/** Where a public trace is published, and which files make up its parts. */
public record Dataset(
    String name,
    String format,
    String url,
    Optional<String> checksumFile,
    List<Group> groups,
    String terms) {

  /** For one whose files {@code import} reads under the same name. */
  public Dataset(String name, String url, Optional<String> checksumFile, List<Group> groups) {
    this(name, name.replaceFirst("(-2019)-.", "$1"), url, checksumFile, groups, "");
  }

  /** How the files of a table are numbered. */
  public enum Parts {
    /** One file, whatever parts are asked for. */
    ONE,
    /** Each part exists. */
    NUMBERED,
    /** As many shards as the table needed, so the first that is absent ends it. */
    SHARDS,
    /** Shards of a small table, which is taken whole whatever parts are asked for. */
    EVERY_SHARD
  }

  /** A table's files. The pattern is their path, with a format specifier for the number. */
  public record Group(String table, boolean byDefault, Parts parts, String pattern) {}

  public static final List<String> NAMES =
      List.of(
          "google-2011",
          "google-2019",
          "alibaba-gpu-2023",
          "sdsc-sp2",
          "kth-sp2",
          "hpc2n",
          "sdsc-ds",
          "lanl-cm5",
          "tpch",
          "mooncake",
          "azure-llm");
  private static final String GOOGLE = "https://storage.googleapis.com/";
  private static final String SDSC =
      "Victor Hazlewood, SDSC. Its header has a usage agreement, which binds you";
  private static final String POD_LISTS =
      "cpu0 cpu037 cpu050 cpu072 cpu100 cpu200 cpu235 cpu250 cpu300 gpushare20 gpushare40 gpushare60 gpushare80 gpushare100 "
          + "gpuspec05 gpuspec10 gpuspec20 gpuspec25 gpuspec33 multigpu20 multigpu30 multigpu40 multigpu50";

  /** The cell, a to h, counts for Google's 2019 trace alone. */
  public static Dataset named(String name, String cell) {
    return switch (name) {
      case "google-2011" ->
          new Dataset(
              name,
              GOOGLE + "clusterdata-2011-2",
              Optional.of("SHA256SUM"),
              List.of(
                  table2011("machine_events", true, Parts.ONE),
                  table2011("job_events", true, Parts.NUMBERED),
                  table2011("task_events", true, Parts.NUMBERED),
                  table2011("machine_attributes", false, Parts.ONE),
                  table2011("task_constraints", false, Parts.NUMBERED),
                  table2011("task_usage", false, Parts.NUMBERED)));
      case "google-2019" -> {
        if (!cell.matches("[a-h]")) {
          throw new InputException("the cell must be a letter from a to h, not '" + cell + "'");
        }
        yield new Dataset(
            name + "-" + cell,
            GOOGLE + "clusterdata_2019_" + cell,
            Optional.empty(),
            List.of(
                table2019("machine_events", true, Parts.EVERY_SHARD),
                table2019("collection_events", true, Parts.SHARDS),
                table2019("instance_events", true, Parts.SHARDS),
                table2019("machine_attributes", false, Parts.EVERY_SHARD),
                table2019("instance_usage", false, Parts.SHARDS)));
      }
      case "alibaba-gpu-2023" ->
          new Dataset(
              name,
              "https://raw.githubusercontent.com/alibaba/clusterdata/master/cluster-trace-gpu-v2023/csv",
              Optional.empty(),
              Stream.concat(
                      Stream.of("all_node", "gpu_node")
                          .map(
                              list ->
                                  new Group(
                                      list, true, Parts.ONE, "openb_node_list_" + list + ".csv")),
                      Arrays.stream(("default " + POD_LISTS).split(" ", 0))
                          .map(
                              list ->
                                  new Group(
                                      list,
                                      list.equals("default"),
                                      Parts.ONE,
                                      "openb_pod_list_" + list + ".csv")))
                  .toList());
      case "sdsc-sp2" -> archived(name, "l_sdsc_sp2", "SDSC-SP2-1998-4.2-cln", SDSC);
      case "sdsc-ds" -> archived(name, "l_sdsc_ds", "SDSC-DS-2004-2.1-cln", SDSC);
      case "lanl-cm5" -> archived(name, "l_lanl_cm5", "LANL-CM5-1994-4.1-cln", "Curt Canada, LANL");
      case "kth-sp2" -> archived(name, "l_kth_sp2", "KTH-SP2-1996-2.1-cln", "Lars Malinowsky, KTH");
      case "hpc2n" -> archived(name, "l_hpc2n", "HPC2N-2002-2.2-cln", "Ake Sandgren, HPC2N");
      case "tpch" ->
          new Dataset(
              name,
              name,
              "https://raw.githubusercontent.com/hongzimao/decima-sim/c010dd74ff4b7566bd0ac989c90a32cfbc630d84/spark_env/tpch",
              Optional.empty(),
              Stream.of(2, 5, 10, 20, 50, 80, 100)
                  .flatMap(
                      size ->
                          IntStream.rangeClosed(1, 22)
                              .boxed()
                              .flatMap(
                                  query ->
                                      Stream.of("adj_mat", "task_duration")
                                          .map(
                                              kind ->
                                                  new Group(
                                                      "all",
                                                      true,
                                                      Parts.ONE,
                                                      size + "g/" + kind + "_" + query + ".npy"))))
                  .toList(),
              "Measured by the authors of Decima (Mao et al., SIGCOMM 2019). They give no licence, so do not pass it on.");
      case "mooncake" ->
          requests(
              name,
              "kvcache-ai/Mooncake/3b5a594/FAST25-release/traces",
              "conversation_trace.jsonl",
              "By Moonshot AI and the authors of Mooncake (Qin et al., FAST 2025), under Apache-2.0.");
      case "azure-llm" ->
          requests(
              name,
              "Azure/AzurePublicDataset/b469a11/data",
              "AzureLLMInferenceTrace_conv.csv",
              "By Microsoft, under CC BY 4.0. Cite Splitwise (Patel et al., ISCA 2024).");
      default -> throw Names.unknown("dataset", name, NAMES);
    };
  }

  private static Dataset requests(String name, String folder, String file, String terms) {
    return new Dataset(
        name,
        name,
        "https://raw.githubusercontent.com/" + folder,
        Optional.empty(),
        List.of(new Group("requests", true, Parts.ONE, file)),
        terms);
  }

  private static Dataset archived(String name, String folder, String file, String credit) {
    return new Dataset(
        name,
        "swf",
        "https://www.cs.huji.ac.il/labs/parallel/workload/" + folder,
        Optional.empty(),
        List.of(new Group("log", true, Parts.ONE, file + ".swf.gz")),
        "From the Parallel Workloads Archive (Feitelson, Tsafrir and Krakov, 2014). Acknowledge it, and "
            + credit
            + ".");
  }

  private static Group table2011(String table, boolean byDefault, Parts parts) {
    return new Group(
        table,
        byDefault,
        parts,
        table + "/part-%05d-of-" + (parts == Parts.ONE ? "00001" : "00500") + ".csv.gz");
  }

  private static Group table2019(String table, boolean byDefault, Parts parts) {
    return new Group(table, byDefault, parts, table + "-%012d.json.gz");
  }

  /** The default tables, and the named ones or {@code all}. */
  public List<Group> with(Collection<String> tables) {
    List<String> valid =
        Stream.concat(groups.stream().map(Group::table), Stream.of("all")).distinct().toList();
    for (String table : tables) {
      if (!valid.contains(table)) {
        throw Names.unknown("table", table, valid);
      }
    }
    return groups.stream()
        .filter(
            group -> group.byDefault() || tables.contains(group.table()) || tables.contains("all"))
        .toList();
  }
}
