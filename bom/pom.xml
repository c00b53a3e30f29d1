<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <!-- It has no parent, so that importing it brings none of the build's own versions. -->
  <groupId>io.gatun</groupId>
  <artifactId>gatun-bom</artifactId>
  <version>0.2.0</version>
  <packaging>pom</packaging>

  <name>Gatun BOM</name>
  <description>One version for all of Gatun's artifacts.</description>
  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0.txt</url>
    </license>
  </licenses>
  <developers>
    <developer>
      <name>The Gatun project</name>
    </developer>
  </developers>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>io.gatun</groupId>
        <artifactId>gatun-loader</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.gatun</groupId>
        <artifactId>gatun-ucx</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.gatun</groupId>
        <artifactId>gatun-ucx-netty</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.gatun</groupId>
        <artifactId>gatun-mpi</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.gatun</groupId>
        <artifactId>gatun-mpich</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.gatun</groupId>
        <artifactId>gatun-mpi-junit</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.gatun</groupId>
        <artifactId>gatun-mpi-compat</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.gatun</groupId>
        <artifactId>gatun-cli</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-install-plugin</artifactId>
          <version>3.2.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-deploy-plugin</artifactId>
          <version>3.2.0</version>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>
