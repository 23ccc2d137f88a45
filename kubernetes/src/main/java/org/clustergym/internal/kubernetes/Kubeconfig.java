package org.clustergym.internal.kubernetes;

import io.fabric8.kubernetes.api.model.AuthInfo;
import io.fabric8.kubernetes.api.model.Cluster;
import io.fabric8.kubernetes.api.model.NamedAuthInfo;
import io.fabric8.kubernetes.api.model.NamedCluster;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.internal.KubeConfigUtils;
import io.fabric8.kubernetes.client.jdkhttp.JdkHttpClientFactory;
import java.io.IOException;
import java.net.http.HttpClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.clustergym.InputException;
import org.clustergym.internal.io.Disk;
import org.clustergym.internal.io.Text;
import org.jspecify.annotations.Nullable;

/** The way to the one cluster that a kubeconfig's current context names. */
final class Kubeconfig {
  static {
    // The client would otherwise look for a cluster in the environment, the home folder and the
    // pod.
    System.setProperty("kubernetes.disable.autoConfig", "true");
    System.setProperty("kubernetes.auth.tryKubeConfig", "false");
    System.setProperty("kubernetes.auth.tryServiceAccount", "false");
    System.setProperty("kubernetes.tryNamespacePath", "false");
  }

  private final Path file;
  private final Config config;
  private final String serverName;
  private @Nullable ExecPlugin plugin;

  Kubeconfig(Path file) {
    this.file = file;
    String text = Text.read(file).content();
    try {
      var parsed = KubeConfigUtils.parseConfigFromString(text);
      var context =
          parsed.getContexts().stream()
              .filter(each -> each.getName().equals(parsed.getCurrentContext()))
              .findFirst()
              .orElseThrow()
              .getContext();
      Cluster cluster =
          parsed.getClusters().stream()
              .filter(each -> each.getName().equals(context.getCluster()))
              .map(NamedCluster::getCluster)
              .filter(each -> StringUtils.isNotBlank(each.getServer()))
              .findFirst()
              .orElseThrow();
      AuthInfo user =
          parsed.getUsers().stream()
              .filter(each -> each.getName().equals(context.getUser()))
              .map(NamedAuthInfo::getUser)
              .filter(Objects::nonNull)
              .findFirst()
              .orElseGet(AuthInfo::new);
      if (user.getExec() == null) {
        config = Config.fromKubeconfig(file.toFile());
      } else {
        plugin = new ExecPlugin(user.getExec(), cluster, file);
        plugin.giveCertificate(user);
        // The client must not know of the plugin or of the file, or it would run the plugin too.
        user.setExec(null);
        user.setClientCertificate(beside(user.getClientCertificate()));
        user.setClientKey(beside(user.getClientKey()));
        cluster.setCertificateAuthority(beside(cluster.getCertificateAuthority()));
        config = Config.empty();
        KubeConfigUtils.merge(config, null, parsed);
      }
      followToken(user);
      useProxy(StringUtils.defaultString(cluster.getProxyUrl()));
      serverName = StringUtils.defaultString(cluster.getTlsServerName());
    } catch (InputException e) {
      throw e;
    } catch (RuntimeException e) {
      // The parser's message may quote the file, which holds secrets.
      throw new InputException(
          file
              + " is no kubeconfig whose current-context names a cluster and its server. Check it with: kubectl config view --minify",
          e);
    }
    // Watches tries again itself, so that it knows of every failure.
    config.setRequestRetryBackoffLimit(0);
    config.setWatchReconnectLimit(0);
    // Over HTTP/2 the server hangs up as it refuses a token, and the JDK then loses the status.
    config.setHttp2Disable(true);
  }

  private @Nullable String beside(@Nullable String path) {
    return path == null ? null : file.toAbsolutePath().resolveSibling(path).toString();
  }

  /** A token that is in a file, or that comes from a plugin, changes. */
  private void followToken(AuthInfo user) {
    String tokenFile = beside(user.getTokenFile());
    if (tokenFile != null) {
      config.setOauthTokenProvider(() -> token(Path.of(tokenFile)));
    } else if (plugin != null && plugin.givesToken()) {
      config.setOauthTokenProvider(plugin::token);
    }
  }

  private static String token(Path file) {
    try {
      return Files.readString(file).strip();
    } catch (IOException e) {
      throw Disk.failure("read", file, e);
    }
  }

  /** The client would use a proxy only for servers of the proxy's own scheme. */
  private void useProxy(String url) {
    if (url.startsWith("http://")) {
      config.setHttpProxy(url);
      config.setHttpsProxy(url);
    } else if (!url.isEmpty()) {
      throw new InputException(
          file
              + " has a proxy-url that does not begin with http://, which is the only kind that is supported. Give such a proxy, or run this beyond it");
    }
  }

  /** The server has refused the credential, so a plugin must be asked again. */
  void refused() {
    if (plugin != null) {
      plugin.forget();
    }
  }

  KubernetesClient newClient() {
    try {
      return new KubernetesClientBuilder()
          .withConfig(config)
          .withHttpClientFactory(
              new JdkHttpClientFactory() {
                @Override
                protected void additionalConfig(HttpClient.Builder builder) {
                  if (!serverName.isEmpty()) {
                    Tls.expectName(serverName, config, builder);
                  }
                }
              })
          .build();
    } catch (RuntimeException e) {
      throw new InputException(
          "%s has a certificate, key or address that cannot be used (%s). Check it with: kubectl get nodes"
              .formatted(file, ExceptionUtils.getRootCause(e).getClass().getSimpleName()),
          e);
    }
  }
}
