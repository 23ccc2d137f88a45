# The image that `clustergym manifests` names. This file has not been built by the project.
# From the checkout's root: docker build -f kubernetes/Dockerfile -t clustergym:local .
FROM maven:3-eclipse-temurin-17 AS build
WORKDIR /source
COPY . .
RUN mkdir /out && cp -r "$(scripts/build)" /out/product && cp -r "$(scripts/build kubernetes)" /out/client

FROM eclipse-temurin:17-jdk
COPY --from=build /out /opt/clustergym
USER 65532:65532
ENV HOME=/tmp
ENTRYPOINT ["java", "-XX:MaxRAMPercentage=70", "-Duser.home=/tmp", \
  "--add-exports=java.base/jdk.internal.module=ALL-UNNAMED", \
  "-cp", "/opt/clustergym/product/clustergym.jar:/opt/clustergym/client/*", \
  "org.clustergym.internal.cli.Main"]
