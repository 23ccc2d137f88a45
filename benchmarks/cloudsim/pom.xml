<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.clustergym</groupId>
    <artifactId>clustergym-parent</artifactId>
    <version>0.3.0</version>
    <relativePath>../..</relativePath>
  </parent>
  <artifactId>clustergym-cloudsim-benchmark</artifactId>
  <description>Times CloudSim Plus as a peer. No other module depends on it</description>

  <dependencies>
    <dependency>
      <groupId>org.cloudsimplus</groupId>
      <artifactId>cloudsimplus</artifactId>
      <version>8.5.5</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <version>3.5.0</version>
        <configuration>
          <executable>${java.home}/bin/java</executable>
          <commandlineArgs>-classpath %classpath org.clustergym.benchmarks.CloudSimPeer ${machines} ${seconds}</commandlineArgs>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
