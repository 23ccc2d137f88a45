<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.clustergym</groupId>
    <artifactId>clustergym-parent</artifactId>
    <version>0.3.0</version>
  </parent>
  <artifactId>clustergym-bridge</artifactId>
  <description>The JVM behind the Python package</description>

  <dependencies>
    <dependency>
      <groupId>org.clustergym</groupId>
      <artifactId>clustergym-agents</artifactId>
      <!-- Trained agents run in plain Java, so Python's JVM never has DJL on its class path. -->
      <exclusions>
        <exclusion>
          <groupId>ai.djl</groupId>
          <artifactId>*</artifactId>
        </exclusion>
        <exclusion>
          <groupId>ai.djl.pytorch</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>net.sf.py4j</groupId>
      <artifactId>py4j</artifactId>
      <version>0.10.9.9</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-nop</artifactId>
      <scope>runtime</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <archive>
            <manifest>
              <mainClass>org.clustergym.internal.bridge.Server</mainClass>
              <addClasspath>true</addClasspath>
              <classpathLayoutType>custom</classpathLayoutType>
              <customClasspathLayout>$${artifact.artifactId}$${dashClassifier?}.jar</customClasspathLayout>
            </manifest>
            <manifestEntries>
              <Add-Opens>${chronicle.opens}</Add-Opens>
              <Add-Exports>${vector.exports}</Add-Exports>
              <Enable-Native-Access>ALL-UNNAMED</Enable-Native-Access>
            </manifestEntries>
          </archive>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
