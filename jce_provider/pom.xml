<?xml version="1.0" encoding="UTF-8"?>
<!-- Run by mk/java.mk, which builds the native libraries first and sets the revision. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>eccp</groupId>
  <artifactId>eccp-parent</artifactId>
  <version>${revision}</version>
  <packaging>pom</packaging>

  <licenses>
    <license>
      <name>BSD-2-Clause</name>
    </license>
  </licenses>

  <modules>
    <module>provider</module>
    <module>signer</module>
  </modules>

  <properties>
    <revision>0-SNAPSHOT</revision>
    <eccp.build>${project.basedir}/../../build</eccp.build>
    <bouncycastle.version>1.83</bouncycastle.version>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <project.build.outputTimestamp>2026-01-01T00:00:00Z</project.build.outputTimestamp>
  </properties>

  <build>
    <directory>${eccp.build}/java/${project.artifactId}</directory>
    <finalName>${project.artifactId}</finalName>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-compiler-plugin</artifactId>
          <version>3.14.1</version>
          <configuration>
            <failOnWarning>true</failOnWarning>
            <proc>none</proc>
            <compilerArgs>
              <!-- Not `path`: other people's manifests name jars that do not exist. -->
              <arg>-Xlint:all,-path</arg>
              <arg>-Xdoclint:all,-missing</arg>
            </compilerArgs>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-dependency-plugin</artifactId>
          <version>3.8.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <version>3.4.2</version>
          <configuration>
            <outputDirectory>${eccp.build}/share/java</outputDirectory>
            <forceCreation>true</forceCreation>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-resources-plugin</artifactId>
          <version>3.3.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-surefire-plugin</artifactId>
          <version>3.5.4</version>
          <executions>
            <!-- The tests need a card, so pytest starts them: see tests/java. -->
            <execution>
              <id>default-test</id>
              <phase>none</phase>
            </execution>
          </executions>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>
