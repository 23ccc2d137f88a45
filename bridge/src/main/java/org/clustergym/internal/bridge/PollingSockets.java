package org.clustergym.internal.bridge;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import javax.net.ServerSocketFactory;

/**
 * Sockets that poll briefly before they block. A program that drives a simulation makes its next
 * call within microseconds, and waking a core that has gone idle takes longer than the call.
 */
final class PollingSockets extends ServerSocketFactory {
  /** Py4J makes its socket this way, and binds it itself. */
  @Override
  public ServerSocket createServerSocket() throws IOException {
    return new ServerSocket() {
      @Override
      public Socket accept() throws IOException {
        Socket socket = new PollingSocket();
        implAccept(socket);
        socket.setTcpNoDelay(true);
        return socket;
      }
    };
  }

  @Override
  public ServerSocket createServerSocket(int port) throws IOException {
    return createServerSocket(port, 0);
  }

  @Override
  public ServerSocket createServerSocket(int port, int backlog) throws IOException {
    return createServerSocket(port, backlog, InetAddress.getLoopbackAddress());
  }

  @Override
  public ServerSocket createServerSocket(int port, int backlog, InetAddress address)
      throws IOException {
    ServerSocket socket = createServerSocket();
    socket.bind(new InetSocketAddress(address, port), backlog);
    return socket;
  }

  private static final class PollingSocket extends Socket {
    @Override
    public InputStream getInputStream() throws IOException {
      return new FilterInputStream(super.getInputStream()) {
        private final SpinWait wait = new SpinWait();

        @Override
        public int read(byte[] bytes, int offset, int length) throws IOException {
          long since = System.nanoTime();
          boolean polls = true;
          while (polls && in.available() == 0) {
            polls = wait.spin(since);
          }
          return in.read(bytes, offset, length);
        }
      };
    }
  }
}
