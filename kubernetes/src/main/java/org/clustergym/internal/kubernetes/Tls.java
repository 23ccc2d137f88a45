package org.clustergym.internal.kubernetes;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.internal.CertUtils;
import io.fabric8.kubernetes.client.internal.SSLUtils;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.net.http.HttpClient;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedTrustManager;
import javax.net.ssl.X509TrustManager;
import org.apache.hc.client5.http.ssl.DefaultHostnameVerifier;
import org.apache.hc.core5.net.InetAddressUtils;
import org.clustergym.InputException;
import org.clustergym.internal.io.Disk;

/** TLS for the extender's server, and for the way to an API server that goes by another name. */
final class Tls {
  private static final char[] NO_PASSWORD = {};

  private Tls() {}

  /**
   * From PEM files. The client library reads the key. Its own stores would also hold the JDK's
   * authorities and the user's other keys, so these hold only what is given.
   */
  static SSLContext of(Path certificate, Path key, Path clientAuthority) {
    Certificate[] chain = certificates(certificate);
    try (InputStream chainBytes = Files.newInputStream(certificate);
        InputStream keyBytes = Files.newInputStream(key)) {
      KeyStore read =
          CertUtils.createKeyStore(
              chainBytes,
              keyBytes,
              chain[0].getPublicKey().getAlgorithm(),
              NO_PASSWORD,
              null,
              NO_PASSWORD);
      KeyStore own = empty();
      own.setKeyEntry(
          "server",
          read.getKey(read.getCertificateAlias(chain[0]), NO_PASSWORD),
          NO_PASSWORD,
          chain);
      KeyStore trusted = empty();
      for (Certificate authority : certificates(clientAuthority)) {
        trusted.setCertificateEntry("authority-" + trusted.size(), authority);
      }
      KeyManagerFactory keys =
          KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
      keys.init(own, NO_PASSWORD);
      TrustManagerFactory trust =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      trust.init(trusted);
      return SSLUtils.sslContext(keys.getKeyManagers(), trust.getTrustManagers());
    } catch (FileSystemException e) {
      throw Disk.failure("read", key, e);
    } catch (InputException e) {
      throw e;
    } catch (IOException | GeneralSecurityException | RuntimeException e) {
      throw new InputException(
          "%s is no unencrypted PEM key for %s: %s. Give a pair"
              .formatted(key, certificate, e.getMessage()),
          e);
    }
  }

  private static KeyStore empty() throws GeneralSecurityException, IOException {
    KeyStore store = KeyStore.getInstance("PKCS12");
    store.load(null, null);
    return store;
  }

  private static Certificate[] certificates(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      Certificate[] found =
          CertificateFactory.getInstance("X.509")
              .generateCertificates(in)
              .toArray(Certificate[]::new);
      if (found.length == 0) {
        throw new CertificateException("it is empty");
      }
      return found;
    } catch (IOException e) {
      throw Disk.failure("read", file, e);
    } catch (CertificateException e) {
      throw new InputException(
          file + " holds no certificate in PEM form: " + e.getMessage() + ". Give another file", e);
    }
  }

  /**
   * Makes a client check the server's certificate for this name, and not for its address. The
   * client library cannot, over the JDK's HTTP.
   */
  static void expectName(String name, Config config, HttpClient.Builder client) {
    if (!InetAddressUtils.isIPv4(name) && !InetAddressUtils.isIPv6(name)) {
      SSLParameters named = new SSLParameters();
      named.setServerNames(List.of(new SNIHostName(name)));
      client.sslParameters(named);
    }
    if (!config.isTrustCerts()) {
      try {
        X509TrustManager chains = (X509TrustManager) SSLUtils.trustManagers(config)[0];
        client.sslContext(
            SSLUtils.sslContext(
                SSLUtils.keyManagers(config), new TrustManager[] {new NamedServer(name, chains)}));
      } catch (GeneralSecurityException | IOException e) {
        throw new IllegalArgumentException(e);
      }
    }
  }

  /** The JDK leaves the check of the name to a trust manager of this class. */
  private static final class NamedServer extends X509ExtendedTrustManager {
    private final String name;
    private final X509TrustManager chains;

    NamedServer(String name, X509TrustManager chains) {
      this.name = name;
      this.chains = chains;
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type)
        throws CertificateException {
      chains.checkServerTrusted(chain, type);
      try {
        new DefaultHostnameVerifier().verify(name, chain[0]);
      } catch (SSLException e) {
        throw new CertificateException(e.getMessage(), e);
      }
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type, Socket socket)
        throws CertificateException {
      checkServerTrusted(chain, type);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type, SSLEngine engine)
        throws CertificateException {
      checkServerTrusted(chain, type);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type)
        throws CertificateException {
      throw new CertificateException("this trusts only a server");
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type, Socket socket)
        throws CertificateException {
      checkClientTrusted(chain, type);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type, SSLEngine engine)
        throws CertificateException {
      checkClientTrusted(chain, type);
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
      return chains.getAcceptedIssuers();
    }
  }
}
