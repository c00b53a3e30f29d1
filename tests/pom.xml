<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.gatun</groupId>
    <artifactId>gatun-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>gatun-tests</artifactId>
  <name>Gatun tests</name>
  <description>The tests that need several ranks or processes (build only).</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <maven.deploy.skip>true</maven.deploy.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.gatun</groupId>
      <artifactId>gatun-mpi-junit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.gatun</groupId>
      <artifactId>gatun-mpi-compat</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.gatun</groupId>
      <artifactId>gatun-samples</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.gatun</groupId>
      <artifactId>gatun-cli</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.gatun</groupId>
      <artifactId>gatun-native-headers</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <!-- For the example in docs/netty.md. -->
      <groupId>io.gatun</groupId>
      <artifactId>gatun-ucx-netty</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>net.jqwik</groupId>
      <artifactId>jqwik</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.platform</groupId>
      <artifactId>junit-platform-launcher</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <!-- For scripts/test-rdma, whose guest is too slow for Maven. -->
      <groupId>org.junit.platform</groupId>
      <artifactId>junit-platform-console</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- This JVM only starts others, and an optimising compiler would take a core from them. -->
          <argLine>--enable-native-access=ALL-UNNAMED -XX:TieredStopAtLevel=1</argLine>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <!-- These tests need an MPI, which a plain build does not. scripts/test runs them on each library. -->
      <id>without-a-row</id>
      <activation>
        <property>
          <name>!env.GATUN_TEST_ROW</name>
        </property>
      </activation>
      <properties>
        <skipTests>true</skipTests>
      </properties>
    </profile>
  </profiles>
</project>
