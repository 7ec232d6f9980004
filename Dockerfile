FROM debian:12 AS build
WORKDIR /src
COPY . .
RUN scripts/package /packages

FROM debian:12-slim
RUN --mount=from=build,source=/packages,target=/packages \
    apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates /packages/koine_*.deb \
    && rm -rf /var/lib/apt/lists/*
USER koine
VOLUME /var/lib/koine
EXPOSE 5672 61613 9324 6379 9092 6650 8080 30114 15672
# It refuses to start until it is given a user, or --allow-anonymous.
ENTRYPOINT ["koine", "serve", "--data-dir", "/var/lib/koine", "--bind", "0.0.0.0"]
