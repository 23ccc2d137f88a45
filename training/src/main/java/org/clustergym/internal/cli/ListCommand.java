package org.clustergym.internal.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.clustergym.cli.Subcommand;
import org.clustergym.env.Catalog;
import org.clustergym.env.Scenario;
import org.clustergym.internal.io.Json;
import org.clustergym.internal.policy.PolicyNames;
import org.clustergym.internal.run.Recipe;
import org.clustergym.internal.store.Home;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "list", description = "List the scenarios, policies and imported traces.")
final class ListCommand implements Subcommand {
  @Mixin private Output output;

  static Map<String, String> policies() {
    Map<String, String> policies = new LinkedHashMap<>();
    PolicyNames.providers().forEach((name, provider) -> policies.put(name, provider.description()));
    policies.put(PolicyNames.PRETRAINED, "our own trained agent for the scenario");
    policies.put(PolicyNames.DISTILLED, "a short formula that plays like the pretrained agent");
    policies.put(
        PolicyNames.RECORDED,
        "a reference line, not a policy: what Borg, or your own scheduler, did");
    policies.put(
        PolicyNames.ENERGY_BOUND, "a reference line, not a policy: the least energy with no wait");
    policies.put(PolicyNames.POOLED, "a reference line, not a policy: all machines as one");
    policies.put(PolicyNames.BOUND, "a reference line, not a policy: a score that none can beat");
    return policies;
  }

  @Override
  public void run() {
    TextTable scenarios = new TextTable();
    Scenario.ids().forEach(id -> scenarios.row("  " + id, Catalog.description(id)));
    TextTable policies = new TextTable();
    policies().forEach((name, description) -> policies.row("  " + name, description));
    Home home = Home.standard();
    List<String> traces = home.names();
    ObjectNode json =
        Json.object()
            .putPOJO("scenarios", Scenario.ids())
            .putPOJO("policies", policies().keySet())
            .putPOJO("recipes", Recipe.SHIPPED)
            .putPOJO("traces", traces);
    output.print(
        json,
        "Scenarios\n%s\nPolicies\n%s\nRecipes for train\n  %s\n\nTraces in %s\n  %s"
            .formatted(
                scenarios,
                policies,
                String.join(", ", Recipe.SHIPPED),
                home.folder(),
                traces.isEmpty()
                    ? "none yet; see: clustergym import --help"
                    : String.join("\n  ", traces)));
  }
}
