package org.clustergym.internal.kubernetes;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsParameters;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import org.apache.commons.lang3.concurrent.BasicThreadFactory;
import org.apache.commons.lang3.math.NumberUtils;
import org.clustergym.InputException;
import org.clustergym.internal.io.Json;

/** The extender's HTTP server. */
final class Endpoints implements AutoCloseable {
  /** Whole nodes take about 5 kB each, and Kubernetes supports 5,000. */
  static final int MAX_REQUEST_BYTES = 32 << 20;

  private static final int THREADS = 8;

  static {
    System.setProperty("sun.net.httpserver.nodelay", "true");
    // A client that stalls must not keep a thread. These are seconds.
    System.setProperty("sun.net.httpserver.maxReqTime", "10");
    System.setProperty("sun.net.httpserver.maxRspTime", "10");
  }

  private final HttpServer server;
  private final ExecutorService threads =
      Executors.newFixedThreadPool(THREADS, BasicThreadFactory.builder().daemon(true).build());
  private final Extender extender;
  private final List<String> paths;

  static InetSocketAddress address(String host, int port) {
    InetSocketAddress address = new InetSocketAddress(host, requirePort(port));
    if (address.isUnresolved()) {
      throw new InputException(host + " is no address of this machine. Give one such as 127.0.0.1");
    }
    return address;
  }

  static int requirePort(int port) {
    if (port < 0 || port > 65_535) {
      throw new InputException("a port must be from 0 to 65535, not " + port);
    }
    return port;
  }

  /**
   * With TLS, only a client whose certificate it trusts is answered. Without, only loopback is
   * bound.
   */
  static Endpoints forScheduler(
      InetSocketAddress address, Optional<SSLContext> tls, Extender extender) {
    if (tls.isEmpty() && !address.getAddress().isLoopbackAddress()) {
      throw new InputException(
          "beyond loopback, serve needs TLS with a client certificate. Add --tls-cert, --tls-key and --client-ca");
    }
    return new Endpoints(
        address,
        tls,
        extender,
        List.of("/filter", "/prioritize", "/healthz", "/livez", "/metrics"));
  }

  /** It tells only whether the server is alive and in sync, so any address will do. */
  static Endpoints forProbes(InetSocketAddress address, Extender extender) {
    return new Endpoints(address, Optional.empty(), extender, List.of("/healthz", "/livez"));
  }

  private Endpoints(
      InetSocketAddress address, Optional<SSLContext> tls, Extender extender, List<String> paths) {
    this.extender = extender;
    this.paths = paths;
    try {
      server = tls.isPresent() ? secure(address, tls.get()) : HttpServer.create(address, 0);
    } catch (IOException e) {
      throw new InputException(
          "cannot listen on "
              + address.getHostString()
              + ":"
              + address.getPort()
              + ": "
              + e.getMessage()
              + ". Choose another port",
          e);
    }
    server.createContext("/", this::answer);
    server.setExecutor(threads);
    server.start();
  }

  private static HttpServer secure(InetSocketAddress address, SSLContext tls) throws IOException {
    HttpsServer server = HttpsServer.create(address, 0);
    server.setHttpsConfigurator(
        new HttpsConfigurator(tls) {
          @Override
          public void configure(HttpsParameters parameters) {
            SSLParameters own = tls.getDefaultSSLParameters();
            own.setNeedClientAuth(true);
            parameters.setSSLParameters(own);
          }
        });
    return server;
  }

  int port() {
    return server.getAddress().getPort();
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      String path = exchange.getRequestURI().getPath();
      boolean asks = path.equals("/filter") || path.equals("/prioritize");
      if (exchange.getRequestHeaders().containsKey("Origin")) {
        send(exchange, 403, "a web page may not ask\n");
      } else if (!paths.contains(path)) {
        send(exchange, 404, "there are " + String.join(", ", paths) + "\n");
      } else if (!exchange.getRequestMethod().equals(asks ? "POST" : "GET")) {
        send(exchange, 405, "use " + (asks ? "POST" : "GET") + "\n");
      } else if (asks) {
        decide(exchange, path.equals("/filter") ? extender::filter : extender::prioritize);
      } else if (path.equals("/metrics")) {
        send(exchange, 200, extender.metrics());
      } else {
        boolean ready = path.equals("/livez") || extender.inSync();
        send(exchange, ready ? 200 : 503, ready ? "ok\n" : "not in sync\n");
      }
    }
  }

  private static void decide(HttpExchange exchange, Function<Extender.Request, JsonNode> verb)
      throws IOException {
    boolean tooLong =
        NumberUtils.toLong(exchange.getRequestHeaders().getFirst("Content-Length"))
            > MAX_REQUEST_BYTES;
    byte[] body =
        tooLong ? new byte[0] : exchange.getRequestBody().readNBytes(MAX_REQUEST_BYTES + 1);
    if (tooLong || body.length > MAX_REQUEST_BYTES) {
      send(exchange, 413, "a request may have " + MAX_REQUEST_BYTES + " bytes\n");
      return;
    }
    try {
      String reply =
          Json.line(
              verb.apply(Extender.Request.of(Json.parse(new String(body, UTF_8), "the request"))));
      exchange.getResponseHeaders().set("Content-Type", "application/json");
      send(exchange, 200, reply);
    } catch (InputException e) {
      send(exchange, 400, e.getMessage() + "\n");
    }
  }

  private static void send(HttpExchange exchange, int status, String text) throws IOException {
    byte[] bytes = text.getBytes(UTF_8);
    exchange.getResponseHeaders().putIfAbsent("Content-type", List.of("text/plain; charset=utf-8"));
    exchange.sendResponseHeaders(status, bytes.length);
    exchange.getResponseBody().write(bytes);
    // Closing first drains the request, and a refusal must not wait for that.
    exchange.getResponseBody().flush();
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdown();
  }
}
