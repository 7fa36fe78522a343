<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>eccp</groupId>
    <artifactId>eccp-parent</artifactId>
    <version>${revision}</version>
  </parent>

  <artifactId>eccp</artifactId>
  <description>A JCE provider that runs ECDSA, Ed25519, ECDH and RSA on eccp cards.</description>

  <build>
    <resources>
      <resource>
        <directory>src/main/resources</directory>
        <filtering>true</filtering>
      </resource>
      <resource>
        <directory>${eccp.build}/lib</directory>
        <includes>
          <include>libeccp.so.1</include>
          <include>libeccp-jni.so</include>
        </includes>
        <targetPath>eccp/jce/${os.name}-${os.arch}</targetPath>
      </resource>
    </resources>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <compileSourceRoots>
            <root>${project.build.sourceDirectory}</root>
            <!-- Contract and Operation, from gateware/bindings/java.py. -->
            <root>${eccp.build}/generated/java</root>
          </compileSourceRoots>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <archive>
            <manifest>
              <mainClass>eccp.jce.HealthCommand</mainClass>
            </manifest>
            <manifestEntries>
              <Enable-Native-Access>ALL-UNNAMED</Enable-Native-Access>
              <Premain-Class>eccp.jce.Agent</Premain-Class>
            </manifestEntries>
          </archive>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
