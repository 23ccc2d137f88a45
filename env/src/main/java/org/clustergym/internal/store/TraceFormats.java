package org.clustergym.internal.store;

import java.util.List;
import java.util.Map;
import org.clustergym.internal.trace.alibaba.AlibabaGpu2023;
import org.clustergym.internal.trace.batch.BatchFormat;
import org.clustergym.internal.trace.borg.Google2011;
import org.clustergym.internal.trace.borg.Google2019;
import org.clustergym.internal.trace.dag.TpchFormat;
import org.clustergym.internal.trace.hadoop.YarnFiles;
import org.clustergym.internal.trace.kubernetes.KubernetesFormat;
import org.clustergym.internal.trace.llm.RequestFormat;
import org.clustergym.internal.trace.log.CustomCsv;
import org.clustergym.internal.trace.staging.StagingCsv;
import org.clustergym.internal.util.Providers;
import org.clustergym.trace.TraceFormat;

/** The formats that {@code import} reads. */
public final class TraceFormats {
  private static final List<TraceFormat> BUILT_IN =
      List.of(
          new Google2011(),
          new Google2019(),
          new AlibabaGpu2023(),
          YarnFiles.SLS,
          YarnFiles.RUMEN,
          new StagingCsv(),
          new CustomCsv(),
          BatchFormat.SWF,
          BatchFormat.SACCT,
          new KubernetesFormat(),
          new TpchFormat(),
          RequestFormat.MOONCAKE,
          RequestFormat.AZURE,
          RequestFormat.OWN);

  private TraceFormats() {}

  public static Map<String, TraceFormat> all() {
    return Providers.byName(TraceFormat.class, BUILT_IN, TraceFormat::name);
  }

  public static TraceFormat named(String name) {
    return Providers.named("trace format", name, TraceFormat.class, all());
  }
}
