<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.gatun</groupId>
    <artifactId>gatun-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>gatun-tests</artifactId>
  <name>Gatun tests</name>
  <description>The tests that need several ranks or processes (build only).</description>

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
      <groupId>net.jqwik</groupId>
      <artifactId>jqwik</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
