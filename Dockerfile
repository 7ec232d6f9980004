FROM debian:12 AS build
WORKDIR /src
COPY . .
RUN scripts/package /packages

FROM debian:12-slim
COPY --from=build /packages/koine_*.deb /tmp/
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates /tmp/koine_*.deb \
    && rm -rf /var/lib/apt/lists/* /tmp/koine_*.deb
USER koine
VOLUME /var/lib/koine
# The default data directory is in here. Naming it would rule out a journal in PostgreSQL.
WORKDIR /var/lib/koine
EXPOSE 5672 61613 9324 6379 9092 6650 8080 30114 15672
# It refuses to start until it is given a user, or --allow-anonymous.
ENTRYPOINT ["koine", "serve", "--bind", "0.0.0.0"]
