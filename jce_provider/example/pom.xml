<?xml version="1.0" encoding="UTF-8"?>
<!-- A project of its own, which takes eccp's artifacts from where the packages put them. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>example</groupId>
  <artifactId>document-service</artifactId>
  <version>1</version>

  <properties>
    <eccp.repository>/usr/share/maven-repo</eccp.repository>
    <eccp.version>0.2.0</eccp.version>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>

  <repositories>
    <repository>
      <id>eccp</id>
      <url>file://${eccp.repository}</url>
      <releases>
        <checksumPolicy>ignore</checksumPolicy>
      </releases>
    </repository>
  </repositories>

  <dependencies>
    <dependency>
      <groupId>eccp</groupId>
      <artifactId>eccp</artifactId>
      <version>${eccp.version}</version>
    </dependency>
    <dependency>
      <groupId>eccp</groupId>
      <artifactId>eccp-sign-documents</artifactId>
      <version>${eccp.version}</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.14.1</version>
      </plugin>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <version>3.3.1</version>
      </plugin>
    </plugins>
  </build>
</project>
