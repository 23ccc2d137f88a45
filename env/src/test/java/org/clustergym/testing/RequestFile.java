package org.clustergym.testing;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.clustergym.env.Scenario;

/** Small logs of LLM requests. */
public final class RequestFile {
  public static final String HEADER =
      "arrival,prompt_tokens,output_tokens,prefix_ids,tokens_per_id\n";

  private RequestFile() {}

  /** Imports these rows, and loads the scenario that plays them. */
  public static Scenario scenario(Path folder, String rows, Map<String, ?> settings) {
    new LogFolder(folder)
        .write("requests.csv", HEADER + rows)
        .importAs("requests", "test-requests");
    Map<String, Object> all = new HashMap<>(settings);
    all.put("workload.trace", "test-requests");
    return Scenario.load("LlmRoute-v0", all);
  }
}
